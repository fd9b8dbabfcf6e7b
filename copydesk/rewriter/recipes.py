"""Paper B's recipes: pretraining the encoder, then restyling and merging."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from copydesk.data.recipe import Recipe
from copydesk.rewriter.model import RewriterConfig
from copydesk.settings import PositiveInt, Share


@dataclass(frozen=True)
class RewriterRecipe(Recipe):
    """What the transformer's recipes share. Size, batch and rate are paper B's (section IV-C)."""

    model: RewriterConfig = RewriterConfig(decoder_layers=0)
    vocabulary: PositiveInt = 16_000  # of a BPE learned for the run
    max_tokens: PositiveInt = 128  # in a line
    batch: int = 8
    learning_rate: float = 1e-5
    schedule: Literal["staircase", "linear", "constant"] = "constant"
    clip: float = 5.0

    def rules(self) -> Iterator[tuple[object, str]]:
        """Each rule between a transformer's settings: whether it is broken, and its message."""
        model, styles = self.model, self.model.styles.split(",")
        yield self.max_tokens + 2 > model.positions, f"max_tokens must fit in {model.positions}"
        yield not model.encoder_layers, "encoder_layers must be above 0"
        yield model.follow and not model.copy, "follow=true needs copy=true"
        yield 0 < model.short_list < 259, "short_list must hold the specials and bytes: 259 or more"
        yield not all(styles) or len(set(styles)) < len(styles), "styles are names parted by commas"


@dataclass(frozen=True)
class PretrainingRecipe(RewriterRecipe):
    """How a transformer is pretrained as a language model."""

    # The masked, causal or translation LM of section III-A; or the decoder restores masked lines.
    objective: Literal["mlm", "clm", "tlm", "denoise"] = "mlm"
    stream: PositiveInt = 256  # the tokens in an example, which is lines joined end to end
    mask_rate: Share = 0.15

    def rules(self) -> Iterator[tuple[object, str]]:
        """A transformer's rules, and what each objective of pretraining needs."""
        yield from super().rules()
        model, styles = self.model, self.model.styles.split(",")
        too_long = self.stream > model.positions and self.objective in ("mlm", "clm")
        yield too_long, f"stream must fit in {model.positions}"
        yield not self.mask_rate and self.objective in ("mlm", "tlm"), "mask_rate must be above 0"
        yield self.stream < 2, "stream must be 2 or more"
        yield self.objective == "tlm" and len(styles) < 2, "objective=tlm needs two styles"
        if self.objective == "denoise":
            yield not model.decoder_layers, "denoise needs decoder_layers"


# Each objective, and the style that it needs besides "news". Ours are headline, post and fuse.
_RESTYLING = "denoise back discriminator adversarial synthetic headline post".split()
OBJECTIVES = dict.fromkeys(_RESTYLING, "tweet") | {"merge": "clauses", "fuse": "clauses"}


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
        """The objectives' names, in the order of their turns."""
        return [name.strip() for name in self.objectives.split(",")]

    def objective_at(self, step: int) -> str:
        """The name of the objective whose turn it is."""
        return self.turns[step % len(self.turns)]

    def denoising_weight(self, step: int, total: int) -> float:
        """L_rec's weight. As in XLM, it slides from 1 to 0.1 in a third of the run, then to 0."""
        done = 3 * step / total
        return 1 - 0.9 * done if done < 1 else 0.05 * (3 - done)

    def rules(self) -> Iterator[tuple[object, str]]:
        """A transformer's rules, and the styles and parts that the chosen objectives need."""
        yield from super().rules()
        model, turns = self.model, set(self.turns)
        yield turns - set(OBJECTIVES), f"the objectives are {', '.join(OBJECTIVES)}"
        needed = sorted({"news", *(OBJECTIVES.get(name, "news") for name in turns)})
        yield set(needed) - set(model.styles.split(",")), f"styles must have {','.join(needed)}"
        yield not model.decoder_layers, "rewriting needs decoder_layers"
        judged = turns & {"discriminator", "adversarial"}
        yield judged and not model.discriminator, "discriminator must be above 0 for its objectives"
        yield judged == turns, "one objective must train the decoder"


def mlm_paper() -> PretrainingRecipe:
    """Paper B's size: 6 layers, 1024 wide."""
    return PretrainingRecipe()


def mlm() -> PretrainingRecipe:
    """MiniLM's size, and a schedule for adapting it on a CPU."""
    model = RewriterConfig(width=384, heads=12, feed_forward=1536, decoder_layers=0)
    return PretrainingRecipe(model, steps=6000, learning_rate=4e-4, schedule="linear", warmup=200)


def mlm_tiny() -> PretrainingRecipe:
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
