import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.eval import plain
from copydesk.eval.corpus import Tokens
from copydesk.eval.overlap import lcs_lengths, shared_ngrams

texts = st.lists(st.integers(0, 3), max_size=14)


def tokens_of(*texts):
    ids = np.concatenate(texts).astype(np.int32)
    return Tokens(ids, np.cumsum([0, *map(len, texts)]), int(ids.max(initial=0)) + 1)


def check_lcs(a, b):
    lengths = lcs_lengths(tokens_of(a, b), np.array([0, 1]), np.array([1, 0]))
    assert lengths.tolist() == [plain.lcs_length(a, b)] * 2


@given(texts, texts)
def test_lcs_equals_the_full_table(both_ways, a, b):
    check_lcs(a, b)


@pytest.mark.parametrize("length", [61, 62, 63, 64, 124, 125, 250])
@pytest.mark.parametrize("alphabet", [1, 2, 5, 100])
def test_lcs_carries_between_strips(both_ways, length, alphabet):
    random = np.random.default_rng(length)
    # Unshared ends, or trimming would move the strips' edges.
    a = [alphabet, *random.integers(alphabet, size=length - 2), alphabet]
    check_lcs(a, random.integers(alphabet, size=150).tolist())


@given(texts, st.lists(texts, min_size=1, max_size=3))
def test_ngrams_are_clipped_by_the_most_generous_reference(both_ways, hypothesis, references):
    expected = [plain.matches(hypothesis, references, n) for n in range(1, 5)]
    tokens = tokens_of(hypothesis, *references)
    bounds = np.array([1, 1 + len(references)])
    assert shared_ngrams(tokens, np.array([0]), bounds, 4).tolist() == [expected]
