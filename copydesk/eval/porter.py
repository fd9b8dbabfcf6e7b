"""Porter's stemmer (1980), with the amendments that NLTK makes and rouge-score therefore uses.

Porter's *measure* of a stem is the number of times that a consonant follows a vowel in it: 0 for
"tree", 1 for "trouble", 2 for "private". Most suffixes come off only if enough measure is left.
"""

import re

_IRREGULAR = {
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
    "innings": "inning",
    "outings": "outing",
    "cannings": "canning",
}
_UNCHANGED = {"sky", "news", "howe", "inning", "outing", "canning", "proceed", "exceed", "succeed"}


class _Suffixes:
    """One step's rules, as "suffix>replacement". Only the longest suffix that fits is tried."""

    def __init__(self, least_measure: int, rules: str) -> None:
        self.least_measure = least_measure
        self.replacements = dict(rule.split(">") for rule in rules.split())
        # Two last letters rule out nearly every suffix at the cost of one look-up.
        self.by_ending: dict[str, list[str]] = {}
        for suffix in sorted(self.replacements, key=len, reverse=True):
            self.by_ending.setdefault(suffix[-2:], []).append(suffix)

    def apply(self, word: str) -> str:
        for suffix in self.by_ending.get(word[-2:], ()):
            if word.endswith(suffix):
                # The "l" of "logi", and the letter before "ion", count as part of the stem.
                stem = word[: len(word) - len(suffix) + (suffix in ("logi", "sion", "tion"))]
                if _measure(stem) < self.least_measure:
                    return word
                return word.removesuffix(suffix) + self.replacements[suffix]
        return word


_STEP_2 = _Suffixes(
    1,
    """ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e ousli>ous
    ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive
    biliti>ble fulli>ful logi>log""",
)
_STEP_3 = _Suffixes(1, "icate>ic ative> alize>al iciti>ic ical>ic ful> ness>")
_STEP_4 = _Suffixes(
    2,
    """al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> sion>s tion>t ou> ism> ate> iti>
    ous> ive> ize>""",
)
_ENDINGS = {*_STEP_2.by_ending, *_STEP_3.by_ending, *_STEP_4.by_ending}

_KINDS = bytes(
    ord("v" if letter in "aeiou" else "y" if letter == "y" else "c")
    for letter in map(chr, range(256))
)


def stem(word: str) -> str:
    """The stem of a lower-case English word: "generalizations" -> "gener", "ponies" -> "poni"."""
    if len(word) <= 2 or word in _UNCHANGED:
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]

    if word[-1] == "s":
        word = _drop_plural(word)
    if word.endswith(("ed", "ing")):
        word = _drop_tense(word)
    if word[-1] == "y" and len(word) > 2 and _shape(word)[-2] == "c":
        word = word[:-1] + "i"

    if word[-2:] in _ENDINGS:
        if word.endswith("alli") and _measure(word[:-4]) > 0:
            word = word[:-2]
        word = _STEP_4.apply(_STEP_3.apply(_STEP_2.apply(word)))

    if word[-1] == "e" and _measure(word[:-1]) > 0 and not _is_short(word[:-1]):
        word = word[:-1]
    if word.endswith("ll") and _measure(word) > 1:
        word = word[:-1]
    return word


def _drop_plural(word: str) -> str:
    """Step 1a, for a word that ends in "s"."""
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word[:-1]


def _drop_tense(word: str) -> str:
    """Step 1b, for a word that ends in "ed" or "ing"."""
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) > 0 else word
    base = word[:-2] if word.endswith("ed") else word[:-3]
    shape = _shape(base)
    if "v" not in shape:
        return word
    if base.endswith(base[-1] * 2) and shape[-1] == "c":
        return base if base[-1] in "lsz" else base[:-1]
    return base + "e" if base.endswith(("at", "bl", "iz")) or _is_short(base) else base


def _is_short(stem: str) -> bool:
    """Whether this is one syllable like "hop", which needs its "e" to stay "hope"."""
    shape = _shape(stem)
    if shape.endswith("cvc"):
        return shape.count("vc") == 1 and stem[-1] not in "wxy"
    return shape == "vc"


def _measure(stem: str) -> int:
    return _shape(stem).count("vc")


def _shape(word: str) -> str:
    """Consonants and vowels: "toy" -> "cvc", "syzygy" -> "cvcvcv"."""
    shape = word.encode("ascii", "replace").translate(_KINDS).decode()
    return re.sub("y+", _resolve_y, shape) if "y" in shape else shape


def _resolve_y(run: re.Match[str]) -> str:
    """A "y" is a vowel just when a consonant precedes it, so a run of them alternates."""
    pair = "vc" if run.string.endswith("c", 0, run.start()) else "cv"
    return (pair * len(run[0]))[: len(run[0])]
