import itertools

import pytest
import torch

from copydesk.nn.search import greedy_search, search

STEPS, C = 4, 3


class Table:
    """A decoder whose scores are fixed random numbers, by input and by all that was written."""

    def __init__(self, inputs):
        self.rows = [(i, ()) for i in inputs]

    @staticmethod
    def log_p(i, written):
        generator = torch.Generator().manual_seed(hash((i, written)) % 2**31)
        log_p = (2 * torch.randn(C, generator=generator) - torch.eye(C)[0] * 2).log_softmax(dim=0)
        if len(written) >= STEPS:
            log_p[1:] = -torch.inf
        return log_p

    def scores(self, normalised):
        return torch.stack([self.log_p(*row) for row in self.rows])

    def advance(self, parents, columns):
        rows = self.rows if parents is None else [self.rows[p] for p in parents]
        self.rows = [(i, (*w, c)) for (i, w), c in zip(rows, columns.tolist(), strict=True)]


def total(i, output):
    return sum(Table.log_p(i, output[:n])[c] for n, c in enumerate((*output, 0)))


@pytest.mark.parametrize("drop_finished", [True, False])
def test_a_wide_beam_finds_the_best_of_all_outputs(drop_finished):
    every = [o for n in range(STEPS + 1) for o in itertools.product(range(1, C), repeat=n)]
    best = [list(max(every, key=lambda output: total(i, output))) for i in range(20)]
    assert search(Table(range(20)), 16, drop_finished) == best
    assert best != greedy_search(Table(range(20)))


@pytest.mark.parametrize("drop_finished", [True, False])
def test_greedy_takes_the_best_column_at_each_step(drop_finished):
    outputs = greedy_search(Table(range(20)), drop_finished)
    assert len(set(map(len, outputs))) > 1
    for i, output in enumerate(outputs):
        for n, column in enumerate([*output, 0]):
            assert Table.log_p(i, tuple(output[:n])).argmax() == column


def test_a_narrow_beam_gives_each_input_what_it_would_get_alone():
    assert search(Table(range(20)), 2) == [search(Table([i]), 2)[0] for i in range(20)]
