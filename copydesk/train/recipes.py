"""Recipes: functions that return everything a run depends on, apart from its text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from copydesk.models.compressor import CompressorConfig
from copydesk.models.rewriter import RewriterConfig
from copydesk.train.settings import Recipe


@dataclass(frozen=True)
class CompressorRecipe(Recipe):
    """The defaults are the compression paper's (section 4.2)."""

    model: CompressorConfig = CompressorConfig()
    # Text
    vocabulary: int = 20_000
    min_words: int = 3
    max_words: int = 100
    pairs: bool = False  # lines are source<TAB>target, with no noise: the supervised baseline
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


@dataclass(frozen=True)
class TransformerRecipe(Recipe):
    """The defaults are the tweets paper's masked LM (section IV-C)."""

    model: RewriterConfig = RewriterConfig(decoder_layers=0)
    vocabulary: int = 16_000  # of a BPE learned for the run
    max_tokens: int = 128  # in a line
    # The masked, causal or translation LM of section III-A; or the decoder restores masked lines.
    objective: Literal["mlm", "clm", "tlm", "denoise"] = "mlm"
    stream: int = 256
    mask_rate: float = 0.15
    batch: int = 8
    learning_rate: float = 1e-5
    schedule: Literal["staircase", "linear", "constant"] = "constant"
    clip: float = 5.0

    def rules(self) -> Iterator[tuple[object, str]]:
        model, styles = self.model, self.model.styles.split(",")
        longest = max(self.max_tokens + 2, self.stream * (self.objective in ("mlm", "clm")))
        yield model.width % model.heads, "width must be a multiple of heads"
        yield model.dropout >= 1 or self.mask_rate > 1, "dropout and mask_rate are shares of 1"
        yield longest > model.positions, f"stream and max_tokens must fit in {model.positions}"
        yield not self.mask_rate and self.objective in ("mlm", "tlm"), "mask_rate must be above 0"
        yield self.stream < 2, "stream must be 2 or more"
        yield 0 < model.short_list < 259, "short_list must hold the specials and bytes: 259 or more"
        yield not all(styles) or len(set(styles)) < len(styles), "styles are names parted by commas"
        yield self.objective == "tlm" and len(styles) < 2, "objective=tlm needs two styles"
        yield (
            self.objective == "denoise" and not model.decoder_layers,
            "denoise needs decoder_layers",
        )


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


def mlm_paper() -> TransformerRecipe:
    """The tweets paper's size: 6 layers, 1024 wide."""
    return TransformerRecipe()


def mlm() -> TransformerRecipe:
    """MiniLM's size, and a schedule for adapting it on a CPU."""
    model = RewriterConfig(width=384, heads=12, feed_forward=1536, decoder_layers=0)
    return TransformerRecipe(model, steps=6000, learning_rate=4e-4, schedule="linear", warmup=200)


def mlm_tiny() -> TransformerRecipe:
    """Seconds of training, for tests."""
    model = RewriterConfig(32, 2, 64, positions=64, encoder_layers=1, decoder_layers=0)
    sizes = {"vocabulary": 400, "max_tokens": 48, "stream": 48, "epochs": 100, "steps": 100}
    return replace(mlm(), model=model, learning_rate=5e-3).with_settings(sizes)


RECIPES: dict[str, Callable[[], Recipe]] = {
    recipe.__name__.replace("_", "-"): recipe
    for recipe in (dae, paper, small, tiny, mlm, mlm_paper, mlm_tiny)
}
