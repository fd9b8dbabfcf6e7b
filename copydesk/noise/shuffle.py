"""Shuffling (section 3.2)."""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def shuffle_unigrams(tokens: Sequence[T], rng: Generator) -> list[T]:
    """Every order is equally likely.

    a b c d e  ->  d a e c b
    """
    return [tokens[i] for i in rng.permutation(len(tokens)).tolist()]


def shuffle_bigrams(tokens: Sequence[T], rng: Generator) -> list[T]:
    """Cut into adjacent pairs and shuffle those. A coin decides if the first token stands alone.

    a b c d e  ->  (d e) (a) (b c)
    """
    starts = range(-int(rng.random() < 0.5), len(tokens), 2)
    pairs = [tokens[max(start, 0) : start + 2] for start in starts]
    return [token for pair in shuffle_unigrams(pairs, rng) for token in pair]


def shuffle_locally(tokens: Sequence[T], rng: Generator, reach: float = 3) -> list[T]:
    """XLM's shuffle: sort by position + U(0, reach), so that no token moves `reach` places.

    a b c d e  ->  b a c e d
    """
    places = rng.random(len(tokens)) * reach + range(len(tokens))
    return [tokens[i] for i in places.argsort(kind="stable").tolist()]
