"""Paper B's two ways to mask: for pretraining (section III-A) and for denoising (III-B1)."""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def mask_tokens(
    tokens: Sequence[T], rng: Generator, mask: T, vocabulary: Sequence[T], rate: float = 0.15
) -> tuple[list[T], list[int]]:
    """The noised tokens, and the positions chosen for the model to predict.

    Each token is chosen with probability `rate`. Of those chosen, 80% become `mask`, 10% become a
    token drawn from `vocabulary`, and 10% stay as they are.

    a b c d e f  ->  a [MASK] c d q f, [1, 4]
    """
    noised, chosen = list(tokens), (rng.random(len(tokens)) < rate).nonzero()[0].tolist()
    for position, (fate, pick) in zip(chosen, rng.random((len(chosen), 2)).tolist(), strict=True):
        if fate < 0.9:
            noised[position] = mask if fate < 0.8 else vocabulary[int(pick * len(vocabulary))]
    return noised, chosen


def blank_tokens(tokens: Sequence[T], rng: Generator, mask: T, rate: float = 0.1) -> list[T]:
    """Denoising's mask: each token becomes `mask` with probability `rate`.

    a b c d e  ->  a b [MASK] d e
    """
    blanked = (rng.random(len(tokens)) < rate).tolist()
    return [mask if blank else token for token, blank in zip(tokens, blanked, strict=True)]
