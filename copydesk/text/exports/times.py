"""Time stamps as services and spreadsheets write them. One with no zone is taken for UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from copydesk.text.errors import InputError

_EPOCH = re.compile(r"\d{9,10}(?:\.\d+)?|\d{12,13}")
_SERIAL = re.compile(r"[3-6]\d{4}(?:\.\d+)?")  # days, as a spreadsheet counts them
_NUMERIC = re.compile(r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})\b[ ,T]*(.*)")
_CLOCK = re.compile(r"(?i)(\d{1,2}):(\d\d)(?::(\d\d))? ?([ap]m)?")
_SPELLED = re.compile(
    r"(?i)(?:(\d{1,2})[ -]([a-z]{3})[a-z]*|([a-z]{3})[a-z]* (\d{1,2}))[, -]+(\d{4})[ ,]*(.*)"
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) ([\d:]{8}) ([-+]\d{4}) (\d{4})")


def day_comes_first(stamps: Iterable[str]) -> bool | None:
    """In stamps such as 03/04/2024: None if none of them shows which it is."""
    for stamp in stamps:
        if (date := _NUMERIC.match(stamp.strip())) and len(date[1]) < 3:
            if date[2] == "." or int(date[1]) > 12:
                return True
            if int(date[3]) > 12:
                return False
    return None


def parse_time(stamp: str, where: str, day_first: bool | None = None) -> datetime | None:
    """None for a blank."""
    if not (
        stamp := re.sub(r"^[A-Z][a-z]+, (?=.*[AP]M)| (?:UTC|GMT)$", "", " ".join(stamp.split()))
    ):
        return None
    try:
        time = _parse(stamp, day_comes_first([stamp]) if day_first is None else day_first)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        cause = error if isinstance(error, InputError) else "is not a time"
        raise InputError(
            f"{where}: {stamp[:40]!r} {cause}; write times as 2024-03-31 18:30"
        ) from error


def parse_limit(stamp: str, where: str) -> datetime | None:
    """The last moment that a stamp covers: a date alone includes its whole day."""
    time, is_date = parse_time(stamp, where), ":" not in stamp and not _EPOCH.fullmatch(stamp)
    return time and time + timedelta(days=1, microseconds=-1) * is_date


def _parse(stamp: str, day_first: bool | None) -> datetime:
    if _EPOCH.fullmatch(stamp):
        return datetime.fromtimestamp(float(stamp) / (1000 if float(stamp) > 1e11 else 1), UTC)
    if _SERIAL.fullmatch(stamp):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(stamp) * 86_400))
    with suppress(ValueError):
        return datetime.fromisoformat(stamp)
    if parts := _TWITTER.fullmatch(stamp):
        return parsedate_to_datetime(parts.expand(r"\2 \1 \5 \3 \4"))
    if parts := _NUMERIC.fullmatch(stamp):
        a, b, c, clock = int(parts[1]), int(parts[3]), int(parts[4]), parts[5]
        if len(parts[1]) < 3 and day_first is None and a != b:
            raise InputError("could have its day or its month first")
        year, month, day = (a, b, c) if len(parts[1]) > 2 else (c, b, a) if day_first else (c, a, b)
    elif parts := _SPELLED.fullmatch(stamp):
        month = _MONTHS.index((parts[2] or parts[3]).lower()) + 1
        year, day, clock = int(parts[5]), int(parts[1] or parts[4]), parts[6]
    else:
        return parsedate_to_datetime(stamp)
    if not (hands := _CLOCK.fullmatch(clock or "0:00")):
        return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{clock.replace(' ', '')}")
    hour = int(hands[1]) % 12 + 12 * (hands[4].lower() == "pm") if hands[4] else int(hands[1])
    return datetime(year + 2000 * (year < 100), month, day, hour, int(hands[2]), int(hands[3] or 0))
