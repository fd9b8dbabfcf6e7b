"""From noised examples to the compressor's padded arrays, a whole batch at a time."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from copydesk.dae.corpus import Corpus
from copydesk.dae.model import Sources
from copydesk.nn.loss import IGNORED
from copydesk.text.vocabulary import END, START, UNKNOWN, Vocabulary, follow


class Example(NamedTuple):
    """A source and its target. A token is named by its place in the corpus."""

    source: Sequence[int]
    target: Sequence[int]  # in rising order
    given: int = 0  # the target's first tokens are read but not learned
    jitter: int = 0  # the countdown is off by so many words
    slot_order: Sequence[int] | None = None


class Batch(NamedTuple):
    """Examples as padded arrays."""

    sources: Sources
    lengths: np.ndarray  # [B] of the targets, with their END
    inputs: np.ndarray  # [B, T] START, then the target
    targets: np.ndarray  # [B, T] the target, then END
    countdown: np.ndarray  # [B, T] words left, counting the one to be written at that step
    pointed: np.ndarray  # [B, T] where each target token stands in the source, or -1
    previous: np.ndarray  # [B, T] the last position pointed at before that step, or -1

    @property
    def tokens(self) -> int:
        """The number of target tokens, each END included."""
        return int(self.lengths.sum())


class _Side(NamedTuple):
    lengths: np.ndarray  # [B]
    real: np.ndarray  # [B, longest + spare]
    places: np.ndarray  # [N] of the real cells, row after row
    types: np.ndarray  # [N]

    def grid(self, values: np.ndarray, fill: int) -> np.ndarray:
        grid = np.full(self.real.shape, fill)
        grid[self.real] = values
        return grid


class Collator:
    """Turns examples into a `Batch`."""

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, paired: bool):
        self.corpus, self.vocabulary, self.paired = corpus, vocabulary, paired
        # By type:
        self.ids = np.array(vocabulary.encode(corpus.keys, {}))
        self.keys = np.array(corpus.keys, object)
        self.is_word = np.array(corpus.is_word)

    def __call__(self, examples: Sequence[Example]) -> Batch:
        sources, targets, given, jitter, orders = zip(*examples, strict=True)
        source, target = self._side(sources, 0), self._side(targets, 1)
        source_ids, target_ids = self._ids(source, target, orders)
        steps = np.arange(target.real.shape[1])

        pointed = self._pointed(source, target)
        latest = np.maximum.accumulate(np.where(pointed >= 0, steps, 0), axis=1)
        previous = _after(-1, np.take_along_axis(pointed, latest, axis=1))
        left = target.grid(self.is_word[target.types], 0)[:, ::-1].cumsum(axis=1)[:, ::-1]
        inputs, unlearned = _after(START, target_ids), steps < np.c_[list(given)]
        target_ids[unlearned], pointed[unlearned] = IGNORED, -1

        clean = source if self.paired else target
        counted = source.grid(self.is_word[source.types], 0)
        read = Sources(
            source_ids, source.lengths, counted, _rows(self.keys[clean.types], clean.lengths)
        )
        countdown = left + np.c_[list(jitter)]
        return Batch(read, target.lengths + 1, inputs, target_ids, countdown, pointed, previous)

    def _side(self, rows: Sequence[Sequence[int]], spare: int) -> _Side:
        lengths = np.fromiter(map(len, rows), int)
        places = np.fromiter(chain.from_iterable(rows), int, lengths.sum())
        real = np.arange(lengths.max() + spare) < lengths[:, None]
        return _Side(lengths, real, places, self.corpus.tokens[places])

    def _ids(
        self, source: _Side, target: _Side, orders: Sequence[Sequence[int] | None]
    ) -> list[np.ndarray]:
        """Both sides' ids [B, longest], with a numbered slot for each unknown word."""
        grids = [side.grid(self.ids[side.types], END) for side in (source, target)]
        noised, wanted = (
            _rows(
                self.keys[side.types[self.ids[side.types] == UNKNOWN]],
                (grid == UNKNOWN).sum(axis=1),
            )
            for side, grid in zip((source, target), grids, strict=True)
        )
        numbered = list(
            map(self.vocabulary.number, noised if self.paired else wanted, noised, orders)
        )
        for grid, unknown in zip(grids, (noised, wanted), strict=True):
            rows = zip(numbered, unknown, strict=True)
            grid[grid == UNKNOWN] = [
                slots.get(key, UNKNOWN) for slots, keys in rows for key in keys
            ]
        return grids

    def _pointed(self, source: _Side, target: _Side) -> np.ndarray:
        if self.paired:  # The two sides share no places, only words.
            found = map(follow, *(_rows(side.types, side.lengths) for side in (source, target)))
            return target.grid(np.fromiter(chain.from_iterable(found), int), -1)
        # Numbered on from row to row, the targets' places rise, and can be searched.
        (rows, positions), stride = source.real.nonzero(), len(self.corpus.tokens)
        sought = source.places + stride * rows
        among = target.places + stride * target.real.nonzero()[0]
        at = np.minimum(among.searchsorted(sought), len(among) - 1)
        is_found, pointed = among[at] == sought, np.full(len(among), -1)
        pointed[at[is_found]] = positions[is_found]
        return target.grid(pointed, -1)


def _rows(values: np.ndarray, lengths: np.ndarray) -> list[list]:
    items, ends = values.tolist(), lengths.cumsum().tolist()
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _after(first: int, grid: np.ndarray) -> np.ndarray:
    """Each row moved one step to the right."""
    return np.concatenate([np.full((len(grid), 1), first), grid[:, :-1]], axis=1)
