"""float32 products computed in 16-bit integers, at up to twice the speed.

`rounding` makes the integers and `tile` multiplies them; this walks the matrices so that both
stay in the cache. Whole numbers add exactly, so a row's result does not depend on its batch or on
the number of threads.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from copydesk.kernels.linear import prepared, reference
from copydesk.kernels.linear.rounding import (
    BLOCK,
    Panels,
    as_stored,
    int8_panels_of,
    panels_of,
    round_block,
)
from copydesk.kernels.support import tile
from copydesk.kernels.support.shapes import Shapes
from copydesk.kernels.support.simd import f32, inner, jit
from copydesk.kernels.support.threads import on_threads, share
from copydesk.kernels.support.tile import PANEL, ROWS, STRIDE
from copydesk.kernels.support.versions import base_of

# With fewer numbers than this in a weight, the plain product is as fast.
SMALL = 1 << 14
_NO_BIAS = np.zeros(0, f32)
_MULTIPLIER = Shapes("linear", weight="O I", bias="O", x="R I")
_PRODUCT = Shapes("linear", a="M K", b="K N", bias="N", out="M N")


def suits(weight: Tensor) -> bool:
    """Whether products with this weight are faster in integers."""
    return weight.numel() >= SMALL and weight.dtype is torch.float32


def multiplier(weight: Tensor, bias: Tensor | None = None) -> Callable[[Tensor], Tensor]:
    """`reference.multiplier`, with the weight rounded once."""
    if not suits(weight):
        return reference.multiplier(weight, bias)
    known = *prepared(weight, _weight_panels), _array(bias)
    N = weight.shape[0]

    def multiply(x: Tensor) -> Tensor:
        _MULTIPLIER.check(weight, bias, x)
        out = np.empty((x.shape[0], N), f32)
        _product(*as_stored(x), *known, out)
        return torch.from_numpy(out)

    return multiply


def product(a: Tensor, b: Tensor, bias: Tensor | None = None, out: Tensor | None = None) -> Tensor:
    """`reference.product`, in integers if it is large enough."""
    # Rounding a number pays only if it is then multiplied by many.
    if not suits(b) or min(*a.shape, b.shape[1]) < 64:
        return reference.product(a, b, bias, out)
    _PRODUCT.check(a, b, bias, out)
    out = a.new_empty(len(a), b.shape[1]) if out is None else out
    is_weight = isinstance(base_of(b), torch.nn.Parameter)
    panels = prepared(b.t(), _weight_panels) if is_weight else panels_of(b.t())
    _product(*as_stored(a), *panels, _array(bias), out.numpy())
    return out


def _weight_panels(weight: Tensor) -> Panels:
    return int8_panels_of(weight) or panels_of(weight)


def _array(bias: Tensor | None) -> np.ndarray:
    return _NO_BIAS if bias is None else bias.numpy(force=torch.is_grad_enabled())


@inner
def _part(
    thread: int, threads: int, x: Any, transposed: bool, b: Any, scales: Any, bias: Any, out: Any
) -> None:
    (runs, panels, half, _, _), (M, N) = b.shape, out.shape
    # Many rows are shared out, so that each is rounded once. Few rows share out the weight.
    rows, columns = range(M), range(panels)
    if BLOCK // 2 * threads <= M:
        rows = share(M, thread, threads)
    else:
        columns = share(panels, thread, threads)
    a, a_scales = np.empty((min(BLOCK, M), STRIDE), np.int16), np.empty(BLOCK, f32)
    edge = np.zeros((min(BLOCK, M), PANEL), f32)  # The last panel may be wider than what is left.
    biases = np.zeros(panels * PANEL, f32)
    for j in range(len(bias)):
        biases[j] = bias[j]
    repeated = np.lib.stride_tricks.as_strided(biases, (BLOCK, len(biases)), (0, 4))

    for first in range(rows.start, rows.stop, BLOCK):
        count = min(BLOCK, rows.stop - first)
        for run in range(runs):
            round_block(x, transposed, first, run, 2 * half, a[:count], a_scales)
            for p in columns:
                left, is_whole = p * PANEL, (p + 1) * PANEL <= N
                into = out[first:, left:] if is_whole else edge[:, :]
                start = into if run else repeated[:, left:]
                _panel(count, a, a_scales, b[run, p], scales[run, left:], start, into)
        if columns.start < panels == columns.stop:
            for i in range(count):
                for j in range(N % PANEL):
                    out[first + i, N - N % PANEL + j] = edge[i, j]


@inner
def _panel(count: int, a: Any, a_scales: Any, b: Any, scales: Any, start: Any, out: Any) -> None:
    i = 0
    while i < count:
        if count - i >= ROWS:
            tile.multiply(ROWS, i, a, a_scales, b, scales, start, out)
            i += ROWS
        elif count - i >= 2:
            tile.multiply(2, i, a, a_scales, b, scales, start, out)
            i += 2
        else:
            tile.multiply(1, i, a, a_scales, b, scales, start, out)
            i += 1


_on_threads = on_threads(_part)


@jit
def _product(*arguments: Any) -> None:
    _on_threads(len(arguments[-1]) * arguments[2].size > 1 << 16, arguments)
