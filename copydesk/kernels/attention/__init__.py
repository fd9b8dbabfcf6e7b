"""Multi-head attention over packed sentences: self, causal, cross and cached, in one operation.

Shapes: N query rows, M key rows, H heads, D a head's width, B segments. Queries are [N, H, D] and
keys and values [M, H, D]; rows may lie apart in memory, as slices of one projection do.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from copydesk.kernels.support.shapes import Shapes

# Dropout is a hash of where a weight stands, so no mask is stored and all versions drop alike.
# Every step keeps 32 bits:
#   line = mix(seed + first query row of the segment * H + head)
#   keep = mix(line + key * 2^16 + query) >> 8  >=  dropout * 2^24
#   mix(x):  x ^= x >> 16;  x *= MIX_A;  x ^= x >> 15;  x *= MIX_B;  x ^= x >> 15
MIX_A, MIX_B = 0x21F0AAAD, 0x735A2D97


class Segments(NamedTuple):
    """Where each sentence lies among the rows. A row in no segment gets zeros."""

    starts: Tensor  # [B]
    lengths: Tensor  # [B]
    longest: int  # no less than any length

    @staticmethod
    def of(lengths: Tensor) -> "Segments":
        """Segments one after another, from row 0."""
        return Segments(lengths.cumsum(0) - lengths, lengths, int(lengths.max()))

    @staticmethod
    def even(count: int, length: int, device: torch.device) -> "Segments":
        """Segments one after another, all of one length."""
        starts = torch.arange(0, count * length, length, device=device)
        return Segments(starts, torch.full_like(starts, length), length)

    def places(self) -> Tensor:
        """0, 1, ... up to the longest length."""
        return torch.arange(self.longest, device=self.starts.device)

    def grid(self) -> tuple[Tensor, Tensor]:
        """[B, longest]: each place's row, 0 where there is none, and whether there is one."""
        real = self.places() < self.lengths[:, None]
        return (self.starts[:, None] + self.places()) * real, real


class Plan(NamedTuple):
    """Query segment b attends to key segment b. For a backward pass, segments must not overlap."""

    queries: Segments
    keys: Segments
    # The last query lines up with the last key, so one query after five cached keys sees all five.
    causal: bool = False
    dropout: float = 0.0
    seed: Tensor | None = None  # [1], below 2^31; on the device, so that drawing it never waits


_SHAPES = Shapes(
    "attention",
    q="N H D",
    k="M H D",
    v="M H D",
    d_out="N H D",
    query_starts="B",
    query_lengths="B",
    key_starts="B",
    key_lengths="B",
)


def check_shapes(q: Tensor, k: Tensor, v: Tensor, plan: Plan, d_out: Tensor | None = None) -> None:
    """Raise an `InputError` unless the arguments fit. Each query head needs its own key head."""
    _SHAPES.check(q, k, v, d_out, *plan.queries[:2], *plan.keys[:2])
