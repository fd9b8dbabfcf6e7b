"""The transformer's batches. As in `batches`, an example is a pure function of its number.

Examples take the styles in turn, so that the smaller corpus weighs as much as the larger.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from numpy.random import Generator, default_rng
from torch import Tensor

from copydesk.data.examples import SAMPLES, Examples
from copydesk.data.order import Split
from copydesk.data.store import Store
from copydesk.kernels.attention import Segments
from copydesk.nn.loss import IGNORED
from copydesk.nn.ragged import Ragged, flatten
from copydesk.nn.subwords import END, FIRST_TOKEN, MASK, START
from copydesk.noise import mask_tokens
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.model import Rewriter
from copydesk.rewriter.pretraining.corpus import PAIRS
from copydesk.rewriter.recipes import TransformerRecipe

HELD_OUT_EXAMPLES = 64  # of each style


class Cloze(NamedTuple):
    """Text, and the tokens to be predicted at some of its rows."""

    text: Ragged
    rows: Tensor  # [P]
    targets: Tensor  # [P] IGNORED for filler
    causal: bool

    @property
    def tokens(self) -> int:
        return max(int((self.targets != IGNORED).sum()), 1)


class Pairs(NamedTuple):
    """Sentences to be turned into others."""

    sources: Sequence[Sequence[int]]
    source_styles: Sequence[int]
    targets: Sequence[Sequence[int]]
    target_styles: Sequence[int]
    budgeted: Sequence[bool]  # whether the countdown tells the target's length

    @property
    def tokens(self) -> int:
        return sum(len(target) + 1 for target in self.targets)

    def rewritten(self, model: Rewriter) -> list[tuple[str, str]]:
        """Each source, and what the model makes of it."""
        outputs = generate_ids(model, self.sources, self.source_styles, self.target_styles)
        decode = model.subwords.decode
        return list(zip(map(decode, self.sources), map(decode, outputs), strict=True))


class _Draw(NamedTuple):
    style: int
    example: Callable[[], list[list[int]]]  # a random line: one sentence, or a pair
    rng: Generator


class StyledBatches(Examples):
    def __init__(self, store: Store, model: Rewriter, recipe: TransformerRecipe):
        self.store, self.model, self.recipe = store, model, recipe
        counts = store.index["groups"]
        self.splits = {group: Split(count) for group, count in counts.items()}
        self.firsts = dict(zip(counts, accumulate(counts.values(), initial=0), strict=False))
        self.streams = recipe.objective in ("mlm", "clm")
        self.size = -(-len(store.tokens) // recipe.stream) if self.streams else sum(counts.values())

    def training(self, step: int, rank: int = 0, processes: int = 1) -> list[Cloze | Pairs]:
        groups, seed = list(self.splits), self.recipe.seed
        return [
            self._batch([self._draw(groups[n % len(groups)], [0, seed, n], False) for n in numbers])
            for numbers in self.recipe.example_numbers(step, rank, processes)
        ]

    def validation(self) -> dict[str, list[Cloze | Pairs]]:
        """Held-out lines of each style, under fixed noise."""
        numbers, size = range(HELD_OUT_EXAMPLES * (1 if self.streams else 8)), self.recipe.batch
        draws = {g: [self._draw(g, [1, 0, n], True) for n in numbers] for g in self.splits}
        return {
            g: [self._batch(d[i : i + size]) for i in numbers[::size]] for g, d in draws.items()
        }

    def samples(self, model: Rewriter) -> list[tuple[str, str]]:
        if self.recipe.objective != "denoise":
            return []
        draws = [self._draw(next(iter(self.splits)), [1, 0, n], True) for n in range(SAMPLES)]
        return self._denoising(draws).rewritten(model)

    def _draw(self, group: str, seed: list[int], held_out: bool) -> _Draw:
        split, rng, sides = self.splits[group], default_rng(seed), 1 + (group == PAIRS)
        picks = (0, split.held_out) if held_out else (split.held_out, split.n)

        def example() -> list[list[int]]:
            first = self.firsts[group] + sides * split[int(rng.integers(*picks))]
            return [self.store[first + side] for side in range(sides)]

        return _Draw(0 if group == PAIRS else self.model.style(group), example, rng)

    def _batch(self, draws: Sequence[_Draw]) -> Cloze | Pairs:
        return self._denoising(draws) if self.recipe.objective == "denoise" else self._cloze(draws)

    def _masked(self, tokens: list[int], rng: Generator) -> tuple[list[int], list[int]]:
        vocabulary = range(FIRST_TOKEN, len(self.model.subwords))
        return mask_tokens(tokens, rng, MASK, vocabulary, self.recipe.mask_rate)

    def _parts(self, draw: _Draw) -> list[tuple[int, list[int]]]:
        """The style and tokens of each part of an example. Positions start anew in each."""
        if not self.streams:  # The translation LM: a pair side by side.
            return [(style, [START, *side, END]) for style, side in enumerate(draw.example())]
        stream = [START]
        while len(stream) < self.recipe.stream:
            stream += [*draw.example()[0], END]
        return [(draw.style, stream[: self.recipe.stream])]

    def _cloze(self, draws: Sequence[_Draw]) -> Cloze:
        causal = self.recipe.objective == "clm"
        parts, styles, spans, rows, targets, row = [], [], [], [], [], 0
        for draw in draws:
            first_row = row
            for style, (start, *clean) in self._parts(draw):
                # A causal model predicts each token at the row before it; a masked one, at its own.
                noised, chosen = (
                    (clean, range(len(clean))) if causal else self._masked(clean, draw.rng)
                )
                parts.append([start, *noised])
                styles.append(style)
                rows.append([row + position + (not causal) for position in chosen])
                targets.append([clean[position] for position in chosen])
                row += len(clean) + 1
            spans.append(row - first_row)
        text = Ragged.of(parts, styles)._replace(segments=Segments.of(torch.tensor(spans)))
        return Cloze(text, flatten(rows), flatten(targets, IGNORED), causal)

    def _denoising(self, draws: Sequence[_Draw]) -> Pairs:
        """Half of the examples have no budget, so that the model can write without one."""
        targets, styles = [draw.example()[0] for draw in draws], [draw.style for draw in draws]
        sources = [self._masked(t, draw.rng)[0] for t, draw in zip(targets, draws, strict=True)]
        return Pairs(sources, styles, targets, styles, [draw.rng.random() < 0.5 for draw in draws])
