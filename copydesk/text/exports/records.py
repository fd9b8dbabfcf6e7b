"""From records to posts: choose the columns on a sample, then read every row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from copydesk.errors import InputError
from copydesk.text.exports import columns
from copydesk.text.exports.fields import SAMPLE, Field, Record, fields_of, listed, rows_along
from copydesk.text.exports.posted import Posted, Reading
from copydesk.text.exports.services import without_html
from copydesk.text.exports.stamps import Stamps, find_stamps
from copydesk.text.exports.times import day_comes_first, in_utc, oldest_first, parse_time


def record_posts(records: Iterator[Record], reading: Reading) -> Iterator[Posted]:
    """A post for each row that has the text's field. With no times to read, it streams."""
    size = 1 if reading.typed else SAMPLE
    head = list(islice(records, size))
    if not (fields := fields_of([value for _, value in head], reading.name, into_lists=True)):
        reading.findings.append("no posts")
        return
    candidates = columns.text_fields(fields, reading)
    is_document = len(head) == 1 < size and len(list(_rows(head, candidates[0], False))) > 1
    rows = _rows(chain(head, records), candidates[0], is_document)
    head = list(islice(rows, size))
    texts = _with_stand_ins(candidates, fields, [row for _, row in head], reading)

    sample = [row for _, row in head if _first(texts, row)]
    fields = fields_of(sample, reading.name, into_lists=False)
    link, author = columns.link_field(fields, texts[0]), columns.author_field(fields, texts[0])
    places = find_stamps(fields, sample, texts[0], reading)
    stamped = []
    for number, row in chain(head, rows):
        if not (text := _first(texts, row)):
            reading.count("passed over for no text", number)
            if all(field.of(row) is None for field in texts):
                continue  # Streams also hold counts, likes and deletions.
        text = without_html(text.encode(errors="replace").decode())  # A cut can halve an emoji.
        text = reading.limited(text, number)
        post = Posted(text, number, link=_first([link], row), author=_first([author], row))
        if places:
            stamped.append((post, _first(places, row)))
        else:
            yield post
    if places:
        yield from _with_times(stamped, " or ".join(map(str, places)), reading)
    elif not reading.choices.time_column:
        reading.findings.append("no times, so in the order of the file")


def _rows(records: Iterable[Record], text: Field, is_document: bool) -> Iterator[Record]:
    """Each after its line or, within one JSON document, its number."""
    rows = ((line, row) for line, value in records for row in rows_along(value, text.path))
    return enumerate((row for _, row in rows), 1) if is_document else rows


def _first(places: Sequence[Field | Stamps | None], row: Any) -> str:
    """The first value that the row has in these places."""
    return next((value for place in places if place and (value := place.of(row))), "")


def _with_stand_ins(
    candidates: Sequence[Field], fields: Sequence[Field], rows: Sequence[Any], reading: Reading
) -> list[Field]:
    """The text's field, and those that other rows have in its place. Any other rival is a tie."""
    text, *rivals = candidates
    prose = [field for field in fields if field is not text and columns.holds_prose(field)]
    spares = [] if reading.choices.column else prose
    texts = [text, *(field for field in spares if columns.stands_in_for(field, text, rows))]
    if any(rival not in texts for rival in rivals):
        fix = f"give --column, one of {listed(candidates)}"
        raise InputError(f"{reading.name}: several columns may hold the text; {fix}")
    finding = f"text from {listed(texts)}" if text.path else "a text for each string"
    unread = listed([field for field in prose if field not in texts][:3])
    reading.column = text.name
    reading.findings.append(f"{finding} (not from {unread})" if unread else finding)
    return texts


def _with_times(stamped: list[tuple[Posted, str]], place: str, reading: Reading) -> list[Posted]:
    order, advice = reading.choices.date_order, "give --date-order dmy or mdy"
    stamps = (stamp for _, stamp in stamped)
    day_first = order == "dmy" if order else day_comes_first(stamps, reading.name, advice)
    posts, example = [], ""
    for post, stamp in stamped:
        time = parse_time(stamp, day_first)
        posts.append(post._replace(time=in_utc(time)) if time else post)
        if time and not example:
            zone = "" if time.tzinfo else " for want of a zone"
            example = f", where {stamp!r} is {in_utc(time):%d %b %Y %H:%M} UTC{zone}"
        if post.text and not time:
            reading.count("kept in place with no readable time", post.row)
    reading.findings += [f"time from {place}{example}", f"taken by time, {_run(posts)} in the file"]
    return posts


def _run(posts: Sequence[Posted]) -> str:
    order, _ = oldest_first(posts)
    if order == sorted(order):
        return "oldest first"
    return "newest first" if order == sorted(order, reverse=True) else "shuffled"
