"""Additive sampling (paper A, section 3.2): lengthen a sentence with words from others."""

import math
from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

from copydesk.noise.shuffle import shuffle_unigrams

T = TypeVar("T")


def draw_amount(length: int, rate: tuple[float, float], rng: Generator) -> int:
    """A whole number between the two shares of `length`; if none fits, their middle, rounded."""
    low, high = rate[0] * length, rate[1] * length
    least, most = math.ceil(low - 1e-9), math.floor(high + 1e-9)  # 0.6 * 5 is 3, not 2.999...
    if least > most:
        return math.floor((low + high) / 2 + 0.5 + 1e-9)
    return least + int(rng.random() * (most - least + 1))


def add_words(
    tokens: Sequence[T],
    donors: Sequence[Sequence[T]],
    rng: Generator,
    rate: tuple[float, float] = (0.4, 0.6),
) -> list[T]:
    """Append 40-60% more tokens, drawn from the donors without replacement.

    The donors give equal shares, as far as their lengths allow.

    a b c d + (e f g), (h i j)  ->  a b c d g h
    """
    if not tokens:
        return []
    noised, wanted = list(tokens), draw_amount(len(tokens), rate, rng)
    # Shortest first: what a short donor cannot give passes to the longer ones.
    for n, donor in enumerate(sorted(donors, key=len)):
        share = min(wanted // (len(donors) - n), len(donor))
        noised += shuffle_unigrams(donor, rng)[:share]
        wanted -= share
    return noised
