"""Sentences of different lengths as one matrix of rows, step after step.

Sentences are ranked longest first, so those still running at a step are the first few:

    lengths 2, 3, 1   ->   step 0: b0 a0 c0 | step 1: b1 a1 | step 2: b2

Libraries compile or record per shape, so a few filler rows round the shapes up. A filler row
continues a sentence that has ended: it affects no real row, and no loss reads it. On a CPU they
are a few in a hundred. On a GPU every step is filled, so that one CUDA graph serves many batches.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True)
class Packing:
    """Where each token of a batch lies among the packed rows."""

    sizes: tuple[int, ...]  # rows in each step
    lengths: Tensor  # [B]
    order: Tensor  # [B] the sentence at each rank
    sentence: Tensor  # [N] each row's sentence
    position: Tensor  # [N] and its place there
    last: Tensor  # [B] the row of each sentence's last token
    mirror: Tensor  # [N] the row that takes this one's place when each sentence is reversed

    @staticmethod
    def of(lengths: np.ndarray, device: torch.device, dense: bool | None = None) -> "Packing":
        """Pack sentences of at least one token each. `dense` is the GPU's layout."""
        B, T = len(lengths), int(lengths.max())
        if device.type == "cuda" if dense is None else dense:
            sizes = np.full(T + -T % 16, B)
        else:
            sizes = _round_up((lengths[:, None] > np.arange(T)).sum(axis=0), B)
        starts = np.cumsum(sizes) - sizes
        order = np.argsort(-lengths, kind="stable")
        position = np.repeat(np.arange(len(sizes)), sizes)
        rank = np.arange(len(position)) - starts[position]
        length = lengths[order[rank]]
        mirror = starts[np.where(position < length, length - 1 - position, position)] + rank
        last = starts[lengths - 1] + np.argsort(order)
        indices = (lengths, order, order[rank], position, last, mirror)
        return Packing(tuple(sizes.tolist()), *(torch.as_tensor(x).to(device) for x in indices))

    @property
    def real(self) -> Tensor:
        """[N] false for filler rows."""
        return self.position < self.lengths[self.sentence]

    def pack(self, padded: Tensor) -> Tensor:
        """[B, T, ...] -> [N, ...]"""
        T = padded.shape[1]
        slots = self.sentence * T + self.position.clamp(max=T - 1)
        return padded.flatten(0, 1).index_select(0, slots)

    def unpack(self, rows: Tensor) -> Tensor:
        """[N, ...] -> [B, steps, ...]. What lies past a sentence's length means nothing."""
        B, T = len(self.lengths), len(self.sizes)
        padded = rows.new_zeros(B * T, *rows.shape[1:])
        return padded.index_copy_(0, self.sentence * T + self.position, rows).unflatten(0, (B, T))


def _round_up(sizes: np.ndarray, limit: int) -> np.ndarray:
    """Make each size a multiple of 8 and their sum one of 128, as far as `limit` allows."""
    sizes = np.minimum(sizes + -sizes % 8, limit)
    room = limit - sizes
    return sizes + np.clip(-sizes.sum() % 128 - (np.cumsum(room) - room), 0, room)
