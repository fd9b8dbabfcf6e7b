"""How far a score can be trusted, and whether one system really beats another.

Every function takes one row of numbers for each sentence. ROUGE is the mean of its rows; BLEU is a
function of the mean of its counts. So a resample costs one weighted mean and no text is read twice.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from copydesk.errors import InputError

# From means of rows [samples, ...] to scores [samples, ...].
Score = Callable[[np.ndarray], np.ndarray]

_PERCENTILES = (2.5, 97.5)
_DRAWS_AT_ONCE = 1 << 18


class Comparison(NamedTuple):
    """The first system's score less the second's, its 95% interval, and the two-sided p-value."""

    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray


class TTest(NamedTuple):
    """Student's t, and its two-sided p-value."""

    statistic: float
    p_value: float


def bootstrap_interval(
    values: ArrayLike, seed: int = 0, samples: int = 1000, *, score: Score = np.asarray
) -> tuple[np.ndarray, np.ndarray]:
    """The 95% percentile interval of the mean of `values` [N, ...], or of `score` of that mean."""
    low, high = np.percentile(score(_resample(_rows(values), seed, samples)), _PERCENTILES, axis=0)
    return low, high


def paired_bootstrap(
    first: ArrayLike,
    second: ArrayLike,
    seed: int = 0,
    samples: int = 1000,
    *,
    score: Score = np.asarray,
) -> Comparison:
    """Compare two systems' rows [N, ...] on the same resamples of the sentences (Koehn, 2004).

    Moved to centre on zero, the resampled differences show what chance gives between equal systems.
    The p-value is the share of them that lie at least as far out as the observed difference.
    """
    a, b = _paired_rows(first, second)
    observed = (score(a.mean(axis=0)[None]) - score(b.mean(axis=0)[None]))[0]
    # The same seed draws the same sentences for both.
    resampled = score(_resample(a, seed, samples)) - score(_resample(b, seed, samples))
    extreme = (np.abs(resampled - observed) >= np.abs(observed)).sum(axis=0)
    # One sentence resamples only to itself, which is no evidence at all.
    p_value = (extreme + 1) / (samples + 1) if len(a) > 1 else np.ones_like(observed)
    low, high = np.percentile(resampled, _PERCENTILES, axis=0)
    return Comparison(observed, low, high, p_value)


def paired_t_test(first: ArrayLike, second: ArrayLike) -> TTest:
    """Student's two-sided test of whether two systems' sentence scores [N] differ in the mean."""
    a, b = _paired_rows(first, second)
    if a.ndim != 1 or len(a) < 2:
        raise InputError("a t-test needs one score for each of two or more sentences")
    mean = float(np.mean(a - b))
    error = float(np.std(a - b, ddof=1)) / math.sqrt(len(a))
    if mean == 0:
        return TTest(0.0, 1.0)
    if error == 0:
        return TTest(math.copysign(math.inf, mean), 0.0)
    return TTest(mean / error, _student_tails(mean / error, len(a) - 1))


def _rows(values: ArrayLike) -> np.ndarray:
    rows = np.asarray(values, np.float64)
    if rows.ndim == 0 or len(rows) == 0:
        raise InputError("expected one row for each sentence, and at least one sentence")
    if not np.isfinite(rows).all():
        raise InputError("scores must be finite")
    return rows


def _paired_rows(first: ArrayLike, second: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    a, b = _rows(first), _rows(second)
    if a.shape != b.shape:
        raise InputError(f"scores of shapes {a.shape} and {b.shape} do not pair up")
    return a, b


def _resample(rows: np.ndarray, seed: int, samples: int) -> np.ndarray:
    """[samples, ...]: means of N rows drawn with replacement, a few samples at a time."""
    if samples < 1:
        raise InputError(f"samples must be at least 1, not {samples}")
    random = np.random.default_rng(seed)
    size = len(rows)
    columns = rows.reshape(size, -1)
    step = max(1, _DRAWS_AT_ONCE // size)
    sums = []
    for done in range(0, samples, step):
        draws = random.integers(size, size=(min(step, samples - done), size))
        times_drawn = np.array([np.bincount(draw, minlength=size) for draw in draws], np.float64)
        sums.append(times_drawn @ columns)
    return np.concatenate(sums).reshape(samples, *rows.shape[1:]) / size


def _student_tails(t: float, freedom: int) -> float:
    """P(|T| >= |t|), which is a regularised incomplete beta function."""
    total = freedom + t * t
    x, rest, a, b = freedom / total, t * t / total, freedom / 2, 0.5
    # The series is slow for x near 1. I_x(a, b) = 1 - I_(1-x)(b, a) avoids that, but would round
    # the tiny tails of a large t away.
    if x < 0.5 or abs(t) > 4:
        return _incomplete_beta(x, a, b)
    return 1 - _incomplete_beta(rest, b, a)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """I_x(a, b) by its hypergeometric series, whose terms are all positive, so none cancel."""
    if x == 0:
        return 0.0
    series = term = 1.0
    n = 0
    while term > 1e-17 * series:
        term *= x * (a + b + n) / (a + 1 + n)
        series += term
        n += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return series / a * math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)
