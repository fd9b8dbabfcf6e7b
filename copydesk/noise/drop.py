"""Dropping words, so that a model learns to put them back (paper B, section III-B1)."""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def drop_words(tokens: Sequence[T], rng: Generator, rate: float = 0.1) -> list[T]:
    """Drop each token with probability `rate`, but never all of them.

    a b c d e  ->  a b d e
    """
    draws = rng.random(len(tokens))
    safest = draws.max(initial=0)
    return [t for t, draw in zip(tokens, draws.tolist(), strict=True) if draw >= min(rate, safest)]
