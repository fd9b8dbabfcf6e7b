"""Counting words. Memory follows the distinct words, not the corpus."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from copydesk.bpe.jit import kernel
from copydesk.bpe.lookup import distinct
from copydesk.bpe.words import KEY, SIZE, START, batches, pack, split
from copydesk.workers import overlapped


class Counts(NamedTuple):
    """Distinct words, and how often each occurs."""

    data: bytes  # the words, end to end
    rows: np.ndarray  # one for each, as `words.split` makes them
    counts: np.ndarray


def count_words(lines: Iterable[str]) -> Counts:
    """Count the words of the lines, which are read once, a batch at a time."""
    parts = [_count(*pack([]))]
    for part in overlapped(_count, map(pack, batches(lines))):
        parts.append(part)
        # Waiting until there is more that is new than old keeps the time linear.
        if sum(len(part.rows) for part in parts) > max(3 * len(parts[0].rows), 1 << 17):
            parts = [_sum(parts)]
    return _sum(parts)


def _count(data: bytes, text_bounds: np.ndarray) -> Counts:
    words = split(data, text_bounds)[0]
    return _tally(data, words, np.ones(len(words), np.int64))


def _sum(parts: Sequence[Counts]) -> Counts:
    data, rows, counts = zip(*parts, strict=True)
    words = np.concatenate(rows)
    words[:, START] = words[:, SIZE].cumsum() - words[:, SIZE]
    return _tally(b"".join(data), words, np.concatenate(counts))


def _tally(data: bytes, words: np.ndarray, weights: np.ndarray) -> Counts:
    spellings, rows, counts = _gather(data, *distinct(data, words)[:2], weights)
    return Counts(spellings.tobytes(), rows, counts)


@kernel
def _gather(
    data: bytes, numbers: np.ndarray, held: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    counts, rows = np.zeros(len(held), np.int64), np.empty((len(held), 3), np.int64)
    for word in range(len(numbers)):
        counts[numbers[word]] += weights[word]
    spellings, at = np.empty(len(data), np.uint8), 0
    for row in range(len(held)):
        rows[row, START], rows[row, SIZE], rows[row, KEY] = at, held[row, SIZE], held[row, KEY]
        for i in range(held[row, SIZE]):
            spellings[at + i] = data[held[row, START] + i]
        at += held[row, SIZE]
    return spellings[:at], rows, counts
