"""Which fields hold a post's time."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from copydesk.errors import InputError
from copydesk.text.exports.columns import OF_ANOTHER_POST, nearness, path_from, stands_in_for
from copydesk.text.exports.fields import Field, is_called, listed, narrowed
from copydesk.text.exports.posted import Reading
from copydesk.text.exports.times import ADVICE, NUMBER, ZONE, in_utc, parse_time, time_of_tweet

# A stamp's value cannot show what it is the time of. Only its name can.
_OF_AN_ACCOUNT = re.compile("user|author(?!ed)|account|page|profile|owner|channel|join")
_LATER = re.compile("modif|updat|edit|collect|index|retriev|scrap|fetch|export|crawl|added")
_TIME_NAME = re.compile(
    r"(?:tweet|post|pub)?(?:creat(?:ed|ion)|published|posted|date|time|timestamp)"
    r"(?:at|on|date|time|posted|created|published|unixtime)?(?:utc|gmt|ms)?"
)
_TIME_HINT = re.compile("time|date|creat|publish|stamp|epoch|^ts$|(?:ed|en)(?:at|on)$")
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]*\s?[\w .+:-]{0,12}")
_VAGUE = re.compile(r"\d[:h]\d\d|\bago$|^\d+ ?(?:[mhd]|min|hrs?)$")  # "Mar 14 10:00", "2h ago"


class Stamps(NamedTuple):
    """Where a row's time is."""

    field: Field
    rest: Sequence[Field] = ()  # its clock and its zone, if they stand apart
    is_tweet_id: bool = False

    def of(self, row: Any) -> str:
        """A row's time, as text."""
        stamp = self.field.of(row) or ""
        if self.is_tweet_id:
            return str(time_of_tweet(stamp) or "")
        for part in filter(None, (field.of(row) for field in self.rest if stamp)):
            # A spreadsheet gives a date as its midnight.
            stamp = stamp.removesuffix(" 00:00:00") if _CLOCK.fullmatch(part) else stamp
            stamp = f"{stamp} {part}"
        return stamp

    def times(self, rows: Sequence[Any]) -> list[datetime]:
        """The rows' times, less those that cannot be read."""
        return list(filter(None, map(parse_time, map(self.of, rows))))

    def __str__(self) -> str:
        names = " and ".join(repr(field.name) for field in [self.field, *self.rest])
        return f"the tweet's id in {names}" if self.is_tweet_id else names


def find_stamps(
    fields: Sequence[Field], rows: Sequence[Any], text: Field, reading: Reading
) -> list[Stamps]:
    """Where the time is, and where else in rows that lack that field. Empty if there is none."""
    if (column := reading.choices.time_column) == "none":
        return []
    own = [field for field in fields if field.values and (column or _is_own(field, text))]
    found = [Stamps(f, (), True) for f in own if all(map(time_of_tweet, f.values[:9]))]
    found += [_completed(field, own) for field in own if _holds_times(field, column)]
    if column:
        called = [s for s in found if any(is_called(f.name, column) for f in [s.field, *s.rest])]
        if not called:
            fix = f"give --time-column, one of {listed(s.field for s in found)}"
            raise InputError(
                f"{reading.name}: no times under {column!r}; {fix if found else ADVICE}"
            )
        return [min(called, key=lambda stamps: len(stamps.field.steps))]
    if not found:
        # To ignore times that cannot be read could run the event backwards.
        if vague := next((f for f in own if f.path != text.path and _looks_like_times(f)), None):
            cause = f"{vague.values[0][:40]!r} under {vague.name!r} is not a time"
            fix = f"{ADVICE}, or give --time-column none if the oldest post is first"
            raise InputError(f"{reading.name}: {cause}; {fix}")
        return []
    best = narrowed(
        found,
        lambda s: not _LATER.search(s.field.steps[-1]),
        lambda s: 2 * len(s.field.values) >= len(rows),
        lambda s: len(set(map(s.of, rows)) - {""}) > 1,
        lambda s: not s.is_tweet_id,
        lambda s: nearness(text, s.field),
        lambda s: any(":" in stamp or NUMBER.fullmatch(stamp) for stamp in map(s.of, rows)),
        lambda s: bool(_TIME_NAME.fullmatch(s.field.steps[-1])),
        lambda s: "utc" in s.field.steps[-1] or any(time.tzinfo for time in s.times(rows[:5])),
    )
    if not best[0].is_tweet_id and len({_order(stamps.times(rows)) for stamps in best}) > 1:
        fix = f"give --time-column, one of {listed(stamps.field for stamps in best)}"
        raise InputError(f"{reading.name}: several columns hold times; {fix}")
    return [best[0], *(s for s in found if stands_in_for(s.field, best[0].field, rows))]


def _is_own(field: Field, text: Field) -> bool:
    path = path_from(text, field)
    return not (OF_ANOTHER_POST.search(path) or _OF_AN_ACCOUNT.search(path))


def _holds_times(field: Field, column: str | None) -> bool:
    name, values = field.steps[-1], field.values[:: len(field.values) // 12 + 1]
    times = [in_utc(time) for value in values if (time := parse_time(value))]
    if times and (_TIME_NAME.fullmatch(name) or (column and is_called(field.name, column))):
        return True
    if 2 * len(times) <= len(values):
        return False
    if not any(map(NUMBER.fullmatch, values)) or _TIME_HINT.search(name):
        return True
    # A count or an id can pass for a time. An event's times differ, and lie close together.
    is_id = name.endswith(("id", "idstr")) or not 9 <= len(values[0]) <= 16
    return not is_id and timedelta(minutes=1) < max(times) - min(times) < timedelta(days=90)


def _looks_like_times(field: Field) -> bool:
    is_vague = all(len(value) < 30 and _VAGUE.search(value) for value in field.values)
    return len(field.values) > 1 and (is_vague or bool(_TIME_NAME.fullmatch(field.steps[-1])))


def _completed(date: Field, fields: Sequence[Field]) -> Stamps:
    """With the clock and the zone that it lacks, if they are in fields beside it."""
    place = fields.index(date)
    has_clock = any(":" in value.replace("00:00:00", "") for value in date.values)
    has_zone = any(time.tzinfo for time in map(parse_time, date.values[:5]) if time)
    clocks, zones = [], []
    for i, field in enumerate(fields):
        name = field.steps[-1] if field.path[:-1] == date.path[:-1] else ""
        if name and not has_clock and (abs(i - place) == 1 or "time" in name):
            clocks += [field] if _mostly(_CLOCK, field) else []
        if not has_zone and re.search("zone|tz|offset", name) and "utc" not in date.steps[-1]:
            zones += [field] if _mostly(ZONE, field) else []
    return Stamps(date, clocks[:1] + zones[:1] if clocks or has_clock else [])


def _mostly(pattern: re.Pattern[str], field: Field) -> bool:
    return 2 * sum(bool(pattern.fullmatch(value)) for value in field.values) > len(field.values)


def _order(times: Sequence[datetime]) -> tuple[int, ...]:
    return tuple(sorted(range(len(times)), key=lambda i: in_utc(times[i])))
