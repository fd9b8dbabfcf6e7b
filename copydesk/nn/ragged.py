"""Sentences of different lengths, one after another in one list of rows, as transformers read them.

A few filler rows at the end round the count up, since libraries compile for each shape. They
belong to no segment, so nothing attends to them, and no loss reads them.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from copydesk.kernels.attention import Segments


class Ragged(NamedTuple):
    """A batch of sentences, with one row for each token."""

    ids: Tensor  # [N]
    positions: Tensor  # [N]
    styles: Tensor  # [N]
    segments: Segments

    @staticmethod
    def of(sentences: Sequence[Sequence[int]], styles: Sequence[int]) -> "Ragged":
        """Lay out sentences of ids, each with its style."""
        return Ragged(
            flatten(sentences),
            flatten([range(len(sentence)) for sentence in sentences]),
            flatten([[style] * len(s) for s, style in zip(sentences, styles, strict=True)]),
            Segments.of(torch.tensor([len(sentence) for sentence in sentences])),
        )

    def to(self, device: torch.device) -> "Ragged":
        """The same batch on another device."""
        starts, lengths, longest = self.segments
        segments = Segments(starts.to(device), lengths.to(device), longest)
        return Ragged(
            self.ids.to(device), self.positions.to(device), self.styles.to(device), segments
        )


def flatten(rows: Sequence[Sequence[int]], fill: int = 0) -> Tensor:
    """One number for each row of a `Ragged` of these lengths, its filler included."""
    flat = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(np.pad(flat, (0, filler(len(flat))), constant_values=fill))


def filler(rows: int) -> int:
    """The rows to add so that there are only 16 counts between one power of two and the next."""
    return -rows % max(1 << max(rows.bit_length() - 5, 0), 8)
