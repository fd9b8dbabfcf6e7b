"""Applying merges: in each word, merge the pair that was learned first, until none is left.

A heap finds that pair, so a word of n bytes costs n log n.
"""

from collections.abc import Sequence

import numpy as np

from copydesk.bpe.chain import AFTER, NONE, PAIR, SYMBOL, fuse, link
from copydesk.bpe.jit import inlined, kernel
from copydesk.bpe.lookup import scatter, table_size

# The columns of the merge table, a hash table keyed by the first two.
_LEFT, _RIGHT, _RANK, _RESULT = range(4)


def merge_table(merges: Sequence[tuple[int, int, int]]) -> np.ndarray:
    """A table of (left, right, result) merges. Of a repeated pair, the first counts."""
    table = np.full((table_size(2 * len(merges)), 4), NONE, np.int32)
    _fill(table, np.array(merges, np.int32).reshape(-1, 3))
    return table


@kernel
def _fill(table: np.ndarray, merges: np.ndarray) -> None:
    for rank in range(len(merges)):
        left, right = merges[rank, 0], merges[rank, 1]
        slot = _find(table, left, right)
        if table[slot, _RANK] == NONE:
            table[slot, _LEFT], table[slot, _RIGHT] = left, right
            table[slot, _RANK], table[slot, _RESULT] = rank, merges[rank, 2]


@inlined
def _find(table: np.ndarray, left: int, right: int) -> int:
    """The slot that holds this pair, or else the empty slot where it would go."""
    mask = len(table) - 1
    slot = scatter(left << 24 ^ right) & mask
    while table[slot, _RANK] != NONE:
        if table[slot, _LEFT] == left and table[slot, _RIGHT] == right:
            break
        slot = (slot + 1) & mask
    return slot


# numba's heapq resizes its list as it goes, which for a short word costs more than the merging.
@inlined
def _push(heap: np.ndarray, size: int, entry: int) -> None:
    at = size
    while at > 0 and heap[(at - 1) >> 1] > entry:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = entry


@inlined
def _pop(heap: np.ndarray, size: int) -> int:
    least, last = heap[0], heap[size - 1]
    at, child = 0, 1
    while child < size - 1:
        child += heap[child + 1] < heap[child]
        if heap[child] >= last:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = last
    return least


@kernel
def merge_words(
    symbols: np.ndarray, bounds: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of the words `symbols[bounds[i] : bounds[i + 1]]`, none empty, with bounds."""
    chain = link(symbols, bounds)
    fresh = np.empty(len(symbols), np.int32)
    tokens = np.empty(len(symbols), np.int32)
    token_bounds = np.empty(len(bounds), np.int64)
    token_bounds[0] = written = 0
    # Entries are rank << 32 | row, so that equal pairs leave from left to right. Each row adds
    # one at first, and each merge takes one and adds two.
    heap = np.empty(2 * len(symbols), np.int64)
    waiting = 0

    for word in range(len(bounds) - 1):
        count = bounds[word + 1] - bounds[word] - 1
        for i in range(count):
            fresh[i] = bounds[word] + i
        while True:
            for i in range(count):
                row = fresh[i]
                slot = _find(table, chain[row, SYMBOL], chain[chain[row, AFTER], SYMBOL])
                chain[row, PAIR] = slot
                if table[slot, _RANK] != NONE:
                    _push(heap, waiting, table[slot, _RANK] << 32 | row)
                    waiting += 1
            if waiting == 0:
                break
            rank, count = heap[0] >> 32, 0
            while waiting > 0 and heap[0] >> 32 == rank:
                row = _pop(heap, waiting) & 0xFFFFFFFF
                waiting -= 1
                slot = chain[row, PAIR]
                # The entry is stale if a neighbour was merged after it was made.
                if slot != NONE and table[slot, _RANK] == rank:
                    count = fuse(chain, row, table[slot, _RESULT], fresh, count)

        row = bounds[word]
        while row != NONE:
            tokens[written] = chain[row, SYMBOL]
            written += 1
            row = chain[row, AFTER]
        token_bounds[word + 1] = written
    return tokens[:written], token_bounds
