"""Which field holds a post's text, which its time and which its link.

Values decide: prose, times, links. Then depth, and names only among those that remain.
"""

import html
import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import takewhile
from statistics import fmean
from typing import Any, NamedTuple

from copydesk.text.errors import InputError
from copydesk.text.exports.fields import Field, listed, narrowed, value_at
from copydesk.text.exports.services import without_html
from copydesk.text.exports.times import ADVICE, NUMBER, in_utc, parse_time, time_of_tweet

PROSE_WORDS = 4  # on average. Names, places and labels have fewer.
MAX_RIVALS = 50  # that a field is compared with, so that time stays linear in their number

# Names as `Field.steps` spells them. The higher wins between two fields at the same depth.
TEXT_NAMES = (
    dict.fromkeys("fulltext tweettext posttext rawcontent".split(), 3)
    | dict.fromkeys("text tweet tweets content message body post posts tweetcontent".split(), 2)
    | {"caption": 1}
)
_LINK_NAMES = ["link", "url", "posturl", "tweeturl", "permalink"]  # the best last
_TIME_NAME = re.compile(
    r"(?:tweet|post|pub)?(?:creat(?:ed|ion)|published|posted|date|time|timestamp)"
    r"(?:at|on|date|time|posted|created|published|unixtime)?(?:utc|gmt|ms)?"
)
_TIME_HINT = re.compile(r"time|date|creat|publish|stamp|epoch|^ts$|(?:ed|en)(?:at|on)$")
# A stamp's value cannot show what it is the time of. Only its name can.
_OF_SOMETHING_ELSE = re.compile(
    r"user|author(?!ed)|account|page|profile|owner|channel|join|thread|parent|quoted|retweeted"
    r"|reply|conversation"
)
_LATER = re.compile(r"modif|updat|edit|collect|index|retriev|scrap|fetch|export|crawl|added")
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]*\s?[\w .+:-]{0,12}")


class NoText(InputError):
    """No field can be the text, as on a workbook's cover sheet."""


class Stamps(NamedTuple):
    """Where a row's time is."""

    fields: list[Field]  # one, or a date and its clock
    is_tweet_id: bool = False

    def of(self, row: Any) -> str:
        stamp = value_at(row, self.fields[0].path) or ""
        if stamp and len(self.fields) > 1:
            clock = value_at(row, self.fields[1].path) or ""
            return f"{stamp.removesuffix(' 00:00:00')} {clock}".strip()
        return str(time_of_tweet(stamp) or "") if self.is_tweet_id else stamp

    def __str__(self) -> str:
        names = " and ".join(repr(field.name) for field in self.fields)
        return f"the tweet's id in {names}" if self.is_tweet_id else names


def holds_prose(field: Field) -> bool:
    enough = 2 if field.steps[-1] in TEXT_NAMES else PROSE_WORDS
    return _words(field) >= enough and not _holds_times(field)


def text_candidates(fields: Sequence[Field], column: str | None, name: str) -> list[Field]:
    """The fields that are most like a post's text. Several are a tie."""
    if column:
        called = [field for field in fields if field.name == column or field.is_called(column)]
        if not called:
            choices = listed(list(filter(holds_prose, fields)) or fields)
            raise NoText(f"{name}: no column or field {column!r}; give --column, one of {choices}")
        return narrowed(called, lambda f: f.name == column, lambda f: -len(f.steps))
    found = list(filter(holds_prose, fields)) or list(filter(_may_hold_short_texts, fields))
    if not found:
        raise NoText(f"{name}: nothing holds prose; give --column, one of {listed(fields)}")
    found = narrowed(
        found,
        lambda f: not any(_is_cut_from(f, other) for other in found[:MAX_RIVALS]),
        lambda f: len(f.values) > 2,  # Posts are repeated, and a service's own message is not.
        lambda f: f.steps[-1] in TEXT_NAMES,
        lambda f: len(set(f.values)) > 1,
        lambda f: -len(f.steps),
        lambda f: TEXT_NAMES.get(f.steps[-1], 0),
    )
    found = narrowed(
        found, lambda f: not any(_is_sparse_beside(f, other) for other in found[:MAX_RIVALS])
    )
    copies: dict[str, Field] = {}  # A service may give a text both plain and as HTML.
    for field in found:
        copies.setdefault(html.unescape(without_html(" ".join(field.values))), field)
    return list(copies.values())


def time_stamps(
    fields: Sequence[Field], rows: Sequence[Any], text: Field, column: str | None, name: str
) -> list[Stamps]:
    """Where the time is, and where else in rows that lack that field. Empty if there is none."""
    if column == "none":
        return []
    own = [field for field in fields if column or _is_the_posts_own(field, text)]
    found = [_with_clock(field, fields) for field in own if _holds_times(field, bool(column))]
    ids = [Stamps([f], True) for f in own if f.values and all(map(time_of_tweet, f.values[:9]))]
    if column:
        choices = listed(stamps.fields[0] for stamps in found + ids)
        found = [s for s in ids + found if any(field.is_called(column) for field in s.fields)]
        if not found:
            fix = f"give --time-column, one of {choices}" if choices else ADVICE
            raise InputError(f"{name}: no times under {column!r}; {fix}")
        return narrowed(found, lambda s: -len(s.fields[0].steps))[:1]
    if not found and not ids:
        for field in own:
            if field.path != text.path and len(field.values) > 1 and _looks_like_times(field):
                raise InputError(
                    f"{name}: {field.values[0][:40]!r} under {field.name!r} is not a time; "
                    f"{ADVICE}, or give --time-column none if the oldest post is first"
                )
        return []

    sample = {str(stamps): [stamps.of(row) for row in rows] for stamps in found + ids}
    best = narrowed(
        found + ids,
        lambda s: not _LATER.search(s.fields[0].steps[-1]),
        lambda s: 2 * len(s.fields[0].values) >= len(rows),
        lambda s: len({*sample[str(s)]} - {""}) > 1,
        lambda s: not s.is_tweet_id,
        lambda s: _nearness(s.fields[0], text),
        lambda s: any(":" in stamp or NUMBER.fullmatch(stamp) for stamp in sample[str(s)]),
        lambda s: bool(_TIME_NAME.fullmatch(s.fields[0].steps[-1])),
        lambda s: _has_zone(s.fields[0]),
    )
    if len({_order(sample[str(stamps)]) for stamps in best}) > 1 and not best[0].is_tweet_id:
        choices = listed(stamps.fields[0] for stamps in best)
        raise InputError(
            f"{name}: several columns hold times; give --time-column, one of {choices}"
        )
    first = best[0].fields[0]
    return [best[0], *(s for s in found if stands_in_for(s.fields[0], first, rows))]


def link_field(fields: Sequence[Field], text: Field) -> Field | None:
    """The address of the post itself."""
    found = [
        field
        for field in fields
        if field.values
        and _is_the_posts_own(field, text)
        and _nearness(field, text)[0] == 0
        and not re.search("image|media|photo|video|thumb|avatar|source", field.steps[-1])
        and (field.steps[-1] in _LINK_NAMES or re.fullmatch(r"https?://\S+", field.values[0]))
    ]
    ranks = {name: rank for rank, name in enumerate(_LINK_NAMES, 1)}
    return max(found, key=lambda field: ranks.get(field.steps[-1], 0), default=None)


def stands_in_for(field: Field, other: Field, rows: Sequence[Any]) -> bool:
    """Whether just those rows have it that lack the other, as when two exports were joined."""
    having = [row for row in rows if value_at(row, field.path)]
    return bool(having) and not any(value_at(row, other.path) for row in having)


def _words(field: Field) -> float:
    return fmean([len(without_html(value).split()) for value in field.values[:100]] or [0])


def _may_hold_short_texts(field: Field) -> bool:
    if field.steps[-1] in TEXT_NAMES or not field.path:
        return True
    is_varied = len(set(field.values)) == len(field.values)
    return is_varied and _words(field) > 1.5 and not _holds_times(field)


def _is_sparse_beside(field: Field, other: Field) -> bool:
    """Every post has its text, and most have their own. A label or a second text has fewer."""
    is_beside = field.path[:-1] == other.path[:-1]
    return is_beside and len(set(field.values)) < 0.75 * len(set(other.values))


def _is_cut_from(field: Field, other: Field) -> bool:
    """Whether it is only the start of the field beside it, as a snippet is."""
    if field.path[:-1] != other.path[:-1] or len(field.values) != len(other.values):
        return False
    pairs = list(zip(field.values, other.values, strict=True))
    is_shorter = sum(len(whole) - len(part) for part, whole in pairs) > 0
    return is_shorter and all(whole.startswith(part.rstrip(".… ")) for part, whole in pairs)


def _holds_times(field: Field, is_named: bool = False) -> bool:
    values = field.values[:: len(field.values) // 12 + 1]
    times = [time for value in values if (time := parse_time(value))]
    if times and (is_named or _TIME_NAME.fullmatch(field.steps[-1])):
        return True
    if 2 * len(times) <= len(values):
        return False
    if not any(map(NUMBER.fullmatch, values)) or _TIME_HINT.search(field.steps[-1]):
        return True
    # A count or an id can pass for a time. An event's times differ, and lie close together.
    span = max(map(in_utc, times)) - min(map(in_utc, times))
    is_id = re.search("id(?:str)?$", field.steps[-1]) or not 9 <= len(values[0]) <= 16
    return not is_id and timedelta(minutes=1) < span < timedelta(days=90)


def _looks_like_times(field: Field) -> bool:
    """Such as "2h ago", or a clock with no year. To ignore them could run the event backwards."""
    has_clocks = all(len(v) < 30 and re.search(r"\d:\d\d|\bago$", v) for v in field.values)
    return has_clocks or bool(_TIME_NAME.fullmatch(field.steps[-1]))


def _with_clock(date: Field, fields: Sequence[Field]) -> Stamps:
    """A date that has no clock is joined with the one beside it."""
    if not any(":" in value.replace("00:00:00", "") for value in date.values):
        place = fields.index(date)
        for i, field in enumerate(fields):
            is_beside = abs(i - place) == 1 or "time" in field.steps[-1]
            is_clock = 2 * sum(bool(_CLOCK.fullmatch(v)) for v in field.values) > len(field.values)
            if is_beside and is_clock and field.path[:-1] == date.path[:-1]:
                return Stamps([date, field])
    return Stamps([date])


def _has_zone(field: Field) -> bool:
    times = filter(None, map(parse_time, field.values[:5]))
    return "utc" in field.steps[-1] or any(time.tzinfo for time in times)


def _order(stamps: Sequence[str]) -> tuple[int, ...]:
    times = {i: in_utc(time) for i, stamp in enumerate(stamps) if (time := parse_time(stamp))}
    return tuple(sorted(times, key=times.__getitem__))


def _shared_steps(field: Field, text: Field) -> int:
    pairs = zip(field.steps[:-1], text.steps[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _nearness(field: Field, text: Field) -> tuple[int, int]:
    """Highest beside the text, then in the objects around it, then in others within those."""
    shared = _shared_steps(field, text)
    return shared + 1 - len(field.steps), shared


def _is_the_posts_own(field: Field, text: Field) -> bool:
    return not _OF_SOMETHING_ELSE.search(".".join(field.steps[_shared_steps(field, text) :]))
