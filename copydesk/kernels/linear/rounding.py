"""float32 rows as 16-bit integers, and a weight as the panels that `tile.multiply` reads.

Each run of at most DEPTH numbers in a row is scaled to the same Euclidean length. By
Cauchy-Schwarz no sum of products can then pass 32 bits, and rounding adds an error of about 1 part
in 5,000, where bfloat16 adds 1 in 600. A run is short so that one large number, such as the right
word's in a softmax gradient, coarsens few others.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from copydesk.kernels.support.simd import f32, inline, inner, jit
from copydesk.kernels.support.threads import on_threads, share
from copydesk.kernels.support.tile import DEPTH, PANEL, STRIDE

LENGTH = f32(32_000)
BLOCK = 96  # rows rounded at a time: a multiple of a panel and of a tile


class Panels(NamedTuple):
    """A matrix [N, K], cut into runs of D numbers and panels of rows, with zeros to fill both."""

    levels: np.ndarray  # [runs, panels, D / 2, PANEL, 2] int16 or int8
    scales: np.ndarray  # [runs, panels * PANEL]


def as_stored(x: Tensor) -> tuple[np.ndarray, bool]:
    """A matrix as contiguous memory, and whether that holds its transpose."""
    array = x.numpy(force=torch.is_grad_enabled())
    if array.flags.c_contiguous or not array.flags.f_contiguous:
        return np.ascontiguousarray(array), False
    return array.T, True


def panels_of(matrix: Tensor) -> Panels:
    """A float32 matrix, rounded and laid out in panels."""
    (N, K), runs = matrix.shape, max(-(-matrix.shape[1] // DEPTH), 1)
    levels = torch.empty(runs, -(-N // PANEL), -(-K // (2 * runs)), PANEL, 2, dtype=torch.int16)
    panels = Panels(levels.numpy(), np.zeros((runs, N + -N % PANEL), f32))
    _lay_out(*as_stored(matrix), *panels)
    return panels


def int8_panels_of(weight: Tensor) -> Panels | None:
    """A weight stored as int8 (see `models/quantising.py`) fits in half the room, exactly."""
    # The first row alone rules out most others.
    if _as_levels(weight[:1]) is None or (found := _as_levels(weight)) is None:
        return None
    levels, scales = found
    (N, K), runs = weight.shape, -(-weight.shape[1] // DEPTH)
    pairs = pad(levels.to(torch.int8), (0, -K % (2 * runs), 0, -N % PANEL)).contiguous()
    pairs = pairs.view(torch.int16).unflatten(0, (-1, PANEL)).unflatten(2, (runs, -1))
    levels = pairs.permute(2, 0, 3, 1).contiguous()[..., None].view(torch.int8)
    return Panels(levels.numpy(), pad(scales[:, 0], (0, -N % PANEL)).repeat(runs, 1).numpy())


def _as_levels(rows: Tensor) -> tuple[Tensor, Tensor] | None:
    """A row's scale is its least step from 0, or else a 127th of its greatest."""
    sizes = rows.abs()
    finest = sizes.amax(dim=1, keepdim=True).clamp(min=1e-30) / 127
    least = torch.threshold_(sizes, 0, torch.inf).amin(dim=1, keepdim=True)
    for scales in (torch.where(least.isfinite(), least, finest).maximum(finest), finest):
        exact = torch.div(rows, scales, out=sizes)
        levels = exact.round()
        if exact.sub_(levels).abs_().max() < 1e-3:
            return levels, scales
    return None


@inline
def _level(x: Any) -> Any:
    """Adding 1.5 * 2^23 leaves the nearest whole number in the low bits."""
    return np.int16(f32(x + f32(3 << 22)).view(np.int32))


@inline
def _scale(squares: Any) -> Any:
    return (np.sqrt(squares) + f32(1e-17)) / LENGTH  # Never 0, and NaN stays NaN.


@inner
def round_block(
    x: Any, transposed: bool, first: int, run: int, D: int, levels: Any, scales: Any
) -> None:
    """One run of the rows from `first` on, into `levels` [rows, STRIDE] and `scales` [rows]."""
    count, start = len(levels), run * D
    depth = max(min(D, x.shape[0 if transposed else 1] - start), 0)
    if transposed:
        gains = np.zeros(count, f32)
        for k in range(depth):
            column = x[start + k][first : first + count]
            for i in range(count):
                gains[i] += column[i] * column[i]
        for i in range(count):
            scales[i] = _scale(gains[i])
            gains[i] = f32(1) / scales[i]
        # Rounded as they lie, which vectorises, and then turned a pair at a time.
        turned, pairs = np.zeros((8, count), np.int32), levels.view(np.int32)
        for base in range(0, D // 2, 8):
            for p in range(min(8, D // 2 - base)):
                k, into = 2 * (base + p), turned[p]
                low = x[start + k][first : first + count] if k < depth else gains[:0]
                high = x[start + k + 1][first : first + count] if k + 1 < depth else gains[:0]
                for i in range(len(low)):
                    into[i] = np.uint16(_level(low[i] * gains[i]))
                for i in range(len(high)):
                    into[i] |= np.int32(_level(high[i] * gains[i])) << 16
            for i in range(count):
                for p in range(min(8, D // 2 - base)):
                    pairs[i, np.uintp(base + p)] = turned[p, i]
    else:
        for i in range(count):
            row, into, squares = x[first + i][start : start + depth], levels[i], f32(0)
            for k in range(depth):
                squares += row[k] * row[k]
            scales[i] = _scale(squares)
            gain = f32(1) / scales[i]
            for k in range(depth):
                into[k] = _level(row[k] * gain)
    for i in range(count):
        for k in range(depth, D):
            levels[i, k] = 0


@inner
def _lay_out_part(
    thread: int, threads: int, x: Any, transposed: bool, levels: Any, scales: Any
) -> None:
    (runs, panels, half, _, _), N = levels.shape, x.shape[1 if transposed else 0]
    block = np.zeros((BLOCK, STRIDE), np.int16)
    pairs, laid = block.view(np.int32), levels.reshape(runs, panels, half, -1).view(np.int32)
    for job in share(runs * -(-N // BLOCK), thread, threads):
        run, first = job % runs, job // runs * BLOCK
        count = min(BLOCK, N - first)
        round_block(x, transposed, first, run, 2 * half, block[:count], scales[run, first:])
        for p in range(-(-count // PANEL)):
            rows, panel = pairs[p * PANEL :], laid[run, first // PANEL + p]
            for k in range(half):
                for j in range(PANEL):
                    panel[k, j] = rows[j, k]


_lay_out_on_threads = on_threads(_lay_out_part)


@jit
def _lay_out(*arguments: Any) -> None:
    _lay_out_on_threads(arguments[0].size > 1 << 15, arguments)
