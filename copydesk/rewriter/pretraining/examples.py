"""The batches of the language models (section III-A).

Examples take the styles in turn, so that the smaller corpus weighs as much as the larger.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from numpy.random import Generator, default_rng

from copydesk.data.examples import Examples
from copydesk.data.order import SAMPLES, Split
from copydesk.data.store import Store
from copydesk.kernels.attention import Segments
from copydesk.nn.loss import IGNORED
from copydesk.nn.ragged import Ragged, flatten
from copydesk.nn.subwords import END, FIRST_TOKEN, MASK, START
from copydesk.noise import mask_tokens
from copydesk.rewriter.batches import Cloze, Pairs
from copydesk.rewriter.model import Rewriter
from copydesk.rewriter.pretraining.corpus import PAIRS
from copydesk.rewriter.recipes import PretrainingRecipe

HELD_OUT_STREAMS, HELD_OUT_LINES = 64, 512  # of each style


class _Draw(NamedTuple):
    style: int
    example: Callable[[], list[list[int]]]  # a random line: one sentence, or a pair
    rng: Generator


class PretrainingExamples(Examples[Cloze | Pairs]):
    """Streams of text, pairs side by side, or masked lines, as the objective needs."""

    recipe: PretrainingRecipe

    def __init__(self, store: Store, model: Rewriter, recipe: PretrainingRecipe):
        self.store, self.model, self.recipe = store, model, recipe
        counts = store.index["groups"]
        self.splits = {group: Split(count) for group, count in counts.items()}
        self.firsts = dict(zip(counts, accumulate(counts.values(), initial=0), strict=False))
        self.streams = recipe.objective in ("mlm", "clm")
        self.size = -(-len(store.tokens) // recipe.stream) if self.streams else sum(counts.values())

    def training_batch(self, numbers: range, step: int) -> Cloze | Pairs:
        """The examples with these numbers, drawn from each group of the corpus in turn."""
        groups, seed = list(self.splits), self.recipe.seed
        draws = [self._draw(groups[n % len(groups)], [0, seed, n], False) for n in numbers]
        return self._batch(draws)

    def validation(self) -> dict[str, list[Cloze | Pairs]]:
        """Held-out lines of each style, under fixed noise."""
        numbers = range(HELD_OUT_STREAMS if self.streams else HELD_OUT_LINES)
        draws = {g: [self._draw(g, [1, 0, n], True) for n in numbers] for g in self.splits}
        return {g: list(map(self._batch, self.in_batches(each))) for g, each in draws.items()}

    def samples(self, model: Rewriter) -> list[tuple[str, str]]:
        """A few noised held-out lines, each as the model restores it. Only a denoiser has any."""
        if self.recipe.objective != "denoise":
            return []
        draws = [self._draw(next(iter(self.splits)), [1, 0, n], True) for n in range(SAMPLES)]
        return self._denoising(draws).rewritten(model)

    def _draw(self, group: str, seed: list[int], held_out: bool) -> _Draw:
        split, rng, sides = self.splits[group], default_rng(seed), 2 if group == PAIRS else 1

        def example() -> list[list[int]]:
            first = self.firsts[group] + sides * split.draw(rng, held_out)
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
                if causal:
                    noised, chosen, first = clean, list(range(len(clean))), row
                else:
                    (noised, chosen), first = self._masked(clean, draw.rng), row + 1
                parts.append([start, *noised])
                styles.append(style)
                rows.append([first + position for position in chosen])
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
