"""From what the taps show, step by step and for every hypothesis, to one tensor a name.

A pass is the model's work on one sentence. Of a beam, only the path that won is kept.

Shapes: S source tokens, T steps (the last writes the end), L layers, H heads.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from copydesk.nn.taps import Hook, shown
from copydesk.text.vocabulary import FIRST_SLOT

TOP = 5
END_MARK = "⏎"


@dataclass(frozen=True)
class Pass:
    """The model's work on one sentence: what it read, computed and wrote."""

    source: list[str]  # [S]
    activations: dict[str, Tensor]
    written: list[str] = field(default_factory=list)  # [T]
    # [T, up to TOP] what else each step could have written, and its probability
    candidates: list[list[tuple[str, float]]] = field(default_factory=list)


@dataclass
class _Step:
    paths: list[tuple[int, ...]]  # the columns that each row has chosen so far
    values: dict[str, Tensor]


class Recorder:
    """A listener to the taps, which gathers what they show into `passes`."""

    def __init__(self, hook: Hook | None):
        self.hook = hook
        self.passes: list[Pass] = []
        self.values: dict[str, Tensor] = {}
        self.encoded: dict[str, Tensor] = {}
        self.steps: list[_Step] = []
        self.drafts: Any = None

    def on_value(self, name: str, value: Tensor) -> Tensor:
        """Keep a copy of an activation, after the user's hook has had its chance to replace it."""
        value = shown(self.hook, name, value) if self.hook else value
        kind = torch.float32 if value.is_floating_point() else value.dtype
        if value.numel():  # A decoder without attention shows a map with no rows.
            self.values[name] = value.detach().to("cpu", kind, copy=True)
        return value

    def on_event(self, event: str, detail: Any) -> None:
        """Follow the search, so that each activation is filed under its step and hypothesis."""
        if event == "read":  # A model with no decoder is done.
            self.passes.append(Pass(detail, _of_source(self._take(), len(detail))))
        elif event == "search":
            self.drafts, self.steps = detail, [_Step([()], {})]
            self.encoded = self._take() or self.encoded  # One encoding may serve several searches.
        elif event == "scored":
            self.steps[-1].values = self._take() | {"allowed": detail.to("cpu", copy=True)}
        elif event == "advance":
            (parents, columns), before = detail, self.steps[-1].paths
            kept = before if parents is None else [before[row] for row in parents.tolist()]
            paths = [(*path, column) for path, column in zip(kept, columns.tolist(), strict=True)]
            self.steps.append(_Step(paths, {}))
        elif event == "chosen":
            self.passes.append(self._along(detail))
        elif event == "judged":  # The critic has read the cuts that the last search proposed.
            self.passes[-1].activations.update(self._take())

    def _take(self) -> dict[str, Tensor]:
        values, self.values = self.values, {}
        return values

    def _along(self, columns: Sequence[int]) -> Pass:
        source, steps = self.drafts.source_labels(), self.steps[: len(columns) + 1]
        rows = [step.paths.index(tuple(columns[:t])) for t, step in enumerate(steps)]
        found = _of_source(self.encoded, len(source))
        for name in steps[0].values:
            each = [_row(name, s.values[name], row) for s, row in zip(steps, rows, strict=True)]
            found[name] = _stacked(name, each, len(source))
        if "copy.scores" in found:  # It shares one softmax with the vocabulary.
            total = found["logits"].logsumexp(dim=1, keepdim=True)
            found["copy.probabilities"] = (found["copy.scores"] - total).exp()
        if "source.ids" in found:
            slots = found["source.ids"] - FIRST_SLOT
            found["source.slots"] = slots.where(slots < self.drafts.model.vocabulary.slots, -1)
        allowed = found.pop("allowed").softmax(dim=1)
        chances, best = allowed.topk(min(TOP, allowed.shape[1]))
        found["candidates.probabilities"], found["candidates.columns"] = chances, best

        def label(column: int) -> str:
            return self.drafts.label(column) if column else END_MARK

        candidates = [
            [(label(column), chance) for column, chance in zip(*step, strict=True) if chance > 0]
            for step in zip(best.tolist(), chances.tolist(), strict=True)
        ]
        return Pass(source, found, [*map(label, columns), END_MARK], candidates)


def _of_source(values: dict[str, Tensor], S: int) -> dict[str, Tensor]:
    """Without the batch's dimension and the filler rows."""
    found = {}
    for name, x in values.items():
        if name.startswith("bridge"):
            found[name] = x[:, 0]
        elif name in ("source.ids", "sentence") or name.endswith(("weights", "parent", "facts")):
            found[name] = x[0]
        else:  # The leftward LSTM read the sentence backwards.
            found[name] = x[:S].flip(0) if "leftward" in name else x[:S]
    return found


def _row(name: str, x: Tensor, row: int) -> Tensor:
    if name.endswith("cross.weights"):
        return x[0, :, row]
    if name.endswith("attention.weights"):
        return x[row, :, 0]
    if name == "decoder.gates":
        return x[:, row]
    return (x.flatten(0, -2) if name == "copy.scores" else x)[row]


def _stacked(name: str, steps: Sequence[Tensor], S: int) -> Tensor:
    """[T, ...], except that attention is [H, T, keys] as in the encoder."""
    if name.endswith("weights"):
        keys = steps[-1].shape[1]
        return torch.stack([pad(x, (0, keys - x.shape[1])) for x in steps], dim=1)
    stacked = torch.stack(list(steps))
    return stacked[:, :S] if name in ("decoder.attention", "copy.scores") else stacked
