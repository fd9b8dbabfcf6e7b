import math
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from copydesk.errors import InputError
from copydesk.eval import bootstrap_interval, paired_bootstrap, paired_t_test


def noise(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


def test_the_interval_agrees_with_normal_theory():
    values = 40 + noise(2000, 2, 3) * [1, 5, 20]
    low, high = bootstrap_interval(values, samples=2000)
    error = stats.sem(values)
    assert (values.mean(axis=0) - low) / error == pytest.approx(np.full((2, 3), 1.96), abs=0.2)
    assert (high - values.mean(axis=0)) / error == pytest.approx(np.full((2, 3), 1.96), abs=0.2)


def test_the_seed_alone_decides_the_interval():
    values = noise(50)
    assert bootstrap_interval(values, seed=3) == bootstrap_interval(values, seed=3)
    assert bootstrap_interval(values, seed=3) != bootstrap_interval(values, seed=4)


def test_memory_does_not_follow_sentences_times_samples():
    values = noise(20_000)
    tracemalloc.start()
    try:
        bootstrap_interval(values, samples=1000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1000 * values.nbytes / 10


def test_the_score_is_taken_after_the_mean():
    # Every row has the ratio 3, so every resample has, however much the rows vary.
    counts = np.arange(1, 30)[:, None] * [3, 1]
    interval = bootstrap_interval(counts, score=lambda means: means[:, 0] / means[:, 1])
    assert interval == pytest.approx((3, 3))


@pytest.mark.parametrize("lead", [0.0, 0.1, -0.1, 0.5])
def test_the_paired_bootstrap_agrees_with_the_t_test_on_normal_scores(lead):
    second = 100 * noise(400)  # Sentences differ far more than systems, so pairing is what tells.
    first = second + lead + noise(400, seed=2)
    ours, expected = paired_bootstrap(first, second, samples=4000), stats.ttest_rel(first, second)
    assert ours.difference == pytest.approx(np.mean(first - second))
    assert ours.p_value == pytest.approx(expected.pvalue, abs=0.025)
    assert (ours.low, ours.high) == pytest.approx(tuple(expected.confidence_interval()), abs=0.01)


def test_a_system_does_not_beat_itself():
    values = noise(30)
    assert paired_bootstrap(values, values) == (0, 0, 0, 1)
    assert paired_t_test(values, values) == (0, 1)


def test_one_sentence_is_no_evidence():
    assert paired_bootstrap([9], [1]).p_value == 1


@pytest.mark.parametrize("size", [2, 3, 10, 200, 20_000])
@pytest.mark.parametrize("t", [1e-6, 0.5, -2, 3.9, 4.1, 30])
def test_the_t_test_equals_scipys(size, t):
    second, differences = noise(size), stats.zscore(noise(size, seed=2), ddof=1)
    first = second + differences + t / math.sqrt(size)
    expected = stats.ttest_rel(first, second)
    assert paired_t_test(first, second) == pytest.approx(tuple(expected), rel=1e-5, abs=0)


def test_a_constant_lead_is_certain():
    assert paired_t_test([1, 2, 3], [2, 3, 4]) == (-math.inf, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bootstrap_interval([]), "at least one sentence"),
        (lambda: bootstrap_interval([1, math.nan]), "finite"),
        (lambda: bootstrap_interval([1, 2], samples=0), "samples"),
        (lambda: paired_bootstrap([1, 2], [1]), "do not pair up"),
        (lambda: paired_t_test([1], [2]), "two or more"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
