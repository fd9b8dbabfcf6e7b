"""Byte-pair encoding from top to bottom (Sennrich et al., 2016), over bytes.

A text starts as its bytes, the ids 0 to 255. Learning finds the commonest pair of neighbours,
gives it the next id, and repeats. Encoding makes the same merges in the same order.

>>> merges = learn(["low lower lowest"], 2)
>>> merges
[(108, 111), (256, 119)]
>>> encode("slow", merges)
[115, 257]

The rest of this package is the fast version, which the tests hold to this one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from copydesk.bpe.learning import MAX_TOKEN_BYTES, MIN_COUNT
from copydesk.bpe.words import to_bytes, word_pattern

Pair = tuple[int, int]


def split(text: str) -> list[bytes]:
    """The words, which no token crosses: "42 dead!" -> [b"42", b" dead", b"!"]."""
    return [to_bytes(word) for word in re.findall(word_pattern(), text)]


def merge(word: Sequence[int], pair: Pair, token: int) -> list[int]:
    """Replace a pair by its token, from left to right: [1, 1, 1], (1, 1), 9 -> [9, 1]."""
    merged: list[int] = []
    for symbol in word:
        if merged and (merged[-1], symbol) == pair:
            merged[-1] = token
        else:
            merged.append(symbol)
    return merged


def learn(lines: Iterable[str], limit: int) -> list[Pair]:
    """At most `limit` merges. Merge i makes the token 256 + i."""
    words = [list(word) for line in lines for word in split(line)]
    merges, sizes = [], [1] * 256  # each token's length in bytes
    for token in range(256, 256 + limit):
        counts = Counter(pair for word in words for pair in pairwise(word))
        candidates = [
            (left, right)
            for (left, right), count in counts.items()
            if count >= MIN_COUNT and sizes[left] + sizes[right] <= MAX_TOKEN_BYTES
        ]
        if not candidates:
            break
        # A tie goes to the lowest ids, so the order of the lines does not matter.
        best = min(candidates, key=lambda pair: (-counts[pair], pair))
        words = [merge(word, best, token) for word in words]
        merges.append(best)
        sizes.append(sizes[best[0]] + sizes[best[1]])
    return merges


def encode(text: str, merges: Sequence[Pair]) -> list[int]:
    """The ids of a text."""
    words = [list(word) for word in split(text)]
    for token, pair in enumerate(merges, 256):
        words = [merge(word, pair, token) for word in words]
    return [token for word in words for token in word]
