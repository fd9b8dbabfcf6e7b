"""What every recipe has, and changing a recipe with "key=value"."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from copydesk.errors import InputError
from copydesk.settings import PositiveFloat, PositiveInt, parse


@dataclass(frozen=True)
class Recipe:
    """Everything a run depends on, apart from its text. The defaults are paper A's (4.2)."""

    model: Any  # a frozen dataclass
    batch: PositiveInt = 128
    accumulate: PositiveInt = 1  # batches in an update
    epochs: PositiveFloat = 4
    steps: int = 0  # if not 0, stop after this many updates, should that come first
    learning_rate: PositiveFloat = 5e-4
    # A staircase is x 0.9 every 10,000 updates. A linear schedule falls to 0 at the end.
    schedule: Literal["staircase", "linear", "constant"] = "staircase"
    warmup: int = 0
    clip: PositiveFloat = 2.0
    seed: int = 0
    validate_every: PositiveInt = 1000
    int8: bool = False  # how the model's weights are stored

    # Whether the run's folder holds the latest model, and not that with the lowest held-out loss.
    keeps_latest: ClassVar[bool] = False

    def total_steps(self, examples: int, processes: int = 1) -> int:
        """The updates in a run that has so many `examples` in an epoch."""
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

    def rules(self) -> Iterator[tuple[object, str]]:
        """Each rule between settings: whether it is broken, and how to say so."""
        yield from ()

    def settings(self) -> dict[str, Any]:
        """Every setting by the name that `--set` knows it by."""
        flat = dataclasses.asdict(self)
        return flat.pop("model") | flat

    def with_settings(self, settings: dict[str, Any]) -> Self:
        """This recipe with new values, its model's included. They are not checked."""
        own = {field.name for field in dataclasses.fields(self)}
        model = replace(self.model, **{k: v for k, v in settings.items() if k not in own})
        return replace(self, model=model, **{k: v for k, v in settings.items() if k in own})

    def change(self, assignments: Iterable[str], fixed: dict[str, Any] | None = None) -> Self:
        """This recipe with each "key=value" applied. `fixed` is the shape of a starting model."""
        fixed = fixed or {}
        settings = self.settings() | fixed
        for assignment in assignments:
            key, _, text = (part.strip() for part in assignment.partition("="))
            if key not in settings:
                known = ", ".join(sorted(settings))
                raise InputError(f"--set {assignment}: the settings are {known}")
            owner = self if key in vars(self) else self.model
            try:
                settings[key] = parse(type(owner), key, text)
            except ValueError as error:
                raise InputError(f"--set {assignment}: {key} must be {error}") from error
        if settings | fixed != settings:
            raise InputError("--set cannot change the shape of the model that --from names")
        recipe = self.with_settings(settings)
        for broken, rule in recipe.rules():
            if broken:
                raise InputError(f"these settings conflict: {rule}")
        return recipe
