"""The pruner's recipes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from copydesk.data.recipe import Recipe
from copydesk.pruner.model import PrunerConfig
from copydesk.settings import PositiveInt


@dataclass(frozen=True)
class PrunerRecipe(Recipe):
    """How a pruner is trained."""

    model: PrunerConfig = PrunerConfig(width=384, heads=12, feed_forward=1536, dropout=0)
    parser: str = "en_core_web_sm"  # spaCy's, for text that is not parsed yet
    vocabulary: PositiveInt = 16_000  # of a BPE learned for the run
    max_tokens: PositiveInt = 80  # in a sentence

    def rules(self) -> Iterator[tuple[object, str]]:
        """Each rule between a pruner's settings: whether it is broken, and its message."""
        model = self.model
        yield model.hidden % 2, "hidden must be even: the LSTM's directions have half each"
        yield self.max_tokens > model.positions, f"max_tokens must fit in {model.positions}"


def prune() -> PrunerRecipe:
    """The shipped fast compressor."""
    schedule = {"epochs": 3, "learning_rate": 1.5e-3, "schedule": "linear", "warmup": 200}
    return PrunerRecipe(batch=32, clip=1.0, int8=True).with_settings(schedule)


def prune_tiny() -> PrunerRecipe:
    """Seconds of training, for tests."""
    model = PrunerConfig(32, 2, 64, 128, 0, encoder_layers=1, layers=1, hidden=32, pointer=16)
    sizes = {"vocabulary": 400, "batch": 8, "epochs": 100, "steps": 100, "int8": False}
    return replace(prune(), model=model, learning_rate=1e-2).with_settings(sizes)
