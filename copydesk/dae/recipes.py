"""Paper A's recipes: each function returns everything a run depends on, apart from its text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from copydesk.dae.model import CompressorConfig
from copydesk.data.recipe import Recipe


@dataclass(frozen=True)
class CompressorRecipe(Recipe):
    """The defaults are the compression paper's (section 4.2)."""

    model: CompressorConfig = CompressorConfig()
    # Text
    vocabulary: int = 20_000
    min_words: int = 3
    max_words: int = 100
    pairs: bool = False  # lines are source<TAB>target, with no noise: the supervised baseline
    generated: bool = False  # with no --data, the text is made up and not read from standard input
    # Noise
    add: Literal["words", "phrases"] = "words"
    donors: int = 2
    related_donors: bool = False  # donors that share a word with the sentence
    add_least: float = 0.4
    add_most: float = 0.6
    max_source: int = 1000  # tokens; add_most gives way where it would pass this
    shuffle: Literal["none", "unigram", "bigram"] = "bigram"
    drop_share: float = 0.0  # this share of sentences loses words and gains none
    permute_slots: bool = False
    countdown_jitter: int = 0  # the countdown is off by up to this many words
    overrun_share: float = (
        0.0  # this share teaches only to stop, in mid-sentence, when out of words
    )

    def rules(self) -> Iterator[tuple[object, str]]:
        ordered = self.model.keep_order
        yield self.model.hidden % 2, "hidden must be even: the encoder's directions have half each"
        yield self.add_least > self.add_most, "add_least must not exceed add_most"
        yield self.min_words > self.max_words, "min_words must not exceed max_words"
        yield max(self.drop_share, self.overrun_share) > 1, "a share must not exceed 1"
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


def dae() -> CompressorRecipe:
    """The shipped model: a copy head and gentler noise, for about an hour on a CPU."""
    model = CompressorConfig(
        width=50,
        hidden=256,
        layers=2,
        output_words=128,
        copy=True,
        keep_order=True,
        new_words=False,
        beam=8,
    )
    return CompressorRecipe(
        model,
        vocabulary=40_000,
        max_words=32,
        add="phrases",
        donors=6,
        related_donors=True,
        add_least=0.0,
        add_most=4.0,
        max_source=76,
        shuffle="none",
        drop_share=0.04,
        permute_slots=True,
        countdown_jitter=1,
        overrun_share=0.03,
        epochs=40,
        steps=12_000,
        learning_rate=2e-3,
        schedule="linear",
        warmup=200,
        int8=True,
    )


def tiny() -> CompressorRecipe:
    """Seconds of training, for tests."""
    base = dae()
    model = replace(base.model, width=16, hidden=32, layers=1, beam=2)
    return replace(
        base, model=model, vocabulary=500, batch=16, steps=100, learning_rate=1e-2, int8=False
    )
