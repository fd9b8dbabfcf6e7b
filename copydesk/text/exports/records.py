"""From records to posts: choose the columns on a sample, then read every row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from copydesk.text.errors import InputError
from copydesk.text.exports import columns
from copydesk.text.exports.fields import (
    SAMPLE,
    Field,
    Record,
    fields_of,
    listed,
    rows_along,
    value_at,
)
from copydesk.text.exports.posted import Account, Posted
from copydesk.text.exports.services import without_html
from copydesk.text.exports.times import day_comes_first, in_utc, oldest_first, parse_time


class Choices(NamedTuple):
    """What the user settles. None is left to the file's structure."""

    column: str | None = None
    time_column: str | None = None  # "none" keeps the order of the file
    date_order: str | None = None  # "dmy" or "mdy"


def record_posts(
    records: Iterator[Record], choices: Choices, account: Account, sample_size: int = SAMPLE
) -> Iterator[Posted]:
    """A post for each row that has the text's field. With no times to read, it streams."""
    head = list(islice(records, sample_size))
    if not (fields := fields_of([value for _, value in head], account.name, into_lists=True)):
        account.choices.append("no posts")
        return
    text, *rivals = columns.text_candidates(fields, choices.column, account.name)
    rows = _rows(chain(head, records), text, is_document=len(head) == 1 < sample_size)
    first_rows = list(islice(rows, sample_size))
    sample = [row for _, row in first_rows]

    prose = [field for field in fields if field is not text and columns.holds_prose(field)]
    stand_ins = [f for f in prose if not choices.column and columns.stands_in_for(f, text, sample)]
    if any(rival not in stand_ins for rival in rivals):
        cause = (
            f"several columns may hold the text; give --column, one of {listed([text, *rivals])}"
        )
        raise InputError(f"{account.name}: {cause}")
    texts, unread = [text, *stand_ins], [field for field in prose if field not in stand_ins]
    account.column = text.name
    account.choices.append(f"text from {listed(texts)}" if text.path else "a text for each string")
    if unread:
        account.choices[-1] += f" (not from {listed(unread[:3])})"

    sample = [row for row in sample if _text(row, texts)]
    fields = fields_of(sample, account.name, into_lists=False)
    link = columns.link_field(fields, text)
    places = columns.time_stamps(fields, sample, text, choices.time_column, account.name)
    posts, stamps = [], []
    for number, row in chain(first_rows, rows):
        if not (words := _text(row, texts)):
            account.count("passed over for no text", number)
        if words is None:
            continue  # Streams also hold counts, likes and deletions.
        address = (value_at(row, link.path) or "").strip() if link else ""
        post = Posted(account.within_limit(words, number), number, None, address)
        if not places:
            yield post
            continue
        posts.append(post)
        stamps.append(places[0].of(row) or next(filter(None, (p.of(row) for p in places)), ""))
    if places:
        account.choices.append(f"time from {' or '.join(map(str, places))}")
        yield from _stamped(posts, stamps, choices.date_order, account)
    elif not choices.time_column:
        account.choices.append("no times, so in the order of the file")


def _rows(records: Iterable[Record], text: Field, is_document: bool) -> Iterator[Record]:
    number = 0
    for line, value in records:
        is_list = is_document and value_at(value, text.path) in (None, "")
        for row in rows_along(value, text.path):
            number += 1
            yield number if is_list else line, row


def _text(row: Any, fields: Sequence[Field]) -> str | None:
    """None if the row has none of the fields, and "" if they are blank."""
    text = None
    for field in fields:
        if (value := value_at(row, field.path)) and not value.isspace():
            # A cut can halve an emoji.
            return without_html(
                value if value.isascii() else value.encode(errors="replace").decode()
            )
        text = text if value is None else ""
    return text


def _stamped(
    posts: list[Posted], stamps: Sequence[str], date_order: str | None, account: Account
) -> list[Posted]:
    advice = "give --date-order dmy or mdy"
    day_first = date_order == "dmy" if date_order else day_comes_first(stamps, account.name, advice)
    example = ""
    for i, (post, stamp) in enumerate(zip(posts, stamps, strict=True)):
        if time := parse_time(stamp, day_first):
            posts[i] = Posted(post.text, post.row, in_utc(time), post.link)
            zone = "" if time.tzinfo else " for want of a zone"
            example = example or f", where {stamp!r} is {in_utc(time):%d %b %Y %H:%M} UTC{zone}"
        elif post.text:
            account.count("kept in place with no readable time", post.row)
    account.choices[-1] += example
    order, _ = oldest_first(posts)
    found = "oldest first" if order == sorted(order) else "shuffled"
    found = "newest first" if len(order) > 1 and order == sorted(order, reverse=True) else found
    account.choices.append(f"taken by time, {found} in the file")
    return posts
