"""Porter's stemmer (1980), with the amendments that NLTK makes and rouge-score therefore uses.

Porter's *measure* of a stem is the number of times that a consonant follows a vowel in it: 0 for
"tree", 1 for "trouble", 2 for "private". Most suffixes come off only if enough measure is left.

So that numba can compile them, the steps work in place on bytes. Each takes the letters `w` and
the length `n` that the word now has, and gives its new length. No word grows.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from copydesk.hot_loop import hot_loop

Rules = tuple[tuple[bytes, bytes], ...]


def _rules(text: str) -> Rules:
    """ "suffix>replacement" pairs, longest first: only the longest that fits is tried."""
    pairs = (rule.partition(b">")[::2] for rule in text.encode().split())
    return tuple(sorted(pairs, key=lambda pair: -len(pair[0])))


_IRREGULAR = _rules(
    """skies>sky dying>die lying>lie tying>tie innings>inning outings>outing cannings>canning
    sky>sky news>news howe>howe inning>inning outing>outing canning>canning proceed>proceed
    exceed>exceed succeed>succeed"""
)
_STEP_2 = _rules(
    """ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e ousli>ous
    ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive
    biliti>ble fulli>ful logi>log"""
)
_STEP_3 = _rules("icate>ic ative> alize>al iciti>ic ical>ic ful> ness>")
_STEP_4 = _rules(
    """al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> sion>s tion>t ou> ism> ate> iti>
    ous> ive> ize>"""
)
# Two last letters rule out every suffix above, for most words, at the cost of one look-up.
_HAS_RULE = np.zeros((2, 256, 256), bool)
for _kind, _some in enumerate([_IRREGULAR, _STEP_2 + _STEP_3 + _STEP_4]):
    for _suffix, _ in _some:
        _HAS_RULE[_kind, _suffix[-2], _suffix[-1]] = True

_A, _E, _I, _O, _U, _Y, _L, _S, _Z, _W, _X, _SPACE = b"aeiouylszwx "
# The kinds of a stem's last letters are bits, with 1 for a vowel and the last letter lowest.
_VC, _CVC = 0b10, 0b010


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The stem of a lower-case English word: "generalizations" -> "gener", "ponies" -> "poni"."""
    w = bytearray(word, "ascii", "replace")
    stemmed = zip(word, w[: _stem(w, len(w))].decode(), strict=False)
    return "".join(new if old.isascii() else old for old, new in stemmed)


def _stem(w: Any, n: int) -> int:
    if n <= 2:
        return n
    if _HAS_RULE[0, w[n - 2], w[n - 1]]:
        for word, replacement in _IRREGULAR:
            if len(word) == n and _ends(w, n, word):
                return _append(w, 0, replacement)

    n = _drop_tense(w, _drop_plural(w, n))
    if w[n - 1] == _Y and n > 2 and not _shape(w, n - 1)[1] & 1:
        w[n - 1] = _I
    if _ends(w, n, b"alli") and _shape(w, n - 4)[0] > 0:
        n -= 2
    if n > 2 and _HAS_RULE[1, w[n - 2], w[n - 1]]:
        n = _replace(w, _replace(w, _replace(w, n, _STEP_2, 1), _STEP_3, 1), _STEP_4, 2)
    if w[n - 1] == _E and _shape(w, n - 1)[0] > 0 and not _is_short(w, n - 1):
        n -= 1
    return n - 1 if _ends(w, n, b"ll") and _shape(w, n)[0] > 1 else n


def _drop_plural(w: Any, n: int) -> int:
    """Step 1a."""
    if _ends(w, n, b"sses") or (_ends(w, n, b"ies") and n != 4):
        return n - 2
    return n - 1 if w[n - 1] == _S and w[n - 2] != _S else n


def _drop_tense(w: Any, n: int) -> int:
    """Step 1b."""
    if _ends(w, n, b"ied"):
        return n - 1 if n == 4 else n - 2
    if _ends(w, n, b"eed"):
        return n - 1 if _shape(w, n - 3)[0] > 0 else n
    base = n - 2 if _ends(w, n, b"ed") else n - 3 if _ends(w, n, b"ing") else 0
    measure, kinds = _shape(w, base)
    if not (measure or kinds):  # No such ending, or no vowel before it.
        return n
    if base > 1 and w[base - 1] == w[base - 2] and not kinds & 1:
        return base if w[base - 1] in (_L, _S, _Z) else base - 1
    lost_e = _ends(w, base, b"at") or _ends(w, base, b"bl") or _ends(w, base, b"iz")
    return _append(w, base, b"e") if lost_e or _is_short(w, base) else base


def _replace(w: Any, n: int, rules: Rules, least_measure: int) -> int:
    last = int(w[n - 1])
    for suffix, replacement in rules:
        if suffix[-1] == last and _ends(w, n, suffix):
            # The "l" of "logi", and the letter before "ion", count as part of the stem.
            counted = _ends(w, n, b"logi") or (len(suffix) == 4 and _ends(w, n, b"ion"))
            is_enough = _shape(w, n - len(suffix) + counted)[0] >= least_measure
            return _append(w, n - len(suffix), replacement) if is_enough else n
    return n


def _is_short(w: Any, n: int) -> bool:
    """Whether this is one syllable like "hop", which needs its "e" to stay "hope"."""
    measure, kinds = _shape(w, n)
    if n == 2:
        return kinds == _VC
    return measure == 1 and kinds == _CVC and w[n - 1] not in (_W, _X, _Y)


def _shape(w: Any, n: int) -> tuple[int, int]:
    """The measure, and the kinds of the last three letters. A "y" is a vowel after a consonant."""
    measure = kinds = 0
    for i in range(n):
        letter = int(w[i])
        is_vowel = letter in (_A, _E, _I, _O, _U) or (letter == _Y and i > 0 and not kinds & 1)
        kinds = (kinds << 1 | is_vowel) & 0b111
        measure += kinds & 0b11 == _VC
    return measure, kinds


def _ends(w: Any, n: int, suffix: bytes) -> bool:
    i = 1
    while i <= len(suffix) <= n and w[n - i] == suffix[-i]:
        i += 1
    return i > len(suffix)


def _append(w: Any, n: int, letters: bytes) -> int:
    for i in range(len(letters)):
        w[n + i] = letters[i]
    return n + len(letters)


@hot_loop(50_000, [_stem, _drop_plural, _drop_tense, _replace, _is_short, _shape, _ends, _append])
def stem_words(text: np.ndarray, shortest: int) -> None:
    """Stem UTF-8 that ends in white space, in place, with spaces for what is cut off.

    Porter's rules are for English, so words with other letters stay as they are.
    """
    start, is_ascii = 0, True
    for end in range(len(text)):
        byte = int(text[end])
        if byte <= _SPACE:
            if is_ascii and end - start >= shortest:
                text[start + _stem(text[start:end], end - start) : end] = _SPACE
            start, is_ascii = end + 1, True
        elif byte > 127:
            is_ascii = False
