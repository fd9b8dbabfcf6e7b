"""Our changes to paper A's examples. Each is a setting of the recipe, and off in the paper's."""

from collections.abc import Sequence

from numpy.random import Generator

from copydesk import noise
from copydesk.dae.additions.donors import RelatedDonors
from copydesk.dae.collating import Example
from copydesk.dae.corpus import Corpus
from copydesk.dae.examples import CompressorExamples
from copydesk.dae.recipes import CompressorRecipe
from copydesk.text.vocabulary import Vocabulary

_DROP_RATE = 0.2


class ExtendedCompressorExamples(CompressorExamples):
    """The paper's batches, with whichever of our additions the recipe turns on."""

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, recipe: CompressorRecipe):
        super().__init__(corpus, vocabulary, recipe)
        self.related = RelatedDonors(corpus, vocabulary) if recipe.related_donors else None
        self.held_out_numbers = {self.split[pick] for pick in range(self.split.held_out)}

    def example(self, pick: int, rng: Generator) -> Example:
        """The paper's example, perhaps cut short, its countdown jittered, its slots permuted."""
        recipe, example = self.recipe, super().example(pick, rng)
        target, given, jitter = example.target, 0, recipe.countdown_jitter
        if recipe.overrun_share and rng.random() < recipe.overrun_share:
            target, given = self._overrun(target, rng)
        if given:
            jitter = -jitter
        elif jitter:
            jitter = int(rng.integers(-jitter, jitter + 1))
        order = rng.permutation(self.vocabulary.slots).tolist() if recipe.permute_slots else None
        return Example(example.source, target, given, jitter, order)

    def noised(self, pick: int, clean: Sequence[int], rng: Generator) -> list[int]:
        """The sentence may lose words, or gain whole phrases."""
        if self.recipe.drop_share and rng.random() < self.recipe.drop_share:
            return self.shuffled(noise.drop_words(clean, rng, _DROP_RATE), rng)
        if self.recipe.add == "words":
            return super().noised(pick, clean, rng)
        donors = self.donors(pick, rng)
        longer = noise.insert_phrases(clean, donors, rng, self.rate(clean), self.corpus.key_at)
        return self.shuffled(longer, rng)

    def donors(self, pick: int, rng: Generator, chosen: Sequence[int] = ()) -> list[range]:
        """Related sentences come first."""
        if self.related:
            own = self.split[pick]
            related = dict.fromkeys(self.related.draw(self.corpus[own], self.recipe.donors, rng))
            chosen = [n for n in related if n != own and n not in self.held_out_numbers]
        return super().donors(pick, rng, chosen)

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
        ending = [] if ends_on_word else [target[-1]]
        return [*target[:cut], *ending], cut
