"""The editor's recipes: training from BART, and tuning the shipped model on a user's pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

from copydesk.editor.model import STYLES, EditorConfig
from copydesk.rewriter.recipes import (
    RewriterRecipe,
)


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
        """0 for a frozen weight, `new_rate` for one that BART lacks, and otherwise 1."""
        part, place, *_ = *weight.split("."), ""
        if self.frozen and (part == "embeddings" or part == "encoder" and int(place) < self.frozen):
            return 0
        if part != "critic" and weight.endswith(("widen.weight", "narrow.weight")):
            return float(self.train_feed_forward in (part, "all"))
        is_new = part in ("critic", "words_left") or place == "style"
        return self.new_rate if is_new else 1

    def rules(self) -> Iterator[tuple[object, str]]:
        """The rewriter's rules, and those that an editor's shape must keep."""
        yield from super().rules()
        model = self.model
        yield not model.decoder_layers, "editing needs decoder_layers"
        yield model.styles != ",".join(STYLES), f"styles must be {','.join(STYLES)}"
        yield model.countdown or model.discriminator, "an editor has its own countdown and critic"
        yield model.short_list, "an editor has no short_list"
        yield model.critic_width % 32, "critic_width must be a multiple of 32"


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
