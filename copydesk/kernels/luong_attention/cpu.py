"""The attention step in numba. It reads each source up to its length, and no padding."""

from typing import Any

import numpy as np
from torch import Tensor

from copydesk.errors import InputError
from copydesk.kernels.luong_attention import BACKWARD, FORWARD
from copydesk.kernels.support.simd import arrays, exp, f32, inner, jit, load, store
from copydesk.kernels.support.threads import on_threads, share


def forward(*tensors: Tensor) -> None:
    """The forward pass, as `reference.forward` defines it."""
    FORWARD.check(*tensors)
    _forward(*arrays(*tensors))


def backward(*tensors: Tensor) -> None:
    """The backward pass, as `reference.backward` defines it."""
    BACKWARD.check(*tensors)
    _backward(*arrays(*tensors))


@inner
def _check_sources(keys: Any, lengths: Any, owners: Any) -> None:
    B, S, _ = keys.shape
    for b in owners:
        if not 0 <= b < B:
            raise InputError("luong_attention: an owner is not one of the sources")
        if not 0 <= lengths[b] <= S:
            raise InputError("luong_attention: a length lies outside the keys")


@inner
def _dots(vector: Any, matrix: Any, length: int, out: Any, scratch: Any) -> None:
    """out[s] = vector · matrix[s] for s below `length`, and 0 from there on."""
    for k in range(len(scratch)):
        scratch[k] = load(vector, k)
    for s in range(length):
        row, total = matrix[s], f32(0)
        for k in range(len(scratch)):
            total += scratch[k] * load(row, k)
        out[s] = total
    out[length:] = 0


@inner
def _add_rows(shares: Any, matrix: Any, length: int, out: Any, scratch: Any) -> None:
    """out += the sum of shares[s] * matrix[s] for s below `length`."""
    for k in range(len(scratch)):
        scratch[k] = load(out, k)
    for s in range(length):
        row, weight = matrix[s], shares[s]
        for k in range(len(scratch)):
            scratch[k] += weight * load(row, k)
    for k in range(len(scratch)):
        store(out, k, scratch[k])


@inner
def _forward_part(
    thread: int,
    threads: int,
    query: Any,
    keys: Any,
    values: Any,
    lengths: Any,
    owners: Any,
    weights: Any,
    context: Any,
) -> None:
    scratch = np.empty(query.shape[1], np.float32)
    for r in share(len(query), thread, threads):
        b, w = owners[r], weights[r]
        length = lengths[b]
        _dots(query[r], keys[b], length, w, scratch)
        top, total = f32(-np.inf), f32(0)
        for s in range(length):
            top = max(top, w[s])
        for s in range(length):
            # A share under e^-40 changes nothing, and products of such would be slow denormals.
            w[s] = f32(0) if w[s] - top < f32(-40) else exp(w[s] - top)
            total += w[s]
        for s in range(length):
            w[s] /= total
        context[r] = 0
        _add_rows(w, values[b], length, context[r], scratch)


@inner
def _backward_part(
    thread: int,
    threads: int,
    d_context: Any,
    keys: Any,
    values: Any,
    lengths: Any,
    owners: Any,
    weights: Any,
    d_scores: Any,
    d_query: Any,
) -> None:
    scratch = np.empty(d_context.shape[1], np.float32)
    for r in share(len(d_context), thread, threads):
        b, w, d = owners[r], weights[r], d_scores[r]
        length = lengths[b]
        _dots(d_context[r], values[b], length, d, scratch)
        mean = f32(0)
        for s in range(length):
            mean += w[s] * d[s]
        for s in range(length):
            d[s] = w[s] * (d[s] - mean)
        _add_rows(d, keys[b], length, d_query[r], scratch)


_forward_on_threads = on_threads(_forward_part)


@jit
def _forward(*arguments: Any) -> None:
    _check_sources(arguments[1], arguments[3], arguments[4])
    _forward_on_threads(arguments[0].size > 1 << 10, arguments)


_backward_on_threads = on_threads(_backward_part)


@jit
def _backward(*arguments: Any) -> None:
    _check_sources(arguments[1], arguments[3], arguments[4])
    _backward_on_threads(arguments[0].size > 1 << 10, arguments)
