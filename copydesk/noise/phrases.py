"""A gentler additive noise: whole phrases from the donors, put where such a phrase could stand.

It is not in the paper. Nothing is shuffled, so the model learns to delete and never to reorder.
A phrase goes only into a gap like the one that it came from, so the result reads almost like a
real, longer sentence, and the model cannot find the additions by their rough edges alone:

    the mayor [of a small town] resigned [, officials said] .
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from numpy.random import Generator

from copydesk.english.phrases import Gap, gaps, optional_spans
from copydesk.noise.additive import draw_amount

T = TypeVar("T")

_Fit = tuple[Gap, str]

# How often each kind of gap is filled, beside the others that a sentence has.
_WEIGHTS = (0.25, 0.5, 2.5, 1.5, 2.5)


def insert_phrases(
    tokens: Sequence[T],
    donors: Sequence[Sequence[T]],
    rng: Generator,
    rate: tuple[float, float] = (0.4, 0.6),
    key: Callable[[Any], str] = str,
) -> list[T]:
    """Insert phrases of the donors, no token twice, up to the amount that `rate` gives.

    The sentence keeps its order. It gains less when the donors have no more phrases that fit.
    `key` gives a token's lower-case word.
    """
    wanted, keys = draw_amount(len(tokens), rate, rng), list(map(key, tokens))
    # Gaps and phrases are filed twice: by their kind and the word that they hang on, and by kind.
    places: dict[_Fit, list[int]] = {}
    for position, kind in gaps(keys):
        for fit in _fits(kind, keys, position, position):
            places.setdefault(fit, []).append(position)
    offers: dict[_Fit, list[tuple[int, int, int]]] = {}
    for d, donor in enumerate(donors):
        keys = list(map(key, donor))
        for kind, start, end in optional_spans(keys):
            for fit in _fits(kind, keys, start, end) if end - start <= wanted else ():
                if fit in places:
                    offers.setdefault(fit, []).append((d, start, end))

    inserted: list[list[T]] = [[] for _ in range(len(tokens) + 1)]
    taken = [0] * len(donors)  # for each donor, one bit a token
    while wanted and offers:
        # Phrases that hang on the same word go first. Among equals, the largest u^(1/weight) wins
        # with a probability in proportion to its weight.
        fit = max(offers, key=lambda fit: bool(fit[1]) + rng.random() ** (1 / _WEIGHTS[fit[0]]))
        d, start, end = offers[fit].pop(int(rng.random() * len(offers[fit])))
        # Only the end has room for one phrase after another.
        free = [p for p in places[fit] if not inserted[p] or fit == (Gap.ENDING, "")]
        bits = (1 << end) - (1 << start)
        if free and end - start <= wanted and not taken[d] & bits:
            inserted[free[int(rng.random() * len(free))]] += donors[d][start:end]
            taken[d] |= bits
            wanted -= end - start
        if not offers[fit] or not free:
            del offers[fit]
    noised = inserted[0]
    for token, phrases in zip(tokens, inserted[1:], strict=True):
        noised += [token, *phrases]
    return noised


def _fits(kind: Gap, keys: Sequence[str], start: int, end: int) -> list[_Fit]:
    """How to file the span or gap from `start` to `end`."""
    if kind is Gap.OPENING:
        return [(kind, "")]
    return [(kind, keys[end if kind is Gap.BEFORE_NOUN else start - 1]), (kind, "")]
