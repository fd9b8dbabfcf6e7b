from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.pruner import knapsack
from copydesk.pruner.guard import guarded
from copydesk.pruner.outline import Outline
from copydesk.pruner.outlining import as_tree
from copydesk.text.tokens import tokenize


def random_outline(n, seed):
    rng = np.random.default_rng(seed)
    return Outline(as_tree(rng.random((n, n))), *rng.random((3, n)) ** 0.3, np.zeros(n, int))


def score(outline, sizes, budget, kept):
    """The objective, written out; None for what is no pruning."""
    parent, size = outline.parent, sum(sizes[i] for i in kept)
    tops = [i for i in kept if parent[i] == i or parent[i] not in kept]
    if len(tops) != 1 or not 0 < size <= budget:
        return None
    cuts = [i for i in range(len(sizes)) if i not in kept and parent[i] in kept]
    total = sum(outline.worth[i] - knapsack.TOKEN for i in kept)
    total += knapsack.NAT * sum(outline.tied[i] * np.log(1 - outline.tied[i]) for i in cuts)
    if parent[tops[0]] != tops[0]:
        total += knapsack.NAT * np.log(outline.standalone[tops[0]]) - knapsack.FRAGMENT
    return total - knapsack.prices(budget, sum(sizes))[size]


@pytest.mark.parametrize("allowance", [np.inf, 0], ids=["interpreted", "compiled"])
@given(
    sizes=st.lists(st.booleans(), max_size=7), budget=st.integers(1, 8), seed=st.integers(0, 999)
)
def test_no_other_pruning_is_better(allowance, sizes, budget, seed):
    sizes = [True, *sizes]
    outline, budget = random_outline(len(sizes), seed), min(budget, sum(sizes))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(knapsack._solve, "allowance", allowance)
        kept = knapsack.best_pruning(outline, sizes, budget)
    subsets = (np.flatnonzero(bits).tolist() for bits in product([0, 1], repeat=len(sizes)))
    scores = [score(outline, sizes, budget, subset) for subset in subsets]
    best = max(one for one in scores if one is not None)
    assert score(outline, sizes, budget, kept) == pytest.approx(best)


@given(st.integers(1, 30), st.integers(0, 999))
def test_any_scores_give_one_tree(n, seed):
    parent = ancestors = random_outline(n, seed).parent
    for _ in range(n):
        ancestors = parent[ancestors]
    assert len(set(ancestors)) == 1


@pytest.mark.parametrize(
    ("sentence", "parent", "qualifier"),
    [("he allegedly stole cash", [2, 2, 2, 2], 1), ("we go if they go", [1, 1, 4, 4, 1], 2)],
)
def test_the_guard_overrules_a_model_that_would_drop_a_qualifier(sentence, parent, qualifier):
    tokens = tokenize(sentence)
    n = len(tokens)
    worth = 1.0 * (np.arange(n) != qualifier)
    outline = Outline(np.array(parent), np.zeros(n), np.zeros(n), worth, np.zeros(n, int))
    assert qualifier not in knapsack.best_pruning(outline, [True] * n, n - 1)
    assert qualifier in knapsack.best_pruning(guarded(outline, tokens), [True] * n, n - 1)


def test_the_guard_keeps_a_negation_with_its_auxiliary_in_a_misread_sentence():
    parent, worth = np.array([1, 1, 3, 1, 1]), np.array([1, 1, 0, 0, 1.0])
    outline = Outline(parent, np.zeros(5), np.zeros(5), worth, np.zeros(5, int))
    outline = guarded(outline, tokenize("it is not faring well"))
    assert 2 in knapsack.best_pruning(outline, [True] * 5, 3)


@given(
    st.lists(st.sampled_from("is not have been if no 5 to Lee of".split()), min_size=1),
    st.integers(0, 999),
)
def test_the_guard_leaves_a_tree(words, seed):
    outline = guarded(random_outline(len(words), seed), tokenize(" ".join(words)))
    ancestors = outline.parent
    for _ in words:
        ancestors = outline.parent[ancestors]
    assert len(set(ancestors)) == 1
