"""What every recipe has, and changing a recipe with "key=value"."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from copydesk.errors import InputError

_MAY_BE_ZERO = """add_least add_most countdown_jitter decoder_layers discriminator donors drop_share
    dropout encoder_layers frozen mask_rate output_words overrun_share rivals seed sentence_width
    short_list steps warmup""".split()


@dataclass(frozen=True)
class Recipe:
    """The defaults are the compression paper's (section 4.2)."""

    model: Any  # a frozen dataclass
    batch: int = 128
    accumulate: int = 1  # batches in an update
    epochs: float = 4
    steps: int = 0  # if not 0, stop after this many updates, should that come first
    learning_rate: float = 5e-4
    # A staircase is x 0.9 every 10,000 updates. A linear schedule falls to 0 at the end.
    schedule: Literal["staircase", "linear", "constant"] = "staircase"
    warmup: int = 0
    clip: float = 2.0
    seed: int = 0
    validate_every: int = 1000
    int8: bool = False  # how the model's weights are stored

    # Whether the run's folder holds the latest model, and not that with the lowest held-out loss.
    keeps_latest: ClassVar[bool] = False

    def total_steps(self, examples: int, processes: int = 1) -> int:
        steps = math.ceil(self.epochs * examples / (self.batch * self.accumulate * processes))
        return min(steps, self.steps or steps)

    def rate_at(self, step: int, total: int) -> float:
        """The learning rate of update `step`, counted from 0."""
        decays = {"staircase": 0.9 ** (step // 10_000), "linear": 1 - step / total, "constant": 1}
        warmup = min(self.warmup, total // 10)
        return self.learning_rate * decays[self.schedule] * min(1, (step + 1) / (warmup + 1))

    def rate_factor(self, weight: str) -> float:
        """What the learning rate is multiplied by for the weight of that name. 0 freezes it."""
        return 1

    def example_numbers(self, step: int, rank: int, processes: int) -> list[range]:
        """The examples of a run are numbered. These make up the batches of one update."""
        first = (step * processes + rank) * self.accumulate
        return [
            range(n * self.batch, (n + 1) * self.batch)
            for n in range(first, first + self.accumulate)
        ]

    def rules(self) -> Iterator[tuple[object, str]]:
        """Each rule between settings: whether it is broken, and how to say so."""
        yield from ()

    def settings(self) -> dict[str, Any]:
        """Every setting by the name that `--set` knows it by."""
        flat = dataclasses.asdict(self)
        return flat.pop("model") | flat

    def with_settings(self, settings: dict[str, Any]) -> Self:
        own = {field.name for field in dataclasses.fields(self)}
        model = replace(self.model, **{k: v for k, v in settings.items() if k not in own})
        return replace(self, model=model, **{k: v for k, v in settings.items() if k in own})

    def change(self, assignments: Iterable[str]) -> Self:
        """This recipe with each "key=value" applied."""
        kinds = {f.name: f.type for part in (self, self.model) for f in dataclasses.fields(part)}
        settings = self.settings()
        for assignment in assignments:
            key, _, text = (part.strip() for part in assignment.partition("="))
            if key not in settings:
                known = ", ".join(sorted(settings))
                raise InputError(f"--set {assignment}: the settings are {known}")
            try:
                settings[key] = _parse(key, kinds[key], text)
            except ValueError as error:
                raise InputError(f"--set {assignment}: {key} must be {error}") from error
        recipe = self.with_settings(settings)
        for broken, rule in recipe.rules():
            if broken:
                raise InputError(f"these settings conflict: {rule}")
        return recipe


def _parse(key: str, kind: Any, text: str) -> Any:
    if kind is str:
        return text
    if kind is bool or get_origin(kind) is Literal:
        choices = get_args(kind) or ("false", "true")
        if text.lower() not in choices:
            raise ValueError(" or ".join(choices))
        return text.lower() == "true" if kind is bool else text.lower()
    try:
        value = kind(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < 2**63 or (value == 0 and key not in _MAY_BE_ZERO):
        least = "0 or more" if key in _MAY_BE_ZERO else "above 0"
        raise ValueError(f"a {'whole ' * (kind is int)}number, {least}")
    return value
