"""The guard on outlines that are wrong on purpose."""

import numpy as np
import pytest

from copydesk.pruner.guard import guarded
from copydesk.pruner.knapsack import best_pruning
from copydesk.pruner.outline import Outline
from copydesk.text.tokens import tokenize


@pytest.mark.parametrize(
    ("line", "parents", "expected"),
    [
        ("Work is nearly over for now", [1, 1, 5, 1, 1, 4], "Work is nearly over"),
        ("Work is not over for now", [1, 1, 5, 1, 1, 4], "Work is not over"),
    ],
)
def test_a_qualifier_on_the_wrong_parent_stays_with_its_neighbour(line, parents, expected):
    tokens, zeros = tokenize(line), np.zeros(6)
    worth = np.array([1.0, 1, 0, 1, 0, 0])
    misread = Outline(np.array(parents), zeros, zeros, worth, zeros.astype(int))

    def pruned(outline):
        return " ".join(tokens[i].text for i in best_pruning(outline, [True] * 6, 4))

    assert pruned(misread) == "Work is over"
    assert pruned(guarded(misread, tokens)) == expected
