"""Time stamps as services and spreadsheets write them, and the order that they give."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import accumulate, groupby
from zoneinfo import ZoneInfo

from dateutil import parser

from copydesk.errors import InputError
from copydesk.text.exports.posted import Posted

ADVICE = "write times as 2024-03-31 18:30"
NUMBER = re.compile(r"\d+(?:\.\d+)?")

# Hours east of Greenwich. dateutil knows no zone by name. IST is India's, CST and AST America's.
_OFFSETS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT PET",
    -4: "AST EDT BOT CLT VET", -3.5: "NST", -3: "ADT ART BRT CLST UYT", -2.5: "NDT", -2: "BRST",
    0: "UTC GMT UT Z WET", 1: "BST CET WAT WEST", 2: "CAT CEST EET SAST", 3: "EAT EEST IDT MSK TRT",
    3.5: "IRST", 4: "GST", 4.5: "AFT", 5: "PKT", 5.5: "IST", 5.75: "NPT", 6.5: "MMT", 7: "ICT WIB",
    8: "AWST HKT MYT PHT SGT WITA", 9: "JST KST WIT", 9.5: "ACST", 10: "AEST PGT", 10.5: "ACDT",
    11: "AEDT", 12: "FJT NZST", 13: "NZDT",
}  # fmt: skip
_HOURS = {name: hours for hours, names in _OFFSETS.items() for name in names.split()}
_REGIONS = {"ET": "New_York", "CT": "Chicago", "MT": "Denver", "PT": "Los_Angeles"}
ZONE = re.compile(
    rf"(?:UTC|GMT)? ?[-+]\d\d?(?::?\d\d)?|{'|'.join([*_HOURS, *_REGIONS])}"
    r"|[A-Z][a-z]+/[A-Za-z_/]+|(?:[A-Z][a-z]+ ){2,3}Time"
)

_DATE = re.compile(r"\d{4}|\d[-/. ]\w+[-/. ,]+\d\d")  # a quick test, before the slow one
_REGION = re.compile(r"\[?\b([A-Z][a-z]+/[A-Za-z_/]+)\]?$")
_LONG_ZONE = re.compile(r"(?:[A-Z][a-z]+ ){2,3}Time$")
# What dateutil refuses or misreads. It takes "GMT+2" to lie west, as POSIX does.
_DEBRIS = re.compile(r"(?:GMT|UTC) ?(?=[-+]\d)|(?<=[-+]\d{4}) \(?[A-Z].*|(?<= )[-–·•|](?= )|[()]")
_MINUTES = re.compile(r"(?<![\d:+])(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([-/.])(\d\d?)\2\d\d")
_TWEET_ID = re.compile(r"(?:.*/status/|\W*)(\d{17,19})\b")
_FIRST_TWEET_ID_MS = 1_288_834_974_657


def parse_time(stamp: str, day_first: bool = False) -> datetime | None:
    """None if it is no time. It is naive if the stamp names no zone, or an unknown one."""
    try:
        time = _parse(stamp.strip(), day_first)
    except (ValueError, ArithmeticError, KeyError, OSError):
        return None
    # The years 1 and 1970 are how programs write "unknown".
    return time if 1900 < time.year < 2200 and time.year != 1970 else None


def in_utc(time: datetime) -> datetime:
    """A naive time is taken for UTC."""
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def read_time(stamp: str, where: str) -> datetime:
    """One stamp that must be a time, in UTC."""
    if (time := parse_time(stamp, day_comes_first([stamp], where, ADVICE))) is None:
        raise InputError(f"{where}: {stamp[:40]!r} is not a time; {ADVICE}")
    return in_utc(time)


def parse_limit(stamp: str, where: str) -> datetime | None:
    """The last moment that a stamp covers: a date alone includes its whole day."""
    if not stamp:
        return None
    if re.search(r"(?i):|\d{9}|\dT\d|\d ?[ap]\.?m", stamp):  # It has a clock.
        return read_time(stamp, where)
    return read_time(stamp, where) + timedelta(days=1, microseconds=-1)


def time_of_tweet(id_or_link: str) -> datetime | None:
    """The high bits of a tweet's id count milliseconds."""
    if not (number := _TWEET_ID.match(id_or_link)):
        return None
    return datetime.fromtimestamp(((int(number[1]) >> 22) + _FIRST_TWEET_ID_MS) / 1000, UTC)


def day_comes_first(stamps: Iterable[str], where: str, advice: str) -> bool:
    """In dates such as 03/04/2024. One stamp that shows it settles it for all."""
    unclear = ""
    for date in filter(None, map(_DAY_AND_MONTH.search, stamps)):
        if date[2] == "." or int(date[1]) > 12 or int(date[3]) > 12:
            return int(date[3]) <= 12
        if int(date[1]) != int(date[3]):
            unclear = unclear or date.string
    if unclear:
        raise InputError(
            f"{where}: {unclear[:40]!r} could have its day or its month first; {advice}"
        )
    return False


def oldest_first(posts: Sequence[Posted]) -> tuple[list[int], list[datetime]]:
    """The posts' indices by time, and those times. One with no stamp stays beside the last."""
    last = next((post.time for post in posts if post.time), None)
    if last is None:
        return list(range(len(posts))), []
    times: list[datetime] = []
    order: list[int] = []
    for _, run in groupby(posts, lambda post: post.file):
        stamps = [post.time for post in run]
        first = next(filter(None, stamps), last)
        own = list(accumulate(stamps, lambda before, time: time or before, initial=first))[1:]
        # Many exports start with the newest post, and stamps may be no finer than the day.
        numbers = range(len(times), len(times) + len(own))
        order += reversed(numbers) if own[0] > own[-1] else numbers
        times += own
        last = max(own)
    order.sort(key=times.__getitem__)
    return order, [times[i] for i in order]


def _parse(stamp: str, day_first: bool) -> datetime:
    if NUMBER.fullmatch(stamp):
        digits = len(stamp.partition(".")[0])
        if digits == 5:  # days, as a spreadsheet counts them
            return datetime(1899, 12, 30) + timedelta(seconds=round(float(stamp) * 86_400))
        if digits in (9, 10, 13, 16, 19):  # Unix seconds, down to nanoseconds
            return datetime.fromtimestamp(float(stamp) / 10 ** max(digits - 10, 0), UTC)
        if digits not in (8, 12, 14):  # as in 20240331
            raise ValueError(stamp)
    if stamp[4:5] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat(stamp)
    if len(stamp) > 80 or not _DATE.search(stamp):
        raise ValueError(stamp)
    # dateutil is slow, so it reads each hour once, and the minutes are added here.
    if not (clock := _MINUTES.search(stamp)):
        return _by_dateutil(stamp, day_first)
    hour = _by_dateutil(f"{stamp[: clock.end(1)]}:00{stamp[clock.end() :]}", day_first)
    return hour + timedelta(seconds=60 * int(clock[2]) + float(clock[3] or 0))


@lru_cache(maxsize=1 << 14)
def _by_dateutil(stamp: str, day_first: bool) -> datetime:
    stamp = _DEBRIS.sub(" ", " ".join(stamp.split())).strip()
    stamp = _LONG_ZONE.sub(lambda name: "".join(filter(str.isupper, name[0])), stamp)
    day_first = day_first and _DAY_AND_MONTH.search(stamp) is not None
    time = parser.parse(
        _REGION.sub("", stamp), default=datetime.min, dayfirst=day_first, tzinfos=_zone
    )
    region = _REGION.search(stamp)
    return time.replace(tzinfo=ZoneInfo(region[1])) if region and not time.tzinfo else time


def _zone(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name in _REGIONS:
        return ZoneInfo(f"America/{_REGIONS[name]}")
    return timezone(timedelta(hours=_HOURS[name])) if name in _HOURS else None
