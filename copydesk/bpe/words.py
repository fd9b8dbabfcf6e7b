"""Cutting text into words, the units that no token crosses.

A word is a run of letters, of digits or of marks, with the one space before it if there is one.
Any other white space is a word of one character:

    "RT  #flood: 42 dead" -> "RT", " ", " #", "flood", ":", " 42", " dead"

This rule is part of format 1 of the codes file: changing it would change the ids that stored
models were trained on. For the same reason the kinds are fixed ranges and not Unicode's
categories, which change with the version of Python.
"""

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import accumulate

import numpy as np

from copydesk.bpe.jit import kernel

LETTER, DIGIT, MARK, BLANK = range(4)

# Inclusive ranges of code points. Later ones override earlier ones, and the rest are letters.
_RANGES = (
    (MARK, 0x00, 0xBF),
    (LETTER, ord("A"), ord("Z")),
    (LETTER, ord("a"), ord("z")),
    (DIGIT, ord("0"), ord("9")),
    (MARK, 0xD7, 0xD7),  # multiplication sign
    (MARK, 0xF7, 0xF7),  # division sign
    (MARK, 0x2000, 0x2BFF),  # punctuation, currencies, arrows, dingbats
    (MARK, 0x3000, 0x303F),  # CJK punctuation
    (MARK, 0xFE00, 0xFE0F),  # variation selectors, which follow emoji
    (MARK, 0x1F000, 0x1FAFF),  # emoji
    (BLANK, 0x09, 0x0D),
    (BLANK, 0x20, 0x20),
    (BLANK, 0x85, 0x85),
    (BLANK, 0xA0, 0xA0),
    (BLANK, 0x2000, 0x200A),
    (BLANK, 0x2028, 0x2029),
    (BLANK, 0x202F, 0x202F),
    (BLANK, 0x3000, 0x3000),
)
_KINDS = np.full(max(last for _, _, last in _RANGES) + 1, LETTER, np.uint8)
for _kind, _first, _last in _RANGES:
    _KINDS[_first : _last + 1] = _kind

# The columns of a word's row. Its key is its bytes read as a number in base 257, modulo 2**64:
# a hash for any word, and the word itself when it is too short to overflow.
START, SIZE, KEY = range(3)
EXACT_KEY_BYTES = 7

_SPACE = ord(" ")
# Enough text for most words to repeat, and little enough for the work arrays to stay in cache.
BATCH_CHARACTERS = 1 << 18


def word_pattern() -> str:
    """The same rule as a regular expression, to give other tokenizers the same words."""
    changes = (np.flatnonzero(np.diff(_KINDS)) + 1).tolist()
    members = dict.fromkeys((LETTER, DIGIT, MARK, BLANK), "")
    for start, stop in zip([0, *changes], [*changes, len(_KINDS)], strict=True):
        members[int(_KINDS[start])] += f"\\U{start:08x}-\\U{stop - 1:08x}"
    digit, mark, blank = members[DIGIT], members[MARK], members[BLANK]
    return f" ?[^{digit}{mark}{blank}]+| ?[{digit}]+| ?[{mark}]+|[{blank}]"


def batches(texts: Iterable[str], characters: int = BATCH_CHARACTERS) -> Iterator[list[str]]:
    """Consecutive lists of texts, each closed as soon as it holds so many characters."""
    if isinstance(texts, str):
        raise TypeError("expected an iterable of strings, not one string")
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 16  # an empty text takes memory too
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def to_bytes(text: str) -> bytes:
    """UTF-8, with room for the half emoji (a lone surrogate) that ends many a cut-off post."""
    return text.encode("utf-8", "surrogatepass")


def pack(texts: Sequence[str]) -> tuple[bytes, np.ndarray]:
    """The texts in one buffer, and its bounds: text i is `data[bounds[i] : bounds[i + 1]]`."""
    parts = [text.encode("utf-8", "surrogatepass") for text in texts]  # A call would double this.
    return b"".join(parts), bounds_of(parts)


def bounds_of(parts: Iterable[Sized]) -> np.ndarray:
    """Where parts laid end to end begin, and where the last ends: ["ab", "c"] -> [0, 2, 3]."""
    return np.array([0, *accumulate(map(len, parts))], np.int64)


@kernel
def split(data: bytes, text_bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each word of the packed texts, and the texts' bounds among those rows."""
    words = np.empty((len(data), 3), np.int64)
    first_words = np.empty(len(text_bounds), np.int64)
    count = start = key = 0
    for text in range(len(text_bounds) - 1):
        first_words[text] = count
        at, stop = text_bounds[text], text_bounds[text + 1]
        previous, after_space = BLANK, False
        while at < stop:
            code, size = np.int64(data[at]), 1
            if code >= 0x80:
                size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
                code &= 0x7F >> size
                for follower in range(at + 1, at + size):
                    code = code << 6 | data[follower] & 0x3F
            kind = _KINDS[code] if code < len(_KINDS) else LETTER

            # Arithmetic, and a row written again for each character: a branch on `begins` would
            # be mispredicted once a word.
            begins = (kind == BLANK) | ((kind != previous) & (not after_space))
            count += begins
            start += (at - start) * begins
            key = key * (257 - 257 * begins) + data[at]
            if size > 1:
                for follower in range(at + 1, at + size):
                    key = key * 257 + data[follower]
            at += size
            words[count - 1, START] = start
            words[count - 1, SIZE] = at - start
            words[count - 1, KEY] = key
            previous, after_space = kind, code == _SPACE
    first_words[-1] = count
    return words[:count], first_words
