"""Attention in numba: one head of one sentence at a time, in the cache, with no padding between
sentences.

LANES queries go through together, one in each lane. Scores are held as [keys, LANES], so the
softmax runs down the rows and never across a vector. The backward pass recomputes them. A head's
width travels as the length of a tuple, so that numba knows it and unrolls the copies.
"""

from typing import Any

import numpy as np
from torch import Tensor

from copydesk.errors import InputError
from copydesk.kernels.attention import MIX_A, MIX_B, Plan, check_shapes
from copydesk.kernels.support.heads import add_scaled, dot
from copydesk.kernels.support.lanes import LANES, ROWS, fill, get, larger, product, put
from copydesk.kernels.support.simd import array, arrays, exp, f32, inline, inner, jit, load, store
from copydesk.kernels.support.threads import on_threads, share

u32 = np.uint32
_LANE_BITS = LANES.bit_length() - 1
# With no more queries than this in a sentence, as in a search, most lanes would be idle.
FEW = 5


def forward(q: Tensor, k: Tensor, v: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    """The forward pass, as `reference.forward` defines it."""
    check_shapes(q, k, v, plan)
    out = q.new_zeros(q.shape)
    is_step = plan.queries.longest <= FEW and not plan.dropout
    (_step if is_step else _forward)(*_flat(q, k, v, out), *_describe(q, k, plan))
    return out, out


def backward(
    d_out: Tensor, q: Tensor, k: Tensor, v: Tensor, out: Tensor, saved: Tensor, plan: Plan
) -> tuple[Tensor, ...]:
    """The backward pass, as `reference.backward` defines it."""
    check_shapes(q, k, v, plan, d_out)
    grads = tuple(x.new_zeros(x.shape) for x in (q, k, v))
    _backward(*_flat(q, k, v, d_out.contiguous(), *grads), *_describe(q, k, plan))
    return grads


def _flat(*tensors: Tensor) -> list[tuple[np.ndarray, int]]:
    """Each tensor as the run of memory that it spans, and the distance between its rows."""
    runs = []
    for x in tensors:
        (N, H, D), distance = x.shape, x.stride(0)
        runs.append((array(x.as_strided((N and (N - 1) * distance + H * D,), (1,))), distance))
    return runs


def _describe(q: Tensor, k: Tensor, plan: Plan) -> tuple[Any, ...]:
    segments = tuple(arrays(*plan.queries[:2], *plan.keys[:2]))
    if not _lie_within(q.shape[0], *segments[:2], plan.queries.longest):
        raise InputError("attention: a segment lies outside the queries, or exceeds `longest`")
    if not _lie_within(k.shape[0], *segments[2:], plan.keys.longest):
        raise InputError("attention: a segment lies outside the keys, or exceeds `longest`")
    seed = 0 if plan.seed is None else int(plan.seed)
    sizes = q.shape[1], (0,) * q.shape[2], plan.keys.longest
    return segments, *sizes, plan.causal, float(plan.dropout), seed


@jit
def _lie_within(rows: int, starts: Any, lengths: Any, longest: int) -> bool:
    for b in range(len(starts)):
        if lengths[b] and not (0 < lengths[b] <= longest and 0 <= starts[b] <= rows - lengths[b]):
            return False
    return True


@inline
def _head(source: Any, row: int, head: int, width: Any) -> Any:
    start = row * source[1] + head * len(width)
    return source[0][start : start + len(width)]


@inline
def _read(source: Any, row: int, head: int, into: Any, width: Any) -> None:
    numbers = _head(source, row, head, width)
    for d in range(len(width)):
        into[d] = load(numbers, d)


@inline
def _write(target: Any, row: int, head: int, values: Any, width: Any) -> None:
    numbers = _head(target, row, head, width)
    for d in range(len(width)):
        store(numbers, d, values[d])


@inline
def _mix(x: Any) -> Any:
    x = u32(x)
    x = u32(u32(x ^ (x >> 16)) * u32(MIX_A))
    x = u32(u32(x ^ (x >> 15)) * u32(MIX_B))
    return u32(x ^ (x >> 15))


@inner
def _softmax(shares: Any, n: int, reach: int, scale: float) -> None:
    """Down the first n rows of [keys, LANES]. The query in lane i sees keys up to reach + i."""
    flat, top, total = shares.reshape(-1)[: n * LANES], fill(-1e30), fill(1e-30)
    if reach < n - 1:
        for t in range(len(flat)):
            flat[t] = f32(-np.inf) if (t >> _LANE_BITS) > reach + (t & LANES - 1) else flat[t]
    for j in range(n):
        top = larger(top, get(shares, j))
    for j in range(n):
        put(shares, j, (get(shares, j) - top) * fill(scale))
    for t in range(len(flat)):
        flat[t] = f32(0) if flat[t] < f32(-40) else exp(flat[t])  # No slow denormals.
    for j in range(n):
        total = total + get(shares, j)
    for j in range(n):
        put(shares, j, get(shares, j) * (fill(1) / total))


@inner
def _drop(values: Any, out: Any, n: int, line: int, first: int, dropout: float) -> None:
    """out = values after dropout, for [keys, LANES] whose lane 0 is query `first`."""
    source, target = values.reshape(-1), out.reshape(-1)
    start, threshold, gain = u32(_mix(line) + first), u32(dropout * 2**24), f32(1 / (1 - dropout))
    for t in range(n * LANES):
        draw = u32(_mix(start + ((t >> _LANE_BITS) << 16) + (t & LANES - 1)) >> 8)
        target[t] = source[t] * (gain if draw >= threshold else f32(0))


@inner
def _forward_part(
    thread: int,
    threads: int,
    q: Any,
    k: Any,
    v: Any,
    out: Any,
    segments: Any,
    H: int,
    width: Any,
    longest: int,
    causal: bool,
    dropout: float,
    seed: int,
) -> None:
    q_starts, q_lengths, k_starts, k_lengths = segments
    D, K, W = len(width), longest + ROWS, len(width) + -len(width) % LANES
    keys, values = np.zeros((K, W), f32), np.zeros((K, W), f32)
    queries, mixed = np.zeros((W, LANES), f32), np.zeros((W, LANES), f32)
    shares, dropped = np.zeros((K, LANES), f32), np.zeros((K, LANES), f32)
    for b in range(len(q_starts)):
        q_start, q_length, k_length = q_starts[b], q_lengths[b], k_lengths[b]
        for h in share(H, thread, threads):
            for j in range(k_length):
                _read(k, k_starts[b] + j, h, keys[j], width)
                _read(v, k_starts[b] + j, h, values[j], width)
            for first in range(0, q_length, LANES):
                count = min(LANES, q_length - first)
                reach = k_length - (q_length - first) * causal
                n = max(min(k_length, reach + count), 0)
                for i in range(count):
                    _read(q, q_start + first + i, h, queries[:, i], width)
                product(keys, queries, shares, n, D, False)
                _softmax(shares, n, reach, D**-0.5)
                if dropout:
                    _drop(shares, dropped, n, seed + q_start * H + h, first, dropout)
                product(values.T, dropped if dropout else shares, mixed, D, n, False)
                for i in range(count):
                    _write(out, q_start + first + i, h, mixed[:, i], width)


@inner
def _step_part(
    thread: int,
    threads: int,
    q: Any,
    k: Any,
    v: Any,
    out: Any,
    segments: Any,
    H: int,
    width: Any,
    longest: int,
    causal: bool,
    dropout: float,
    seed: int,
) -> None:
    """One query at a time, reading keys and values where they lie, a whole row after another."""
    q_starts, q_lengths, k_starts, k_lengths = segments
    D, shares, mixed = len(width), np.empty((longest, H), f32), np.empty((H, len(width)), f32)
    tops, totals = np.empty(H, f32), np.empty(H, f32)
    for b in share(len(q_starts), thread, threads):
        for i in range(q_lengths[b]):
            row, n = q_starts[b] + i, max(k_lengths[b] - (q_lengths[b] - 1 - i) * causal, 0)
            tops[:], totals[:], mixed[:] = -1e30, 1e-30, 0
            for j in range(n):
                for h in range(H):
                    query, key = row * q[1] + h * D, (k_starts[b] + j) * k[1] + h * D
                    shares[j, h] = dot(q[0], query, k[0], key, width) * f32(D**-0.5)
                    tops[h] = max(tops[h], shares[j, h])
            for j in range(n):
                for h in range(H):
                    shares[j, h] -= tops[h]
            flat = shares.reshape(-1)
            for t in range(n * H):
                flat[t] = exp(max(flat[t], f32(-40)))
            for j in range(n):
                for h in range(H):
                    totals[h] += shares[j, h]
                    value = (k_starts[b] + j) * v[1] + h * D
                    add_scaled(mixed, h * D, v[0], value, shares[j, h], width)
            for h in range(H):
                for d in range(D):
                    mixed[h, d] /= totals[h]
                _write(out, row, h, mixed[h], width)


@inner
def _backward_part(
    thread: int,
    threads: int,
    q: Any,
    k: Any,
    v: Any,
    d_out: Any,
    d_q: Any,
    d_k: Any,
    d_v: Any,
    segments: Any,
    H: int,
    width: Any,
    longest: int,
    causal: bool,
    dropout: float,
    seed: int,
) -> None:
    q_starts, q_lengths, k_starts, k_lengths = segments
    D, K, W = len(width), longest + ROWS, len(width) + -len(width) % LANES
    keys, values, row = np.zeros((K, W), f32), np.zeros((K, W), f32), np.zeros(W, f32)
    narrow, long = np.zeros((3, W, LANES), f32), np.zeros((4, K, LANES), f32)
    queries, d_mixed, d_queries = narrow[0], narrow[1], narrow[2]
    shares, dropped, d_shares, d_scores = long[0], long[1], long[2], long[3]
    # The keys' and values' gradients, and what they are made from, in strips of LANES columns.
    sums, strips = np.zeros((2, W // LANES, K, LANES), f32), np.zeros((2, LANES, LANES), f32)
    for b in range(len(q_starts)):
        q_start, q_length, k_length = q_starts[b], q_lengths[b], k_lengths[b]
        for h in share(H, thread, threads):
            for j in range(k_length):
                _read(k, k_starts[b] + j, h, keys[j], width)
                _read(v, k_starts[b] + j, h, values[j], width)
            for first in range(0, q_length, LANES):
                count = min(LANES, q_length - first)
                reach = k_length - (q_length - first) * causal
                n = max(min(k_length, reach + count), 0)
                for i in range(count):
                    _read(q, q_start + first + i, h, queries[:, i], width)
                    _read(d_out, q_start + first + i, h, d_mixed[:, i], width)
                product(keys, queries, shares, n, D, False)
                _softmax(shares, n, reach, D**-0.5)
                product(values, d_mixed, d_shares, n, D, False)
                if dropout:
                    _drop(shares, dropped, n, seed + q_start * H + h, first, dropout)
                used, mean = dropped if dropout else shares, fill(0)
                for j in range(n):
                    mean = mean + get(used, j) * get(d_shares, j)
                for j in range(n):
                    d_score = get(used, j) * get(d_shares, j) - get(shares, j) * mean
                    put(d_scores, j, d_score * fill(D**-0.5))
                product(keys.T, d_scores, d_queries, D, n, False)
                for i in range(count):
                    _write(d_q, q_start + first + i, h, d_queries[:, i], width)
                for s in range(W // LANES):
                    for i in range(count):
                        for d in range(LANES):
                            strips[0, i, d] = queries[s * LANES + d, i]
                            strips[1, i, d] = d_mixed[s * LANES + d, i]
                    # Rows past n are rounded into the products, and must add nothing.
                    d_scores[n : n + ROWS] = used[n : n + ROWS] = 0
                    product(d_scores, strips[0], sums[0, s], n, count, True)
                    product(used, strips[1], sums[1, s], n, count, True)
            for j in range(k_length):
                for which, target in enumerate((d_k, d_v)):
                    for s in range(W // LANES):
                        put(row, s, get(sums[which, s], j))
                        put(sums[which, s], j, fill(0))
                    _write(target, k_starts[b] + j, h, row, width)


_forward_on_threads = on_threads(_forward_part)


@jit
def _forward(*arguments: Any) -> None:
    _forward_on_threads(len(arguments[0][0]) > 1 << 10, arguments)


_backward_on_threads = on_threads(_backward_part)


@jit
def _backward(*arguments: Any) -> None:
    _backward_on_threads(len(arguments[0][0]) > 1 << 10, arguments)


_step_on_threads = on_threads(_step_part)


@jit
def _step(*arguments: Any) -> None:
    _step_on_threads(len(arguments[0][0]) > 1 << 10, arguments)
