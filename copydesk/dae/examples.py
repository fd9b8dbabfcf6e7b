"""Paper A's training examples: a sentence under additive noise, and the sentence itself.

Noise moves `places`, the tokens' indices in the whole corpus, so each token's origin stays known.
A `pick` is an index into the `Split`, a fixed shuffle of the sentences with the held-out first.
"""

from collections.abc import Iterable, Sequence

from numpy.random import Generator

from copydesk import noise
from copydesk.dae.collating import Batch, Collator, Example
from copydesk.dae.corpus import Corpus
from copydesk.dae.lines import shorten_lines
from copydesk.dae.model import Compressor
from copydesk.dae.recipes import CompressorRecipe
from copydesk.data.examples import Examples
from copydesk.data.order import Split, generators
from copydesk.text.budget import Settings
from copydesk.text.vocabulary import Vocabulary

_TRAINING, _VALIDATION, _EPOCH = range(3)  # They seed separate streams of random numbers.

SHUFFLES = {"unigram": noise.shuffle_unigrams, "bigram": noise.shuffle_bigrams}


class CompressorExamples(Examples[Batch]):
    """The paper's batches; with `pairs=true`, those of its supervised baseline."""

    recipe: CompressorRecipe

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, recipe: CompressorRecipe):
        self.corpus, self.vocabulary, self.recipe = corpus, vocabulary, recipe
        self.collate = Collator(corpus, vocabulary, recipe.pairs)
        self.sides = 2 if recipe.pairs else 1  # the stored sentences of one example
        self.split = Split(len(corpus) // self.sides)
        self.size = self.split.trained

    def example(self, pick: int, rng: Generator) -> Example:
        """One source and its target."""
        first = self.sides * self.split[pick]
        sentence = self.corpus.places(first)
        if self.recipe.pairs:
            return Example(source=sentence, target=self.corpus.places(first + 1))
        return Example(source=self.noised(pick, sentence, rng), target=sentence)

    def noised(self, pick: int, clean: Sequence[int], rng: Generator) -> list[int]:
        """The sentence with words of its donors added, and shuffled (section 3.2)."""
        donors = self.donors(pick, rng)
        return noise.add_then_shuffle(clean, donors, rng, self.rate(clean), self.shuffled)

    def donors(self, pick: int, rng: Generator, chosen: Sequence[int] = ()) -> list[range]:
        """Random training sentences, never this one, after any that are `chosen` already."""
        split, numbers = self.split, list(chosen)
        while len(numbers) < self.recipe.donors:
            ahead = 1 + int(rng.random() * (self.size - 1))  # less than a full turn
            numbers.append(split[split.held_out + (pick - split.held_out + ahead) % self.size])
        return list(map(self.corpus.places, numbers))

    def rate(self, clean: Sequence[int]) -> tuple[float, float]:
        """The least and the most to add, as shares of the length. `max_source` caps the most."""
        least, room = self.recipe.add_least, self.recipe.max_source / len(clean) - 1
        return least, min(self.recipe.add_most, max(room, least))

    def shuffled(self, places: Sequence[int], rng: Generator) -> list[int]:
        """The tokens after the recipe's shuffle."""
        name = self.recipe.shuffle
        return list(places) if name == "none" else SHUFFLES[name](places, rng)

    def training_batch(self, numbers: range, step: int) -> Batch:
        """The sentences with these numbers, each with its own noise."""
        seed = self.recipe.seed
        picks = self.split.picks([_EPOCH, seed], numbers)
        return self._batch(picks, generators([_TRAINING, seed], numbers))

    def validation(self) -> dict[str, list[Batch]]:
        """Held-out sentences under fixed noise: they need no references."""
        parts = self.in_batches(range(self.split.held_out))
        return {"text": [self._batch(part, generators([_VALIDATION], part)) for part in parts]}

    def samples(self, model: Compressor) -> list[tuple[str, str]]:
        """Outputs at two thirds of the length, which is what undoing the paper's noise leaves."""
        sentences = (self.corpus.places(self.sides * n) for n in self.split.samples())
        texts = [" ".join(map(self.corpus.key_at, places)) for places in sentences]
        return [one[:2] for one in shorten_lines(model, texts, Settings(ratio=2 / 3, beam=1))]

    def _batch(self, picks: Iterable[int], rngs: Iterable[Generator]) -> Batch:
        return self.collate(list(map(self.example, picks, rngs)))
