"""Summing up ratings: means, their standard errors, and how far the raters agree."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np


def mean_and_error(items: Sequence[Sequence[int]]) -> tuple[float, float | None]:
    """The mean rating and its standard error. An output's ratings are alike, so it counts once."""
    means = np.array([np.mean(ratings) for ratings in items])
    error = float(means.std(ddof=1)) / math.sqrt(len(means)) if len(means) > 1 else None
    return float(means.mean()), error


def fleiss_kappa(items: Sequence[Sequence[int]]) -> float | None:
    """Fleiss (1971), over the outputs that were rated twice or more.

    1 is full agreement and 0 is chance. None if there is no such output, or only one score in use.
    """
    counted = [Counter(ratings) for ratings in items if len(ratings) > 1]
    everything = sum(counted, Counter[int]())
    if len(everything) < 2:
        return None
    agreeing = [sum(math.comb(n, 2) for n in c.values()) / math.comb(c.total(), 2) for c in counted]
    chance = sum((n / everything.total()) ** 2 for n in everything.values())
    return (sum(agreeing) / len(counted) - chance) / (1 - chance)
