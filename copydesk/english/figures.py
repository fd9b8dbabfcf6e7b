"""The numbers in a text, and what each one counts."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from copydesk.english.roles import Role, role_of
from copydesk.text.words import DASH, HYPHEN, Word

SMALL_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty""".split()
_VALUES = {word: n for n, word in enumerate(SMALL_NUMBERS, 1)} | {
    word: 10 * n
    for n, word in enumerate("thirty forty fifty sixty seventy eighty ninety".split(), 3)
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9}
_MULTIPLES = _SCALES | {"dozen": 12, "lakh": 1e5, "lakhs": 1e5, "crore": 1e7, "mn": 1e6}
_ORDINALS = """second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_COUNTS = _VALUES | {word: n for n, word in enumerate(_ORDINALS, 2)}
_COUNTS |= {"no": 0, "zero": 0, "a": 1, "an": 1, "first": 1}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,\s]\d{3}){1,4}(?!\d)|\d{1,2}(?:,\d\d){1,4},\d{3}(?!\d)")
_COUNT_PART = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d]+")
_VAGUE = frozenset("dozen dozens scores tens hundreds thousands millions billions half".split())
_QUANTITY = re.compile(r"(\d{1,3}(?:,\d{3}){1,5}|\d{1,15}(?:\.\d{1,9})?)([km]?)\+?")

# Words that count the same thing.
_MEASURES = {
    "dead": "dead kill kills killed killing die dies died death deaths toll fatalities lives",
    "injured": "injured injures injure injuring injuries hurt hurts wounded wounds wounding",
    "missing": "missing unaccounted",
    "displaced": "displaced displaces displacing homeless",
    "evacuated": "evacuated evacuate evacuates evacuees flee flees fled",
    "magnitude": "magnitude mag m ml quake earthquake tremor",
}
MEASURE_OF = {word: measure for measure, words in _MEASURES.items() for word in words.split()}
# A number that is followed by one of these is no count of people.
_UNITS = frozenset(
    """% percent year years month months week weeks day days hour hours minutes km miles mile mph
    feet metres meters acres am pm a.m. p.m.""".split()
)
# A number after one of these is a name: "Route 66".
NUMBERED = """route highway hwy interstate terminal platform gate flight line zone ward unit reactor
    category""".split()
_FENCES = (",", ".", ";", ":", DASH, "and", "&", "after", "as", "when", "while", "including")


class Figure(NamedTuple):
    value: float
    measure: str  # one of _MEASURES, or else the word after it, or ""
    place: int


@lru_cache(maxsize=1 << 16)
def is_number(key: str) -> bool:
    named = key in _VALUES or key in _VAGUE or (key in _SCALES and len(key) > 1)
    return named or any(map(str.isdigit, key))


@lru_cache(maxsize=1 << 16)
def count_of(written: str) -> int | None:
    """The whole number that these words give, or None if they give none, as "dozens" and "7.2".

    "3k", "1.200", "1 200", "2 lakh", "10th", "twenty-two" -> 3000, 1200, 1200, 200000, 10, 22
    """
    text = _GROUPED.sub(lambda match: re.sub(r"\D", "", match[0]), written.lower())
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\band\b", "", text)
    parts = _COUNT_PART.findall(text)
    done = last = 0.0  # "two thousand | five hundred"
    for i, part in enumerate(parts):
        if i == 0 and part[0].isdecimal() and len(part) < 16:
            last = float(part.replace(",", "."))
        elif i > 0 and part in _MULTIPLES:
            last *= _MULTIPLES[part]
            done, last = (done + last, 0) if _MULTIPLES[part] > 100 else (done, last)
        elif part in _COUNTS and (i == 0 or (part in _VALUES and last % 10 == 0)):
            last += _COUNTS[part]
        else:
            return None
    total = round(done + last, 3)
    return int(total) if parts and total.is_integer() else None


def figures(words: Sequence[Word]) -> list[Figure]:
    """ "quake kills six, 3k homeless" -> 6 dead, 3000 displaced"""
    keys, found, i = [word.key for word in words] + ["", ""], [], 0
    while i < len(words):
        start, value = i, float(_VALUES.get(keys[i], -1))
        if match := _QUANTITY.fullmatch(keys[i]):
            value = float(match[1].replace(",", "")) * _SCALES.get(match[2], 1)
        elif value >= 20 and keys[i + 1] == HYPHEN and keys[i + 2] in SMALL_NUMBERS[:9]:
            value, i = value + _VALUES[keys[i + 2]], i + 2
        i += 1
        if value < 0 or (keys[start] == "one" and keys[i] == "of") or keys[start - 1] == "no":
            continue
        while keys[i] in _SCALES and len(keys[i]) > 1:
            value, i = value * _SCALES[keys[i]], i + 1
        found.append(Figure(value, _measure(keys, start, i, value), start))
    return found


def tolls(words: Sequence[Word]) -> list[Figure]:
    return [figure for figure in figures(words) if figure.measure in _MEASURES]


def _measure(keys: Sequence[str], start: int, end: int, value: float) -> str:
    """The nearest measure within the phrase: "kills at least 6", "6 people are feared dead"."""
    following = keys[end + (keys[end] == HYPHEN)]
    if following in _UNITS:
        return following
    is_year = keys[start].isdigit() and 1900 <= value < 2100 and keys[start - 1] in ("in", "since")
    is_age = keys[start - 1] + following in ("()", ",,")
    if (
        is_year or is_age or keys[start - 1] in NUMBERED or following in ("more", "other", "of")
    ):  # "4 more died" is no toll.
        return ""
    nearest = []
    for places in (range(end, min(end + 5, len(keys))), range(start - 1, max(start - 8, -1), -1)):
        for distance, i in enumerate(places):
            if keys[i] in _FENCES or is_number(keys[i]):
                break
            measure = MEASURE_OF.get(keys[i]) if len(keys[i]) > 2 or i == start - 1 else None
            if measure and (measure == "magnitude") == ("." in keys[start] and value < 10):
                # Only a toll can stand far before its number: "toll in the floods rises to 6".
                if i >= end or distance < 4 or keys[i] == "toll":
                    nearest.append((distance, measure))
                break
    if nearest:
        return min(nearest, key=lambda pair: pair[0])[1]
    return following if following.isalpha() and role_of(following) is Role.CONTENT else ""
