from datetime import UTC, datetime

import pytest

from copydesk import InputError
from copydesk.text.exports import Posted
from copydesk.text.exports.times import oldest_first, parse_limit, parse_time, read_time

NIGHT = datetime(2031, 7, 14, 22, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "stamp",
    [
        "2031-07-14 22:09",
        "14.07.2031 22:09",
        "7/14/31 10:09 PM",
        "14-Jul-2031 10:09PM",
        "Mon 14 Jul 2031 10:09 PM",
        "July 14, 2031 at 10:09 p.m.",
        "Jul 14, 2031 · 10:09 PM UTC",
        "10:09 PM - 14 Jul 2031",
        "Mon Jul 14 22:09:00 +0000 2031",
        "Mon, 14 Jul 2031 17:09:00 -0500",
        "Tue Jul 15 2031 00:09:00 GMT+0200 (Central European Summer Time)",
        "15.07.2031 00:09:00 UTC+02:00",
        "7/15/2031 12:09 AM CEST",
        "2031-07-15 03:39 GMT+5:30",
        "2031-07-15 03:39:00 India Standard Time",
        "2031-07-14 19:09:00 BRT",
        "2031-07-14 6:09 PM ET",
        "2031-07-14 18:09 America/New_York",
        "2031-07-15 00:09:00 +0200 CEST",
        "2031/07/14 22:09:00.000",
        "20310714220900",
        *(f"{NIGHT.timestamp() * scale:.0f}" for scale in (1, 1e3, 1e6, 1e9)),
        "48043.922916667",
    ],
)
def test_one_moment_in_many_forms(stamp):
    assert read_time(stamp, "here") == NIGHT


@pytest.mark.parametrize(
    "stamp", ["", "NaT", "12", "2031", "4.5", "3-1", "May", "18:30", "0000-01-01", "2031-02-30"]
)
def test_what_is_no_time(stamp):
    assert parse_time(stamp) is None


def test_an_unknown_zone_gives_a_naive_time():
    assert parse_time("2031-07-14 22:09 QQT") == NIGHT.replace(tzinfo=None)


def test_a_year_that_comes_first_is_followed_by_the_month():
    assert parse_time("2031/03/04 10:00", day_first=True).month == 3


def test_a_date_as_a_limit_includes_its_day():
    assert NIGHT < parse_limit("2031-07-14", "here") < datetime(2031, 7, 15, tzinfo=UTC)
    assert parse_limit("14 July 2031 10pm", "here") == NIGHT.replace(minute=0)
    with pytest.raises(InputError, match="here: 'soon' is not a time"):
        parse_limit("soon", "here")


def test_equal_and_missing_stamps_follow_the_direction_of_their_own_file():
    days = {"a": [16, 16, None, 15], "b": [13, 14, 14]}
    posts = [Posted("", 1, d and NIGHT.replace(day=d), file=f) for f in days for d in days[f]]
    assert oldest_first(posts)[0] == [4, 5, 6, 3, 2, 1, 0]
