"""Shuffling (paper A, section 3.2; paper B, section III-B1)."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def shuffle_unigrams(tokens: Sequence[T], rng: Generator) -> list[T]:
    """Shuffle single tokens, so that every order is equally likely.

    a b c d e  ->  d a e c b
    """
    shuffled = list(tokens)
    rng.shuffle(shuffled)
    return shuffled


def shuffle_bigrams(tokens: Sequence[T], rng: Generator) -> list[T]:
    """Cut into adjacent pairs and shuffle those. A coin decides if the first token stands alone.

    a b c d e  ->  (d e) (a) (b c)
    """
    alone = int(rng.random() < 0.5)
    groups: list[Sequence[T]] = [tokens[:1]] if alone else []
    groups += zip(tokens[alone::2], tokens[alone + 1 :: 2], strict=False)
    if (len(tokens) - alone) % 2:
        groups.append(tokens[-1:])
    return list(chain.from_iterable(shuffle_unigrams(groups, rng)))


def shuffle_locally(tokens: Sequence[T], rng: Generator, reach: float = 3) -> list[T]:
    """XLM's shuffle: sort by position + U(0, reach), so that no token moves `reach` places.

    a b c d e  ->  b a c e d
    """
    places = rng.random(len(tokens)) * reach + range(len(tokens))
    return [tokens[i] for i in places.argsort(kind="stable").tolist()]
