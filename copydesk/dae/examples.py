"""The compressor's batches. Each is a pure function of the seed, the step and the rank.

The examples of a run are numbered. An example's number alone picks its sentence, its donors and
its noise, so resuming needs no state but the step, and two processes or two accumulated batches
see just what one process would in a batch of twice the size.
"""

from collections.abc import Iterable, Sequence

from numpy.random import Generator

from copydesk import noise
from copydesk.dae.collating import Batch, Collator, Example
from copydesk.dae.corpus import Corpus
from copydesk.dae.donors import RelatedDonors
from copydesk.dae.lines import shorten_lines
from copydesk.dae.model import Compressor
from copydesk.dae.recipes import CompressorRecipe
from copydesk.data.examples import SAMPLES, Examples
from copydesk.data.order import Split, generators
from copydesk.text.budget import Settings
from copydesk.text.vocabulary import Vocabulary

_DROP_RATE = 0.2
_TRAINING, _VALIDATION, _EPOCH = range(3)

SHUFFLES = {"unigram": noise.shuffle_unigrams, "bigram": noise.shuffle_bigrams}


def _unshuffled(places: Sequence[int], rng: Generator) -> list[int]:
    return list(places)


class Batches(Examples):
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, recipe: CompressorRecipe):
        self.corpus, self.vocabulary, self.recipe = corpus, vocabulary, recipe
        self.collate = Collator(corpus, vocabulary, recipe.pairs)
        self.related = RelatedDonors(corpus, vocabulary) if recipe.related_donors else None
        self.split = Split(len(corpus) // (1 + recipe.pairs))
        self.size = self.split.n - self.split.held_out
        self.held_out_numbers = {self.split[pick] for pick in range(self.split.held_out)}

    def training(self, step: int, rank: int = 0, processes: int = 1) -> list[Batch]:
        """The batches of one update in one process."""
        seed = self.recipe.seed
        return [
            self._batch(self.split.picks([_EPOCH, seed], n), generators([_TRAINING, seed], n))
            for n in self.recipe.example_numbers(step, rank, processes)
        ]

    def validation(self) -> dict[str, list[Batch]]:
        """Held-out sentences under fixed noise: they need no references."""
        picks, size = range(self.split.held_out), self.recipe.batch
        parts = (picks[i : i + size] for i in picks[::size])
        return {"text": [self._batch(part, generators([_VALIDATION], part)) for part in parts]}

    def samples(self, model: Compressor) -> list[tuple[str, str]]:
        """At two thirds of the length, which is what the paper's noise leaves of its input."""
        numbers = (self.split[pick] for pick in range(min(self.split.held_out, SAMPLES)))
        places = (self.corpus.places(number * (1 + self.recipe.pairs)) for number in numbers)
        texts = [" ".join(map(self.corpus.key_at, sentence)) for sentence in places]
        return [one[:2] for one in shorten_lines(model, texts, Settings(ratio=2 / 3, beam=1))]

    def _batch(self, picks: Iterable[int], rngs: Iterable[Generator]) -> Batch:
        return self.collate(list(map(self._example, picks, rngs)))

    def _example(self, pick: int, rng: Generator) -> Example:
        recipe, number = self.recipe, self.split[pick]
        source: Sequence[int]
        target: Sequence[int]
        if recipe.pairs:
            source, target = self.corpus.places(2 * number), self.corpus.places(2 * number + 1)
        else:
            target = self.corpus.places(number)
            source = self._noised(pick, target, rng)
        given, jitter = 0, recipe.countdown_jitter
        if recipe.overrun_share and rng.random() < recipe.overrun_share:
            target, given = self._overrun(target, rng)
        jitter = -jitter if given else jitter and int(rng.integers(-jitter, jitter + 1))
        order = rng.permutation(self.vocabulary.slots).tolist() if recipe.permute_slots else None
        return Example(source, target, given, jitter, order)

    def _noised(self, pick: int, clean: Sequence[int], rng: Generator) -> list[int]:
        """Noise works on the tokens' places in the corpus."""
        recipe = self.recipe
        shuffle = _unshuffled if recipe.shuffle == "none" else SHUFFLES[recipe.shuffle]
        if recipe.drop_share and rng.random() < recipe.drop_share:
            return shuffle(noise.drop_words(clean, rng, _DROP_RATE), rng)
        donors, least = self._donors(pick, rng), recipe.add_least
        rate = least, min(recipe.add_most, max(recipe.max_source / len(clean) - 1, least))
        if recipe.add == "phrases":
            return shuffle(noise.insert_phrases(clean, donors, rng, rate, self.corpus.key_at), rng)
        return noise.add_then_shuffle(clean, donors, rng, rate, shuffle)

    def _donors(self, pick: int, rng: Generator) -> list[range]:
        """Training sentences, never this one."""
        count, split, size, numbers = self.recipe.donors, self.split, self.size, []
        if self.related:
            related = dict.fromkeys(self.related.draw(self.corpus[split[pick]], count, rng))
            numbers = [n for n in related if n != split[pick] and n not in self.held_out_numbers]
        while len(numbers) < count:
            other = pick - split.held_out + 1 + int(rng.random() * (size - 1))
            numbers.append(split[split.held_out + other % size])
        return list(map(self.corpus.places, numbers))

    def _overrun(self, target: Sequence[int], rng: Generator) -> tuple[Sequence[int], int]:
        """The target cut off before a random word, with only the ending left to learn.

        In the noise, a sentence's end shows in the text as well as in the countdown. In real text
        it does not, and without such examples the model would rather finish its phrase than stop.
        """
        cut = int(rng.integers(len(target)))
        is_word, ends_on_word = (
            self.corpus.is_word[self.corpus.tokens[target[i]]] for i in (cut, -1)
        )
        if cut == 0 or not is_word:
            return target, 0
        return [*target[:cut], *target[len(target) - (not ends_on_word) :]], cut
