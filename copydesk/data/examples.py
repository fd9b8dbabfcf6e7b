"""What the training loop asks of a system: numbered batches, held-out ones, and samples."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

SAMPLES = 32  # held-out texts that the model rewrites at each validation


class Batch(Protocol):
    @property
    def tokens(self) -> int:
        """How many its loss is the mean of."""


class Examples(Protocol):
    size: int  # in an epoch

    def training(self, step: int, rank: int = 0, processes: int = 1) -> Sequence[Batch]: ...

    def validation(self) -> Mapping[str, Sequence[Batch]]: ...

    def samples(self, model: Any) -> list[tuple[str, str]]:
        """Held-out texts, each with what the model makes of it. A language model has none."""
        return []
