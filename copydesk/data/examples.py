"""What the training loop asks of a system: numbered batches, held-out ones, and samples.

The examples of a run are numbered, and an example's number alone picks its text and its noise. So
resuming needs no state but the step, and two processes or two accumulated batches see just what
one process would in a batch of twice the size.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar

from copydesk.data.recipe import Recipe


class Batch(Protocol):
    """Whatever an objective takes."""

    @property
    def tokens(self) -> int:
        """The number of tokens that the batch's loss is the mean of."""


B = TypeVar("B", bound=Batch)
T = TypeVar("T")


class Examples(ABC, Generic[B]):
    """The source of a run's batches. Each system has a subclass."""

    recipe: Recipe
    size: int  # the examples in an epoch

    def training(self, step: int, rank: int = 0, processes: int = 1) -> list[B]:
        """The batches of one update in one process."""
        size, count = self.recipe.batch, self.recipe.accumulate
        first = (step * processes + rank) * count
        numbers = (range(n * size, (n + 1) * size) for n in range(first, first + count))
        return [self.training_batch(each, step) for each in numbers]

    @abstractmethod
    def training_batch(self, numbers: range, step: int) -> B:
        """The examples with these numbers, as one batch."""

    @abstractmethod
    def validation(self) -> Mapping[str, Sequence[B]]:
        """The held-out batches, in named sets. They are the same at every call."""

    @abstractmethod
    def samples(self, model: Any) -> list[tuple[str, str]]:
        """A few held-out texts, each with what the model makes of it."""

    def in_batches(self, items: Sequence[T]) -> list[Sequence[T]]:
        """The items, cut into pieces of the recipe's batch size."""
        size = self.recipe.batch
        return [items[i : i + size] for i in range(0, len(items), size)]
