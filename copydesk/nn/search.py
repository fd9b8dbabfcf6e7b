"""Greedy and beam search, batched, for any decoder.

A decoder scores columns, and column 0 ends the output. It must at some point leave no other
column open. Its rows are hypotheses: the same number for each input, side by side.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from copydesk.nn.projection import fixed_weights
from copydesk.nn.taps import is_tapped, tell


class Hypotheses(Protocol):
    """A decoder's unfinished outputs, as a search needs them."""

    def scores(self, normalised: bool) -> Tensor:
        """Each row's next choices [R, C]: log-probabilities, or anything in the same order."""

    def advance(self, parents: Tensor | None, columns: Tensor) -> None:
        """New row i is row `parents[i]` (or i) followed by `columns[i]`."""


class Found(NamedTuple):
    """A finished output."""

    score: float  # its log-probability
    columns: list[int]


@contextmanager
def inferring(device: torch.device) -> Iterator[None]:
    """The context of a search: no gradients, and inference mode unless CUDA or a hook bars it."""
    is_plain = device.type != "cuda" and not is_tapped()
    weights = nullcontext() if is_tapped() else fixed_weights()  # A hook might edit one.
    with torch.inference_mode(is_plain), torch.no_grad(), weights:
        yield


class _Told:
    """The same hypotheses, with each step told to whoever is tracing."""

    def __init__(self, hypotheses: Hypotheses):
        self.hypotheses = hypotheses
        tell("search", hypotheses)

    def scores(self, normalised: bool) -> Tensor:
        tell("scored", scores := self.hypotheses.scores(normalised))
        return scores

    def advance(self, parents: Tensor | None, columns: Tensor) -> None:
        tell("advance", (parents, columns))
        self.hypotheses.advance(parents, columns)


class _Summed:
    """The same hypotheses, with the log-probability of each input's greedy output."""

    def __init__(self, hypotheses: Hypotheses):
        self.hypotheses, self.inputs = hypotheses, torch.empty(0, dtype=torch.long)

    def scores(self, normalised: bool) -> Tensor:
        scores = self.hypotheses.scores(normalised=True)
        if not len(self.inputs):
            self.inputs, self.totals = torch.arange(len(scores)), torch.zeros(len(scores))
        self.totals[self.inputs] += scores.amax(dim=1).cpu()
        return scores

    def advance(self, parents: Tensor | None, columns: Tensor) -> None:
        self.inputs = self.inputs if parents is None else self.inputs[parents.cpu()]
        self.hypotheses.advance(parents, columns)


def search(hypotheses: Hypotheses, beam: int, drop_finished: bool = True) -> list[list[int]]:
    """The best output for each input. Greedy if `beam` is 1."""
    if beam == 1:
        best = greedy_search(_Told(hypotheses), drop_finished)
    else:
        found = beam_search(_Told(hypotheses), beam, 1, drop_finished)
        best = [ranked[0].columns if ranked else [] for ranked in found]
    tell("chosen", best[0])
    return best


def ranking(hypotheses: Hypotheses, beam: int, count: int) -> list[list[Found]]:
    """Up to `count` outputs for each input, the most probable first."""
    if beam == 1:
        outputs = greedy_search(summed := _Summed(_Told(hypotheses)))
        found = [[Found(*one)] for one in zip(summed.totals.tolist(), outputs, strict=True)]
    else:
        found = beam_search(_Told(hypotheses), beam, count)
    tell("chosen", found[0][0].columns if found[0] else [])
    return found


def greedy_search(hypotheses: Hypotheses, drop_finished: bool = True) -> list[list[int]]:
    """The columns chosen for each input, without the end.

    Keeping finished rows wastes work but keeps shapes fixed, which CUDA graphs need.
    """
    columns = _best(hypotheses.scores(normalised=False))
    outputs: list[list[int]] = [[] for _ in range(len(columns))]
    growing: list[list[int] | None] = list(outputs)
    while True:
        for row, column in enumerate(columns.tolist()):
            if column == 0:
                growing[row] = None
            elif (output := growing[row]) is not None:
                output.append(column)
        rows = [row for row, output in enumerate(growing) if output is not None]
        if not rows:
            return outputs
        parents = None
        if drop_finished and len(rows) < len(growing):
            parents = torch.tensor(rows, device=columns.device)
            columns, growing = columns[parents], [growing[row] for row in rows]
        hypotheses.advance(parents, columns)
        columns = _best(hypotheses.scores(normalised=False))


def _best(scores: Tensor) -> Tensor:
    # On a CPU numpy's argmax is vectorised and torch's is not, which shows on a whole vocabulary.
    return torch.from_numpy(scores.numpy().argmax(axis=1)) if scores.is_cpu else scores.argmax(1)


def beam_search(
    hypotheses: Hypotheses, beam: int, count: int, drop_finished: bool = True
) -> list[list[Found]]:
    """Scores are plain sums, with no length penalty.

    A sum only falls, so an input is done when `count` ended hypotheses beat all that go on.
    """
    scores = hypotheses.scores(normalised=True)
    B, C = scores.shape
    outputs: list[list[Found]] = [[] for _ in range(B)]
    inputs = torch.arange(B, device=scores.device)  # [B] those still in the batch
    best = scores.new_full((B, count), -torch.inf)
    totals = scores.new_zeros(B, 1)  # [B, K]
    history = inputs.new_empty(B, 0)  # [B * K, steps]
    while True:
        B, K = totals.shape
        totals = scores.view(B, K, C) + totals[..., None]
        first_row = torch.arange(0, B * K, K, device=scores.device)
        ended = totals[..., 0]
        best, bar = torch.cat([best, ended], dim=1).topk(count).values, best[:, -1:]
        better, which = ((ended > bar) & (ended >= best[:, -1:])).nonzero().unbind(1)
        found = inputs[better], ended[better, which], history[first_row[better] + which]
        for i, total, output in zip(*(x.tolist() for x in found), strict=True):
            outputs[i].append(Found(total, output))

        totals[..., 0] = -torch.inf
        totals, picks = totals.flatten(1).topk(min(beam, K * C))
        going = (totals[:, 0] > best[:, -1]).nonzero()[:, 0]
        if len(going) == 0:
            return [sorted(each, key=lambda one: -one.score)[:count] for each in outputs]
        if drop_finished and len(going) < B:
            inputs, best, totals, picks, first_row = (
                x[going] for x in (inputs, best, totals, picks, first_row)
            )
        parents, columns = (first_row[:, None] + picks // C).flatten(), (picks % C).flatten()
        history = torch.cat([history[parents], columns[:, None]], dim=1)
        hypotheses.advance(parents, columns)
        scores = hypotheses.scores(normalised=True)
