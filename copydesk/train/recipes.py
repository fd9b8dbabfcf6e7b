"""Recipes: functions that return everything a run depends on, apart from its text."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from copydesk.models.compressor import CompressorConfig
from copydesk.text.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's (section 4.2)."""

    model: CompressorConfig = CompressorConfig()
    # Text
    vocabulary: int = 20_000
    min_words: int = 3
    max_words: int = 100
    pairs: bool = False  # lines are source<TAB>target, with no noise: the supervised baseline
    # Noise
    add: str = "words"
    donors: int = 2
    related_donors: bool = False  # donors that share a word with the sentence
    add_least: float = 0.4
    add_most: float = 0.6
    max_source: int = 1000  # tokens; add_most gives way where it would pass this
    shuffle: str = "bigram"
    drop_share: float = 0.0  # this share of sentences loses words and gains none
    permute_slots: bool = False
    countdown_jitter: int = 0  # the countdown is off by up to this many words
    # Optimisation
    batch: int = 128
    accumulate: int = 1  # batches in an update
    epochs: float = 4
    steps: int = 0  # if not 0, stop after this many updates, should that come first
    learning_rate: float = 5e-4
    schedule: str = "staircase"  # x 0.9 every 10,000 updates; "linear" falls to 0 at the end
    warmup: int = 0
    clip: float = 2.0
    seed: int = 0
    # Output
    validate_every: int = 1000
    int8: bool = False

    def total_steps(self, sentences: int, processes: int = 1) -> int:
        steps = math.ceil(self.epochs * sentences / (self.batch * self.accumulate * processes))
        return min(steps, self.steps or steps)

    def rate_at(self, step: int, total: int) -> float:
        """The learning rate of update `step`, counted from 0."""
        decay = 0.9 ** (step // 10_000) if self.schedule == "staircase" else 1 - step / total
        warmup = min(self.warmup, total // 10)
        return self.learning_rate * decay * min(1, (step + 1) / (warmup + 1))

    def settings(self) -> dict[str, Any]:
        """Every setting by the name that `--set` knows it by."""
        flat = dataclasses.asdict(self)
        return flat.pop("model") | flat


def paper() -> Recipe:
    """The paper's size, noise and schedule."""
    return Recipe()


def small() -> Recipe:
    """The paper's model and noise, shrunk to minutes on a CPU: the base of the ablations."""
    return Recipe(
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


def dae() -> Recipe:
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
    return Recipe(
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
        epochs=40,
        steps=13_000,
        learning_rate=2e-3,
        schedule="linear",
        warmup=200,
        int8=True,
    )


def tiny() -> Recipe:
    """Seconds of training, for tests."""
    base = dae()
    model = replace(base.model, width=16, hidden=32, layers=1, beam=2)
    return replace(
        base, model=model, vocabulary=500, batch=16, steps=100, learning_rate=1e-2, int8=False
    )


RECIPES: dict[str, Callable[[], Recipe]] = {f.__name__: f for f in (paper, small, dae, tiny)}

_CHOICES = {
    "add": ("words", "phrases"),
    "shuffle": ("none", "unigram", "bigram"),
    "schedule": ("staircase", "linear"),
    "sentence_encoder": ("none", "glove"),
}
_MAY_BE_ZERO = """add_least add_most drop_share countdown_jitter steps warmup seed sentence_width
    output_words donors""".split()


def from_settings(settings: dict[str, Any]) -> Recipe:
    rest = dict(settings)
    model = {field.name: rest.pop(field.name) for field in dataclasses.fields(CompressorConfig)}
    return Recipe(CompressorConfig(**model), **rest)


def change(recipe: Recipe, assignments: Iterable[str]) -> Recipe:
    """`recipe` with each "key=value" applied."""
    settings = recipe.settings()
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        if key not in settings:
            raise InputError(f"--set {assignment}: the settings are {', '.join(sorted(settings))}")
        try:
            settings[key] = _parse(key, text)
        except ValueError as error:
            raise InputError(f"--set {assignment}: {key} must be {error}") from error
    recipe = from_settings(settings)
    model = recipe.model
    for broken, rule in (
        (model.hidden % 2, "hidden must be even: the encoder's directions have half each"),
        (recipe.add_least > recipe.add_most, "add_least must not exceed add_most"),
        (recipe.min_words > recipe.max_words, "min_words must not exceed max_words"),
        (recipe.drop_share > 1, "drop_share must not exceed 1"),
        (model.keep_order and not model.copy, "keep_order=true needs copy=true"),
        (model.keep_order and recipe.pairs, "pairs=true needs keep_order=false"),
        (model.keep_order and recipe.shuffle != "none", "a shuffle needs keep_order=false"),
    ):
        if broken:
            raise InputError(f"--set: {rule}")
    return recipe


def _parse(key: str, text: str) -> Any:
    kind = {f.name: f.type for c in (Recipe, CompressorConfig) for f in dataclasses.fields(c)}[key]
    if kind in (bool, str):
        choices = _CHOICES.get(key, ("false", "true"))
        if text.lower() not in choices:
            raise ValueError(" or ".join(choices))
        return text.lower() == "true" if kind is bool else text.lower()
    try:
        value = int(text) if kind is int else float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf or (value == 0 and key not in _MAY_BE_ZERO):
        least = "0 or more" if key in _MAY_BE_ZERO else "above 0"
        raise ValueError(f"a {'whole ' * (kind is int)}number, {least}")
    return value
