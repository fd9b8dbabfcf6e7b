"""The cell in numba: one pass over each row while it is in the first-level cache.

Each inner loop touches few arrays. With more, LLVM cannot rule out overlap and stays scalar.
"""

from typing import Any

import numpy as np
from torch import Tensor

from copydesk.kernels.lstm_cell import BACKWARD, FORWARD
from copydesk.kernels.support.simd import ONE, array, arrays, inner, jit, load, sigmoid, store, tanh
from copydesk.kernels.support.threads import on_threads, share

# Slicing an array costs a tenth of slicing a tensor and converting it.
operand = array


def forward(*tensors: Tensor | None) -> None:
    """The forward pass, as `reference.forward` defines it."""
    FORWARD.check(*tensors)
    _forward(*arrays(*tensors))


def backward(*tensors: Tensor) -> None:
    """The backward pass, as `reference.backward` defines it."""
    BACKWARD.check(*tensors)
    _backward(*arrays(*tensors))


@inner
def _forward_part(
    thread: int,
    threads: int,
    product: Any,
    base: Any,
    countdown: Any,
    countdown_weight: Any,
    cell_before: Any,
    gates: Any,
    cell: Any,
    hidden: Any,
) -> None:
    R, H = cell.shape
    row = np.empty(4 * H, np.float32)
    i, f, g, o = row[:H], row[H : 2 * H], row[2 * H : 3 * H], row[3 * H :]
    for r in share(R, thread, threads):
        recurrent, known = product[r], base[min(r, len(base) - 1)]
        for k in range(4 * H):
            row[k] = load(recurrent, k) + load(known, k)
        if countdown is not None:
            left = countdown[r]
            for k in range(4 * H):
                row[k] += left * countdown_weight[k]
        for k in range(2 * H):
            row[k] = sigmoid(row[k])
        for k in range(H):
            g[k] = tanh(g[k])
        for k in range(H):
            o[k] = sigmoid(o[k])
        saved, before, c, h = gates[r], cell_before[r], cell[r], hidden[r]
        for k in range(4 * H):
            store(saved, k, row[k])
        for k in range(H):
            c[k] = f[k] * before[k] + i[k] * g[k]
        for k in range(H):
            store(h, k, o[k] * tanh(c[k]))


@inner
def _backward_part(
    thread: int,
    threads: int,
    d_hidden: Any,
    d_cell: Any,
    gates: Any,
    cell_before: Any,
    cell: Any,
    d_summed: Any,
    d_cell_before: Any,
) -> None:
    R, H = cell.shape
    row, squashed, d_c = np.empty(4 * H, np.float32), np.empty_like(cell[0]), np.empty_like(cell[0])
    i, f, g, o = row[:H], row[H : 2 * H], row[2 * H : 3 * H], row[3 * H :]
    for r in share(R, thread, threads):
        saved, before, c, d_h, d_after = gates[r], cell_before[r], cell[r], d_hidden[r], d_cell[r]
        d, d_before = d_summed[r], d_cell_before[r]
        d_i, d_f, d_g, d_o = d[:H], d[H : 2 * H], d[2 * H : 3 * H], d[3 * H :]
        for k in range(4 * H):
            row[k] = load(saved, k)
        for k in range(H):
            squashed[k] = tanh(c[k])
        for k in range(H):
            d_c[k] = d_after[k] + load(d_h, k) * o[k] * (ONE - squashed[k] * squashed[k])
        for k in range(H):
            store(d_i, k, d_c[k] * g[k] * i[k] * (ONE - i[k]))
        for k in range(H):
            store(d_f, k, d_c[k] * before[k] * f[k] * (ONE - f[k]))
        for k in range(H):
            store(d_g, k, d_c[k] * i[k] * (ONE - g[k] * g[k]))
        for k in range(H):
            store(d_o, k, load(d_h, k) * squashed[k] * o[k] * (ONE - o[k]))
        for k in range(H):
            d_before[k] += d_c[k] * f[k]


_forward_on_threads = on_threads(_forward_part)


@jit
def _forward(*arguments: Any) -> None:
    _forward_on_threads(arguments[-1].size > 1 << 10, arguments)


_backward_on_threads = on_threads(_backward_part)


@jit
def _backward(*arguments: Any) -> None:
    _backward_on_threads(arguments[-1].size > 1 << 10, arguments)
