"""Further cuts near one that the decoder wrote, at no further cost to the decoder."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, groupby

from copydesk.editor.deletion import Cut

MOST_GAPS = 5  # the longest deleted runs of a cut, which are tried put back
DEAREST_JUMP = 9.0  # in nats
SHORTCUTS = 8


def with_gaps_filled(cut: Cut, texts: Sequence[str]) -> Iterator[Cut]:
    """Longer cuts: with one or two of the deleted runs put back."""
    forms = dict(cut)
    runs = groupby(range(len(texts)), forms.__contains__)
    gaps = sorted((list(run) for is_kept, run in runs if not is_kept), key=len)[-MOST_GAPS:]
    for filled in (*combinations(gaps, 1), *combinations(gaps, 2)):
        yield tuple(sorted((forms | {i: texts[i] for gap in filled for i in gap}).items()))


def shortcuts(
    cut: Cut, jumps: Sequence[Sequence[float]], size: Callable[[str], int], most: int
) -> list[tuple[float, Cut]]:
    """Shorter cuts that fit: the cheapest of each size, with its cost.

    As the decoder wrote `cut`, it also scored every later unit and the end. `jumps[i][j]` is its
    doubt about writing unit j when unit i was due, with len(cut) for the end. A path of such jumps
    is a shorter cut, and dynamic programming finds the best path for each total size.
    """
    end = len(cut)
    # paths[i]: by the size so far, the cheapest way to the point where unit i is due
    paths: list[dict[int, tuple[float, Cut]]] = [{} for _ in range(end + 2)]
    paths[0][0] = 0, ()
    for i in range(end + 1):
        for j in (j for j in range(i, end + 1) if jumps[i][j] < DEAREST_JUMP):
            unit, reached = cut[j : j + 1], paths[j + 1]
            growth = size(unit[0][1]) if unit else 0
            for used, (cost, path) in paths[i].items():
                way = cost + jumps[i][j], path + unit
                if used + growth <= most:
                    reached[used + growth] = min(way, reached.get(used + growth, way))
    return sorted(paths[-1].values())[:SHORTCUTS]
