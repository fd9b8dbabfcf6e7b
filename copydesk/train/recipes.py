"""Recipes: functions that return everything a run depends on, apart from its text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from copydesk.models.compressor import CompressorConfig
from copydesk.models.editor.model import STYLES, EditorConfig
from copydesk.models.pruner import PrunerConfig
from copydesk.models.rewriter import RewriterConfig
from copydesk.text.errors import InputError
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


@dataclass(frozen=True)
class PrunerRecipe(Recipe):
    model: PrunerConfig = PrunerConfig(width=384, heads=12, feed_forward=1536, dropout=0)
    parser: str = "en_core_web_sm"  # spaCy's, for text that is not parsed yet
    vocabulary: int = 16_000  # of a BPE learned for the run
    max_tokens: int = 80  # in a sentence

    def rules(self) -> Iterator[tuple[object, str]]:
        model = self.model
        yield model.width % model.heads, "width must be a multiple of heads"
        yield model.hidden % 2, "hidden must be even: the LSTM's directions have half each"
        yield model.dropout >= 1, "dropout is a share of 1"
        yield self.max_tokens > model.positions, f"max_tokens must fit in {model.positions}"


@dataclass(frozen=True)
class RewriterRecipe(Recipe):
    """What the transformer's recipes share. The defaults are the tweets paper's (section IV-C)."""

    model: RewriterConfig = RewriterConfig(decoder_layers=0)
    vocabulary: int = 16_000  # of a BPE learned for the run
    max_tokens: int = 128  # in a line
    batch: int = 8
    learning_rate: float = 1e-5
    schedule: Literal["staircase", "linear", "constant"] = "constant"
    clip: float = 5.0

    def rules(self) -> Iterator[tuple[object, str]]:
        model, styles = self.model, self.model.styles.split(",")
        yield model.width % model.heads, "width must be a multiple of heads"
        yield model.dropout >= 1, "dropout is a share of 1"
        yield self.max_tokens + 2 > model.positions, f"max_tokens must fit in {model.positions}"
        yield not model.encoder_layers, "encoder_layers must be above 0"
        yield model.follow and not model.copy, "follow=true needs copy=true"
        yield 0 < model.short_list < 259, "short_list must hold the specials and bytes: 259 or more"
        yield not all(styles) or len(set(styles)) < len(styles), "styles are names parted by commas"


@dataclass(frozen=True)
class TransformerRecipe(RewriterRecipe):
    """The masked LM."""

    # The masked, causal or translation LM of section III-A; or the decoder restores masked lines.
    objective: Literal["mlm", "clm", "tlm", "denoise"] = "mlm"
    stream: int = 256
    mask_rate: float = 0.15

    def rules(self) -> Iterator[tuple[object, str]]:
        yield from super().rules()
        model, styles = self.model, self.model.styles.split(",")
        too_long = self.stream > model.positions and self.objective in ("mlm", "clm")
        yield too_long, f"stream must fit in {model.positions}"
        yield self.mask_rate > 1, "mask_rate is a share of 1"
        yield not self.mask_rate and self.objective in ("mlm", "tlm"), "mask_rate must be above 0"
        yield self.stream < 2, "stream must be 2 or more"
        yield self.objective == "tlm" and len(styles) < 2, "objective=tlm needs two styles"
        yield (
            self.objective == "denoise" and not model.decoder_layers,
            "denoise needs decoder_layers",
        )


# Each objective of `tweet_objectives`, and the style that it needs besides "news".
OBJECTIVES = {
    **dict.fromkeys(
        "denoise back discriminator adversarial synthetic headline post".split(), "tweet"
    ),
    **dict.fromkeys(["merge", "fuse"], "clauses"),
}


@dataclass(frozen=True)
class WriterRecipe(RewriterRecipe):
    """Restyling and merging. The default is the paper's XLM-STY-DIS + SYN."""

    model: RewriterConfig = RewriterConfig(discriminator=1024)
    # They take turns, one batch and one update each. A name may stand several times.
    objectives: str = "denoise,back,discriminator,adversarial,synthetic"
    batch: int = 4
    epochs: float = 20

    @property
    def turns(self) -> list[str]:
        return [name.strip() for name in self.objectives.split(",")]

    def denoising_weight(self, step: int, total: int) -> float:
        """As in XLM: from 1 to 0.1 over the first third of the run, and then to 0."""
        done = 3 * step / total
        return 1 - 0.9 * done if done < 1 else 0.05 * (3 - done)

    def rules(self) -> Iterator[tuple[object, str]]:
        yield from super().rules()
        model, turns = self.model, set(self.turns)
        yield turns - set(OBJECTIVES), f"the objectives are {', '.join(OBJECTIVES)}"
        needed = sorted({"news", *(OBJECTIVES.get(name, "news") for name in turns)})
        yield set(needed) - set(model.styles.split(",")), f"styles must have {','.join(needed)}"
        yield not model.decoder_layers, "rewriting needs decoder_layers"
        judged = turns & {"discriminator", "adversarial"}
        yield judged and not model.discriminator, "discriminator must be above 0 for its objectives"
        yield judged == turns, "one objective must train the decoder"


@dataclass(frozen=True)
class EditorRecipe(RewriterRecipe):
    """Learning from labelled examples."""

    model: EditorConfig = EditorConfig()
    start: str = "facebook/bart-base"  # if there is no --from; with neither, weights are random
    vocabulary: int = 20_000
    max_tokens: int = 160
    frozen: int = 2  # encoder layers; unless it is 0, the embeddings are frozen with them
    # Which feed-forward matrices learn. They are two thirds of the weights, and of the work.
    train_feed_forward: Literal["none", "decoder", "all"] = "decoder"
    rivals: int = 3000  # if not 0, a batch scores only its own tokens and about so many others
    new_rate: float = 6  # times the learning rate, for the critic, the countdown and the styles
    batch: int = 16
    epochs: float = 1
    learning_rate: float = 2e-4
    schedule: Literal["staircase", "linear", "constant"] = "linear"
    warmup: int = 20
    clip: float = 1.0
    validate_every: int = 250
    # The held-out examples are few, and the model that a run starts from may have seen them.
    keeps_latest: ClassVar[bool] = True

    def rate_factor(self, weight: str) -> float:
        part, place, *_ = *weight.split("."), ""
        if self.frozen and (part == "embeddings" or part == "encoder" and int(place) < self.frozen):
            return 0
        if part != "critic" and weight.endswith(("widen.weight", "narrow.weight")):
            return float(self.train_feed_forward in (part, "all"))
        is_new = part in ("critic", "words_left") or place == "style"
        return self.new_rate if is_new else 1

    def rules(self) -> Iterator[tuple[object, str]]:
        yield from super().rules()
        model = self.model
        yield not model.decoder_layers, "editing needs decoder_layers"
        yield model.styles != ",".join(STYLES), f"styles must be {','.join(STYLES)}"
        yield model.countdown or model.discriminator, "an editor has its own countdown and critic"
        yield model.short_list, "an editor has no short_list"
        yield model.critic_width % 32, "critic_width must be a multiple of 32"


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


def prune() -> PrunerRecipe:
    """The shipped fast compressor."""
    schedule = {"epochs": 3, "learning_rate": 1.5e-3, "schedule": "linear", "warmup": 200}
    return PrunerRecipe(batch=32, clip=1.0, int8=True).with_settings(schedule)


def prune_tiny() -> PrunerRecipe:
    """Seconds of training, for tests."""
    model = PrunerConfig(32, 2, 64, 128, 0, encoder_layers=1, layers=1, hidden=32, pointer=16)
    sizes = {"vocabulary": 400, "batch": 8, "epochs": 100, "steps": 100, "int8": False}
    return replace(prune(), model=model, learning_rate=1e-2).with_settings(sizes)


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


def restyle_paper() -> WriterRecipe:
    """The paper's first part, at its size."""
    return WriterRecipe()


def merge_paper() -> WriterRecipe:
    """The paper's second part, XLM-MERGE, which is a model of its own."""
    return WriterRecipe(RewriterConfig(styles="news,clauses"), objectives="merge")


def write() -> WriterRecipe:
    """One rewriter for both parts, from unpaired text: MiniLM's size, for 90 minutes on a CPU."""
    model = replace(
        mlm().model,
        decoder_layers=2,
        dropout=0,
        styles="news,tweet,clauses",
        copy=True,
        follow=True,
        short_list=4096,
    )
    turns = ",".join(["headline,headline,fuse"] * 3 + ["headline,headline,post"])
    schedule = {"batch": 32, "steps": 11_000, "learning_rate": 4e-4, "schedule": "linear"}
    return WriterRecipe(
        model, vocabulary=14_000, objectives=turns, warmup=200, int8=True
    ).with_settings(schedule | {"clip": 1.0})


def write_tiny() -> WriterRecipe:
    """Seconds of training with every objective, for tests."""
    shape = {"width": 32, "heads": 2, "feed_forward": 64, "encoder_layers": 1, "decoder_layers": 1}
    sizes = {"vocabulary": 400, "batch": 8, "epochs": 100, "steps": 90, "discriminator": 8}
    rest = {"objectives": ",".join(OBJECTIVES), "learning_rate": 5e-3, "int8": False}
    return write().with_settings(shape | sizes | rest)


def editor() -> EditorRecipe:
    """The shipped `write`, from BART."""
    return EditorRecipe()


def tune() -> EditorRecipe:
    """The shipped `write`, moved gently towards a user's own pairs."""
    settings = {"frozen": 4, "new_rate": 1, "batch": 8, "epochs": 3, "learning_rate": 5e-5}
    return EditorRecipe(start="write").with_settings(settings)


def editor_tiny() -> EditorRecipe:
    """Seconds of training, for tests."""
    shape = {"width": 32, "heads": 2, "feed_forward": 64, "encoder_layers": 1, "decoder_layers": 1}
    critic = {"critic_width": 32, "critic_layers": 1}
    sizes = {"vocabulary": 400, "batch": 8, "epochs": 100, "steps": 100, "learning_rate": 5e-3}
    return EditorRecipe(start="", frozen=0, train_feed_forward="all", new_rate=1).with_settings(
        shape | critic | sizes
    )


RECIPES: dict[str, Callable[[], Recipe]] = {
    recipe.__name__.replace("_", "-"): recipe
    for recipe in (prune, prune_tiny, dae, paper, small, toy, tiny, mlm, mlm_paper, mlm_tiny)
    + (write, write_tiny, restyle_paper, merge_paper, editor, editor_tiny, tune)
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"unknown recipe {name!r}; choose {', '.join(RECIPES)}")
    return RECIPES[name]()
