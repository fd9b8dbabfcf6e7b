"""The best pruning of an outline within a budget: a knapsack over a tree, solved exactly."""

from collections.abc import Sequence

import numpy as np

from copydesk.hot_loop import hot_loop
from copydesk.pruner.outline import Outline

# All in the unit of `Outline.worth`, in which a word that must stay is about 1.
NAT = 2.0  # what it costs to overrule the outline, for each nat of its confidence
FRAGMENT = 7  # what it costs to print a noun phrase in place of a clause
SURE = 1e-12  # no chance is nearer to 0 or 1, so that some pruning always exists
TOKEN = 0.03  # what any token costs
# A word past FILLED of the budget has a further price, which is higher the tighter the budget is.
# With GENEROUS of the sentence or more it turns into a reward: the user wants that length.
FILLED, PRICE, GENEROUS = 0.7, 1.0, 0.7


def best_pruning(outline: Outline, is_word: Sequence[bool], budget: int) -> list[int]:
    """The tokens to keep, in order, with at most `budget` words among them."""
    parent, sizes = outline.parent, np.array(is_word, np.int64)
    total = int(sizes.sum())
    budget = min(budget, total)
    # A faint tie is mostly the model's noise, so the cost is scaled by the tie's own chance.
    cut = -NAT * outline.tied * np.log(np.maximum(1 - outline.tied, SURE))
    start = FRAGMENT - NAT * np.log(np.maximum(outline.standalone, SURE))
    start[parent == np.arange(len(parent))] = 0
    price = prices(budget, total)
    kept = _solve(parent, sizes, outline.worth - TOKEN, cut, start, price, size=total * budget)
    return np.flatnonzero(kept).tolist()


def prices(budget: int, total: int) -> np.ndarray:
    """What each length from 0 to `budget` costs, in a sentence of `total` words."""
    beyond = np.maximum(np.arange(budget + 1) - FILLED * budget, 0)
    return PRICE * (GENEROUS - budget / max(total, 1)) * beyond


@hot_loop(allowance=100_000)
def _solve(
    parent: np.ndarray,
    size: np.ndarray,
    worth: np.ndarray,
    cut: np.ndarray,  # the cost of dropping a token whose parent stays
    start: np.ndarray,  # the cost of starting the pruning at a token
    price: np.ndarray,  # the cost of each total size, up to the budget
) -> np.ndarray:
    n, room = len(parent), len(price)
    depth = np.zeros(n, np.int64)
    for i in range(n):
        above = i
        while parent[above] != above:
            above = parent[above]
            depth[i] += 1
    upwards = np.argsort(-depth, kind="mergesort")

    # best[i, s]: the best pruning of size s that starts at i, over the children merged so far.
    # given[c, s]: how much of that s went to child c when it was merged; -1 if c was dropped.
    best, given = np.full((n, room), -np.inf), np.full((n, room), -1)
    for i in range(n):
        if size[i] < room:
            best[i, size[i]] = worth[i]
    for child in upwards[:-1]:
        before = best[parent[child]].copy()
        after = best[parent[child]]
        after -= cut[child]
        sizes = np.flatnonzero(best[child] > -np.inf)
        for s in np.flatnonzero(before > -np.inf):
            for t in sizes:
                if s + t < room and before[s] + best[child, t] > after[s + t]:
                    after[s + t], given[child, s + t] = before[s] + best[child, t], t

    scores = best - start.reshape(n, 1) - price
    scores[:, 0] = -np.inf  # Punctuation alone is no pruning.
    top, total = divmod(int(np.argmax(scores)), room)
    kept, left = np.zeros(n, np.bool_), np.zeros(n, np.int64)
    kept[top], left[top] = scores[top, total] > -np.inf, total
    for child in upwards[-2::-1]:  # The merges are undone, last first.
        above = parent[child]
        if kept[above] and given[child, left[above]] >= 0:
            kept[child], left[child] = True, given[child, left[above]]
            left[above] -= left[child]
    return kept
