"""Words as doubly linked lists of symbols, in which one merge takes constant time.

A chain has a row for each starting symbol. Merging keeps the left row and unlinks the right one,
so rows never move, and the cost of a merge does not depend on the length of its word.

Learning and encoding both go in rounds. A round merges one pair wherever it occurs, from left to
right, and notes the *fresh* rows, which now begin a new pair. Only those are looked at afterwards.
"""

import numpy as np

from copydesk.bpe.jit import inlined, kernel

# The columns. PAIR is the caller's number for the pair that begins at this row.
SYMBOL, BEFORE, AFTER, PAIR = range(4)
NONE = -1


@kernel
def link(symbols: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The chain of the words `symbols[bounds[i] : bounds[i + 1]]`."""
    chain = np.empty((len(symbols), 4), np.int32)
    for word in range(len(bounds) - 1):
        start, stop = bounds[word], bounds[word + 1]
        for row in range(start, stop):
            chain[row, SYMBOL] = symbols[row]
            chain[row, BEFORE] = row - 1 if row > start else NONE
            chain[row, AFTER] = row + 1 if row + 1 < stop else NONE
            chain[row, PAIR] = NONE
    return chain


@inlined
def fuse(chain: np.ndarray, row: int, symbol: int, fresh: np.ndarray, count: int) -> int:
    """Merge the pair at `row` into `symbol`, extend `fresh[:count]`, and return its new length."""
    before, right = chain[row, BEFORE], chain[row, AFTER]
    after = chain[right, AFTER]
    chain[row, SYMBOL] = symbol
    chain[row, AFTER] = after
    chain[row, PAIR] = chain[right, PAIR] = NONE
    # The row before is listed already if it was the last to be merged.
    if before != NONE and (count == 0 or fresh[count - 1] != before):
        chain[before, PAIR] = NONE
        fresh[count] = before
        count += 1
    if after != NONE:
        chain[after, BEFORE] = row
        fresh[count] = row
        count += 1
    return count
