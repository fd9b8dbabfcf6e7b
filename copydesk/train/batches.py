"""The compressor's batches. Each is a pure function of the seed, the step and the rank.

The examples of a run are numbered. An example's number alone picks its sentence, its donors and
its noise, so resuming needs no state but the step, and two processes or two accumulated batches
see just what one process would in a batch of twice the size.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from copydesk import noise
from copydesk.models.compressor import Sources, padded
from copydesk.nn.loss import IGNORED
from copydesk.text.vocabulary import END, START, Vocabulary, follow
from copydesk.train.corpus import Corpus
from copydesk.train.donors import RelatedDonors
from copydesk.train.loop import Examples
from copydesk.train.recipes import CompressorRecipe
from copydesk.train.store import Permutation, Split

_DROP_RATE = 0.2
_TRAINING, _VALIDATION, _EPOCH = range(3)


class Batch(NamedTuple):
    sources: Sources
    lengths: np.ndarray  # [B] of the targets, with their END
    inputs: np.ndarray  # [B, T] START, then the target
    targets: np.ndarray  # [B, T] the target, then END
    countdown: np.ndarray  # [B, T] words left, counting the one to be written at that step
    pointed: np.ndarray  # [B, T] where each target token stands in the source, or -1
    previous: np.ndarray  # [B, T] the last position pointed at before that step, or -1

    @property
    def tokens(self) -> int:
        return int(self.lengths.sum())


class _Example(NamedTuple):
    source: list[int]  # types
    target: list[int]
    pointed: list[int]
    given: int = 0  # the target's first tokens are read but not learned


class Batches(Examples):
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, recipe: CompressorRecipe):
        self.corpus, self.vocabulary, self.recipe = corpus, vocabulary, recipe
        self.related = RelatedDonors(corpus, vocabulary) if recipe.related_donors else None
        self.split = Split(len(corpus) // (1 + recipe.pairs))
        self.held_out, self.size = self.split.held_out, self.split.n - self.split.held_out
        self.held_out_numbers = {self.split[pick] for pick in range(self.held_out)}

    def training(self, step: int, rank: int = 0, processes: int = 1) -> list[Batch]:
        """The batches of one update in one process."""
        seed, batches = self.recipe.seed, []
        for numbers in self.recipe.example_numbers(step, rank, processes):
            orders = {
                epoch: Permutation(self.size, default_rng([_EPOCH, seed, epoch]))
                for epoch in {n // self.size for n in numbers}
            }
            picks = (self.held_out + orders[n // self.size][n % self.size] for n in numbers)
            rngs = (default_rng([_TRAINING, seed, n]) for n in numbers)
            batches.append(self._collate(list(zip(picks, rngs, strict=True))))
        return batches

    def validation(self) -> dict[str, list[Batch]]:
        """Held-out sentences under fixed noise: they need no references."""
        drawn = [(pick, default_rng([_VALIDATION, 0, pick])) for pick in range(self.held_out)]
        size = self.recipe.batch
        return {"text": [self._collate(drawn[i : i + size]) for i in range(0, len(drawn), size)]}

    def _pair(self, pick: int) -> _Example:
        source, target = (self.corpus[2 * self.split[pick] + side] for side in (0, 1))
        return _Example(source, target, follow(source, target))

    def _donors(self, pick: int, clean: list[int], rng: Generator) -> list[int]:
        """Numbers in the corpus of training sentences, never this one."""
        count, own = self.recipe.donors, self.split[pick]
        related = self.related.draw(clean, count, rng) if self.related else []
        numbers = [n for n in dict.fromkeys(related) if n != own and n not in self.held_out_numbers]
        offsets = rng.integers(1, self.size, count - len(numbers)).tolist()
        others = (self.held_out + (pick - self.held_out + n) % self.size for n in offsets)
        return numbers + [self.split[other] for other in others]

    def _noised(self, pick: int, rng: Generator) -> _Example:
        """Noise works on indices into `pool`, which tells where each clean token ends up."""
        recipe, clean = self.recipe, self.corpus[self.split[pick]]
        pool, indices = list(clean), list(range(len(clean)))
        if rng.random() < recipe.drop_share:
            indices = noise.drop_words(indices, rng, _DROP_RATE)
        else:
            donors = []
            for number in self._donors(pick, clean, rng):
                start = len(pool)
                pool += self.corpus[number]
                donors.append(range(start, len(pool)))
            most = min(recipe.add_most, max(recipe.max_source / len(clean) - 1, recipe.add_least))
            rate = recipe.add_least, most
            if recipe.add == "words":
                indices = noise.add_words(indices, donors, rng, rate)
            else:
                keys = [self.corpus.keys[t] for t in pool]
                indices = noise.insert_phrases(indices, donors, rng, rate, keys.__getitem__)
        if recipe.shuffle != "none":
            shuffle = (
                noise.shuffle_bigrams if recipe.shuffle == "bigram" else noise.shuffle_unigrams
            )
            indices = shuffle(indices, rng)
        place = {index: position for position, index in enumerate(indices)}
        pointed = [place.get(index, -1) for index in range(len(clean))]
        return _Example([pool[index] for index in indices], clean, pointed)

    def _overrun(self, example: _Example, rng: Generator) -> _Example:
        """The target cut off before a random word, with only the ending left to learn.

        In the noise, a sentence's end shows in the text as well as in the countdown. In real text
        it does not, and without such examples the model would rather finish its phrase than stop.
        """
        source, target, pointed, _ = example
        is_word, cut = self.corpus.is_word, int(rng.integers(len(target)))
        if cut == 0 or not is_word[target[cut]]:
            return example
        stop = len(target) - (not is_word[target[-1]])
        return _Example(source, target[:cut] + target[stop:], pointed[:cut] + pointed[stop:], cut)

    def _collate(self, drawn: Sequence[tuple[int, Generator]]) -> Batch:
        recipe, vocabulary = self.recipe, self.vocabulary
        keys, is_word = self.corpus.keys, self.corpus.is_word
        rows = []
        for pick, rng in drawn:
            example = self._pair(pick) if recipe.pairs else self._noised(pick, rng)
            if recipe.overrun_share and rng.random() < recipe.overrun_share:
                example = self._overrun(example, rng)
            source, target = ([keys[t] for t in side] for side in (example.source, example.target))
            clean = source if recipe.pairs else target
            order = rng.permutation(vocabulary.slots).tolist() if recipe.permute_slots else None
            numbered = vocabulary.number(clean, source, order)
            target_ids = vocabulary.encode(target, numbered)
            written = list(accumulate((is_word[t] for t in example.target), initial=0))
            jitter = int(rng.integers(-recipe.countdown_jitter, recipe.countdown_jitter + 1))
            given = example.given
            jitter = -recipe.countdown_jitter if given else jitter
            rows.append(
                (
                    clean,
                    vocabulary.encode(source, numbered),
                    [is_word[t] for t in example.source],
                    [START, *target_ids],
                    [IGNORED] * given + [*target_ids[given:], END],
                    [written[-1] + jitter - so_far for so_far in written],
                    [-1] * given + [*example.pointed[given:], -1],
                    list(accumulate(example.pointed, lambda a, b: a if b < 0 else b, initial=-1)),
                )
            )
        cleans, ids, counted, inputs, *rest = zip(*rows, strict=True)
        sources = Sources(padded(ids), _lengths(ids), padded(counted), cleans)
        return Batch(sources, _lengths(inputs), padded(inputs), *map(padded, rest))


def _lengths(rows: Sequence[Sequence[int]]) -> np.ndarray:
    return np.array([len(row) for row in rows])
