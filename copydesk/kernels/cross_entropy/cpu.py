"""In numba: a row is read from memory once, and its exponentials are computed once."""

from typing import Any

import numpy as np
from torch import Tensor

from copydesk.kernels.cross_entropy import FORWARD
from copydesk.kernels.support.lanes import LANES, fill, get, larger, put
from copydesk.kernels.support.simd import arrays, exp, f32, inner, jit, load, store
from copydesk.kernels.support.threads import on_threads, share


def forward(logits: Tensor, targets: Tensor, sums: Tensor) -> None:
    """The forward pass, as `reference.forward` defines it."""
    FORWARD.check(logits, targets, sums)
    _forward(*arrays(logits, targets, sums))


@inner
def _forward_part(thread: int, threads: int, logits: Any, targets: Any, sums: Any) -> None:
    V = logits.shape[1]
    padded, tops = np.full(V + -V % LANES, -np.inf, f32), np.empty(LANES, f32)
    for r in share(len(logits), thread, threads):
        row, target = logits[r], targets[r] if targets[r] < V else -1
        if target < 0 and sums[r, 1] == -np.inf:
            row[:] = 0
            continue
        for j in range(V):
            padded[j] = load(row, j)
        right, highest = padded[target] if target >= 0 else f32(-np.inf), fill(-np.inf)
        for j in range(len(padded) // LANES):
            highest = larger(highest, get(padded, j))
        put(tops, 0, highest)
        top, total = tops.max(), f32(0)
        for j in range(V):
            padded[j] = exp(max(padded[j] - top, f32(-40)))  # No slow denormals.
            total += padded[j]
        sums[r, 0] = np.logaddexp(sums[r, 0], top + np.log(total))
        sums[r, 1] = np.logaddexp(sums[r, 1], right)
        scale = f32(np.exp(top - sums[r, 0]))
        for j in range(V):
            store(row, j, padded[j] * scale)
        if target >= 0:
            store(row, target, np.exp(right - sums[r, 0]) - np.exp(right - sums[r, 1]))


_forward_on_threads = on_threads(_forward_part)


@jit
def _forward(*arguments: Any) -> None:
    _forward_on_threads(arguments[0].size > 1 << 13, arguments)
