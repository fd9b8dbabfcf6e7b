"""Paper A's recipes: each function returns everything a run depends on, apart from its text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from copydesk.dae.model import CompressorConfig
from copydesk.data.recipe import Recipe
from copydesk.settings import PositiveInt, Share


@dataclass(frozen=True)
class CompressorRecipe(Recipe):
    """How a compressor is trained. The defaults are the paper's (section 4.2)."""

    model: CompressorConfig = CompressorConfig()
    # Text
    vocabulary: PositiveInt = 20_000
    min_words: PositiveInt = 3
    max_words: PositiveInt = 100
    pairs: bool = False  # lines are source<TAB>target, with no noise: the supervised baseline
    generated: bool = False  # with no --data, the text is made up and not read from standard input
    # Noise (section 3.2)
    donors: int = 2  # how many other sentences the added words come from
    add_least: float = 0.4  # as a share of the sentence's length
    add_most: float = 0.6
    max_source: PositiveInt = 1000  # tokens; add_most gives way where it would pass this
    shuffle: Literal["none", "unigram", "bigram"] = "bigram"
    # Ours, all off: see additions/examples.py
    add: Literal["words", "phrases"] = "words"
    related_donors: bool = False  # donors that share a word with the sentence
    drop_share: Share = 0.0  # this share of sentences loses words and gains none
    permute_slots: bool = False
    countdown_jitter: int = 0  # the countdown is off by up to this many words
    overrun_share: Share = 0.0  # this share teaches only to stop, in mid-sentence, at the budget

    def rules(self) -> Iterator[tuple[object, str]]:
        """Each rule between a compressor's settings: whether it is broken, and its message."""
        ordered = self.model.keep_order
        yield self.model.hidden % 2, "hidden must be even: the encoder's directions have half each"
        yield self.add_least > self.add_most, "add_least must not exceed add_most"
        yield self.min_words > self.max_words, "min_words must not exceed max_words"
        yield ordered and not self.model.copy, "keep_order=true needs copy=true"
        yield ordered and self.pairs, "pairs=true needs keep_order=false"
        yield ordered and self.shuffle != "none", "a shuffle needs keep_order=false"


def paper() -> CompressorRecipe:
    """The paper's size, noise and schedule."""
    return CompressorRecipe()


def small() -> CompressorRecipe:
    """The paper's model and noise, shrunk to minutes on a CPU: the base of the ablations."""
    return CompressorRecipe(
        CompressorConfig(width=50, hidden=192, layers=1, output_words=3000),
        vocabulary=3000,
        max_words=30,
        batch=64,
        epochs=100,
        steps=5000,
        learning_rate=4e-3,
        schedule="linear",
        warmup=100,
    )


def toy() -> CompressorRecipe:
    """The paper's model and noise on made-up text: the effect of a change, in three minutes."""
    sizes = {"width": 32, "hidden": 96, "steps": 2400, "validate_every": 200, "learning_rate": 8e-3}
    return small().with_settings(sizes | {"generated": True})
