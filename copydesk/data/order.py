"""The order of a run's examples, and their random numbers: each from the example's number alone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from numpy.random import Generator, default_rng

SAMPLES = 32  # held-out texts that the model rewrites at each validation
# 2^128 over the golden ratio: its multiples lie as far apart as any can.
_LEAP = 0x9E3779B97F4A7C15F39CC0605CEDC835


def generators(seed: Sequence[int], numbers: Iterable[int]) -> Iterator[Generator]:
    """A generator for each number. It is one object, set anew, since making one is slow."""
    rng = default_rng(seed)
    bits = rng.bit_generator
    state = bits.state
    first = state["state"]["state"]
    for number in numbers:
        state["state"]["state"] = (first + number * _LEAP) % (1 << 128)
        bits.state = state
        yield rng


class Permutation:
    """i -> (stride * i + shift) mod n: a shuffle of any size in no memory."""

    def __init__(self, n: int, rng: Generator):
        self.n, self.shift = n, int(rng.integers(n))
        # A stride near 0 or n would walk through one file of the corpus at a time.
        self.stride = int(rng.uniform(0.1, 0.9) * n)
        while math.gcd(self.stride, n) != 1:
            self.stride += 1

    def __getitem__(self, i: int) -> int:
        return (self.stride * i + self.shift) % self.n


class Split(Permutation):
    """The examples in one order, whatever the seed. The first `held_out` are never trained on."""

    def __init__(self, n: int, most: int = 1024):
        super().__init__(n, default_rng(0))
        self.held_out = min(max(n // 20, 1), most)
        self.trained = n - self.held_out

    def picks(self, seed: Sequence[int], numbers: Iterable[int]) -> Iterator[int]:
        """Where in this order each numbered example is. An epoch has each that is trained on."""
        size = self.trained
        return (self.held_out + _epoch(size, *seed, n // size)[n % size] for n in numbers)

    def draw(self, rng: Generator, held_out: bool) -> int:
        """A random example: one of those that are held out, or one of the others."""
        first, end = (0, self.held_out) if held_out else (self.held_out, self.n)
        return self[int(rng.integers(first, end))]

    def samples(self) -> list[int]:
        """The held-out examples whose outputs a run logs."""
        return [self[pick] for pick in range(min(self.held_out, SAMPLES))]


@lru_cache(maxsize=4)
def _epoch(size: int, *seed: int) -> Permutation:
    return Permutation(size, default_rng(seed))
