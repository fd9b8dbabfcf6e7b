"""Number words, and the values of numbers as people write them."""

import re
from functools import lru_cache

SMALL_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty""".split()
_VALUES = {word: n for n, word in enumerate(SMALL_NUMBERS, 1)} | {
    word: 10 * n
    for n, word in enumerate("thirty forty fifty sixty seventy eighty ninety".split(), 3)
}
SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_MULTIPLES = SCALES | {"k": 1e3, "m": 1e6, "mn": 1e6}
_MULTIPLES |= {"dozen": 12, "lakh": 1e5, "lakhs": 1e5, "crore": 1e7}
# From "thirteenth" on, an ordinal is its number and an ending.
ORDINALS = (
    """first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth""".split()
    + [word.replace("ty", "tie") + "th" for word in SMALL_NUMBERS[12:]]
)
_COUNTS = _VALUES | {word: n for n, word in enumerate(ORDINALS, 1)}
_COUNTS |= {"no": 0, "zero": 0, "a": 1, "an": 1}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,\s]\d{3}){1,4}(?!\d)|\d{1,2}(?:,\d\d){1,4},\d{3}(?!\d)")
_COUNT_PART = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d]+")
_VAGUE = "dozen dozens scores tens half".split() + [scale + "s" for scale in SCALES]
NUMBER_WORDS = frozenset([*_VALUES, *SCALES, *_VAGUE])


@lru_cache(maxsize=1 << 16)
def is_number(word: str) -> bool:
    """Whether a lower-case word has a digit or is a number word: "7.2", "six", "dozens"."""
    return word in NUMBER_WORDS or any(map(str.isdigit, word))


def is_number_key(key: str) -> bool:
    """`is_number` for a token's key, in which each digit is "#"."""
    return "#" in key or key in NUMBER_WORDS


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
