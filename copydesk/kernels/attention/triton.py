"""Fused attention in Triton, after FlashAttention but tiled for sentences.

A program takes one tile of one head of one sentence, and stops at that sentence's length. Tiles
are 16 or 32 tokens, by the batch's longest sentence, where a kernel for long documents would
compute mostly padding. Lengths are read from memory, so new ones compile nothing.

The backward pass is two kernels, one over query tiles and one over key tiles, so that each
gradient has one writer and needs no atomics. Names: `p_` is a pointer, `s_` the distance between
its rows, and a bare name a block in registers.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from copydesk.kernels import attention
from copydesk.kernels.attention import Plan, check_shapes
from copydesk.kernels.support.cards import is_rocm

MIX_A, MIX_B = tl.constexpr(attention.MIX_A), tl.constexpr(attention.MIX_B)
# With 64, the backward kernel for narrow heads takes three quarters of a multiprocessor's registers
# for one program, and half of a tile is padding. With 32, three programs fit.
MAX_TILE = 32
WARPS = 4  # A large tile gets twice as many.


def forward(q: Tensor, k: Tensor, v: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    """The forward pass, as `reference.forward` defines it."""
    check_shapes(q, k, v, plan)
    out, log_totals = q.new_zeros(q.shape), q.new_empty(q.shape[:2], dtype=torch.float32)
    _launch(forward_kernel, plan.queries.longest, plan, q, k, v, out, log_totals)
    return out, log_totals


def backward(
    d_out: Tensor, q: Tensor, k: Tensor, v: Tensor, out: Tensor, log_totals: Tensor, plan: Plan
) -> tuple[Tensor, ...]:
    """The backward pass, as `reference.backward` defines it."""
    check_shapes(q, k, v, plan, d_out)
    d_q, d_k, d_v = (x.new_zeros(x.shape) for x in (q, k, v))
    known = q, k, v, d_out.contiguous(), log_totals, torch.empty_like(log_totals)
    _launch(query_backward_kernel, plan.queries.longest, plan, *known, out, d_q)
    _launch(key_backward_kernel, plan.keys.longest, plan, *known, d_k, d_v)
    return d_q, d_k, d_v


def _launch(kernel: Any, longest: int, plan: Plan, *tensors: Tensor) -> None:
    q, k, v = tensors[:3]
    _, H, D = q.shape
    width = max(triton.next_power_of_2(D), 16)
    widest = 16 if q.dtype is torch.float32 else MAX_TILE  # float32 takes more registers.
    tile = min(max(triton.next_power_of_2(plan.queries.longest), 16), widest)
    # Left to itself, NVIDIA's assembler spills a little to fit more programs. AMD's has no option.
    registers = {} if is_rocm() else {"maxnreg": 255}
    if not longest:
        return
    with torch.cuda.device_of(q):  # Triton launches on the current card, wherever tensors lie.
        kernel[len(plan.queries.starts), H, triton.cdiv(longest, tile)](
            *tensors,
            *(x.contiguous() for x in (*plan.queries[:2], *plan.keys[:2])),
            plan.seed if plan.dropout else None,
            *(x.stride(0) for x in (q, k, v)),
            THRESHOLD=int(plan.dropout * 2**24),
            CAUSAL=plan.causal,
            H=H,
            D=D,
            WIDTH=width,
            TILE=tile,
            num_warps=WARPS * (2 if tile * width > 1024 else 1),
            num_stages=1,
            enable_fp_fusion=True,
            **registers,
        )


@triton.jit
def _segment(p_starts: tl.tensor, p_lengths: tl.tensor) -> tl.tensor:
    b = tl.program_id(0)
    return tl.load(p_starts + b), tl.load(p_lengths + b).to(tl.int32)


@triton.jit
def _cells(
    p_x: tl.tensor,
    s_x: tl.tensor,
    start: tl.tensor,
    places: tl.tensor,
    length: tl.tensor,
    D: tl.constexpr,
    WIDTH: tl.constexpr,
) -> tl.tensor:
    """Pointers [TILE, WIDTH] into this program's head of a sentence, and which of them exist."""
    columns = tl.arange(0, WIDTH)[None, :]
    pointers = (p_x + start * s_x + tl.program_id(1) * D) + (places[:, None] * s_x + columns)
    return pointers, (places[:, None] < length) & (columns < D)


@triton.jit
def _load(
    p_x: tl.tensor,
    s_x: tl.tensor,
    start: tl.tensor,
    places: tl.tensor,
    length: tl.tensor,
    D: tl.constexpr,
    WIDTH: tl.constexpr,
) -> tl.tensor:
    pointers, inside = _cells(p_x, s_x, start, places, length, D, WIDTH)
    return tl.load(pointers, mask=inside, other=0.0)


@triton.jit
def _dot(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    # float32 would otherwise be rounded to TF32.
    return tl.dot(a.to(b.dtype), b, input_precision="ieee")


@triton.jit
def _scores(
    q: tl.tensor,
    k: tl.tensor,
    queries: tl.tensor,
    keys: tl.tensor,
    q_length: tl.tensor,
    k_length: tl.tensor,
    CAUSAL: tl.constexpr,
    D: tl.constexpr,
) -> tl.tensor:
    """[queries, keys], with minus infinity where a query does not see a key."""
    seen = (queries[:, None] < q_length) & (keys[None, :] < k_length)
    if CAUSAL:
        seen &= keys[None, :] <= queries[:, None] + (k_length - q_length)
    return tl.where(seen, _dot(q, tl.trans(k)) * D**-0.5, -float("inf"))


@triton.jit
def _mix(x: tl.tensor) -> tl.tensor:
    x = (x ^ (x >> 16)) * MIX_A
    x = (x ^ (x >> 15)) * MIX_B
    return x ^ (x >> 15)


@triton.jit
def _drop(
    x: tl.tensor,
    p_seed: tl.tensor,
    q_start: tl.tensor,
    queries: tl.tensor,
    keys: tl.tensor,
    THRESHOLD: tl.constexpr,
    H: tl.constexpr,
) -> tl.tensor:
    if THRESHOLD > 0:
        line = _mix((tl.load(p_seed) + q_start * H + tl.program_id(1)).to(tl.uint32))
        draws = _mix(line + (keys[None, :] * 65536 + queries[:, None]).to(tl.uint32)) >> 8
        x = tl.where(draws >= THRESHOLD, x * (1 / (1 - THRESHOLD / 2**24)), 0.0)
    return x


@triton.jit
def _keys_seen(
    first: tl.tensor,
    q_length: tl.tensor,
    k_length: tl.tensor,
    CAUSAL: tl.constexpr,
    TILE: tl.constexpr,
) -> tl.tensor:
    """How many keys the tile of queries from `first` needs."""
    needed = tl.minimum(k_length, k_length - q_length + first + TILE) if CAUSAL else k_length
    return tl.where(first < q_length, needed, 0)


@triton.jit
def forward_kernel(
    p_q: tl.tensor,
    p_k: tl.tensor,
    p_v: tl.tensor,
    p_out: tl.tensor,
    p_log_totals: tl.tensor,
    p_q_starts: tl.tensor,
    p_q_lengths: tl.tensor,
    p_k_starts: tl.tensor,
    p_k_lengths: tl.tensor,
    p_seed: tl.tensor,
    s_q: tl.tensor,
    s_k: tl.tensor,
    s_v: tl.tensor,
    THRESHOLD: tl.constexpr,
    CAUSAL: tl.constexpr,
    H: tl.constexpr,
    D: tl.constexpr,
    WIDTH: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """The program that `forward` launches."""
    q_start, q_length = _segment(p_q_starts, p_q_lengths)
    k_start, k_length = _segment(p_k_starts, p_k_lengths)
    first = tl.program_id(2) * TILE
    queries = first + tl.arange(0, TILE)
    q = _load(p_q, s_q, q_start, queries, q_length, D, WIDTH)

    # The online softmax. `top` starts finite, so that a query that sees nothing gets 0, not NaN.
    top = tl.full([TILE], -1e30, tl.float32)
    total = tl.zeros([TILE], tl.float32)
    out = tl.zeros([TILE, WIDTH], tl.float32)
    for start in range(0, _keys_seen(first, q_length, k_length, CAUSAL, TILE), TILE):
        keys = start + tl.arange(0, TILE)
        k = _load(p_k, s_k, k_start, keys, k_length, D, WIDTH)
        v = _load(p_v, s_v, k_start, keys, k_length, D, WIDTH)
        scores = _scores(q, k, queries, keys, q_length, k_length, CAUSAL, D)
        new_top = tl.maximum(top, tl.max(scores, axis=1))
        shares, rescale = tl.exp(scores - new_top[:, None]), tl.exp(top - new_top)
        total = total * rescale + tl.sum(shares, axis=1)
        shares = _drop(shares, p_seed, q_start, queries, keys, THRESHOLD, H)
        out = out * rescale[:, None] + _dot(shares, v)
        top = new_top

    total = tl.where(total == 0, 1.0, total)
    pointers, inside = _cells(p_out, H * D, q_start, queries, q_length, D, WIDTH)
    tl.store(pointers, out / total[:, None], mask=inside)
    lines = (q_start + queries) * H + tl.program_id(1)
    tl.store(p_log_totals + lines, top + tl.log(total), mask=queries < q_length)


@triton.jit
def query_backward_kernel(
    p_q: tl.tensor,
    p_k: tl.tensor,
    p_v: tl.tensor,
    p_d_out: tl.tensor,
    p_log_totals: tl.tensor,
    p_means: tl.tensor,  # written: each query's out · d_out, which the softmax's gradient needs
    p_out: tl.tensor,
    p_d_q: tl.tensor,
    p_q_starts: tl.tensor,
    p_q_lengths: tl.tensor,
    p_k_starts: tl.tensor,
    p_k_lengths: tl.tensor,
    p_seed: tl.tensor,
    s_q: tl.tensor,
    s_k: tl.tensor,
    s_v: tl.tensor,
    THRESHOLD: tl.constexpr,
    CAUSAL: tl.constexpr,
    H: tl.constexpr,
    D: tl.constexpr,
    WIDTH: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """The gradient of the queries."""
    q_start, q_length = _segment(p_q_starts, p_q_lengths)
    k_start, k_length = _segment(p_k_starts, p_k_lengths)
    first = tl.program_id(2) * TILE
    queries = first + tl.arange(0, TILE)
    lines = (q_start + queries) * H + tl.program_id(1)
    q = _load(p_q, s_q, q_start, queries, q_length, D, WIDTH)
    d_out = _load(p_d_out, H * D, q_start, queries, q_length, D, WIDTH)
    out = _load(p_out, H * D, q_start, queries, q_length, D, WIDTH)
    log_totals = tl.load(p_log_totals + lines, mask=queries < q_length, other=0.0)
    means = tl.sum(out.to(tl.float32) * d_out.to(tl.float32), axis=1)
    tl.store(p_means + lines, means, mask=queries < q_length)

    d_q = tl.zeros([TILE, WIDTH], tl.float32)
    for start in range(0, _keys_seen(first, q_length, k_length, CAUSAL, TILE), TILE):
        keys = start + tl.arange(0, TILE)
        k = _load(p_k, s_k, k_start, keys, k_length, D, WIDTH)
        v = _load(p_v, s_v, k_start, keys, k_length, D, WIDTH)
        scores = _scores(q, k, queries, keys, q_length, k_length, CAUSAL, D)
        d_shares = _drop(_dot(d_out, tl.trans(v)), p_seed, q_start, queries, keys, THRESHOLD, H)
        d_q += _dot(tl.exp(scores - log_totals[:, None]) * (d_shares - means[:, None]), k)
    pointers, inside = _cells(p_d_q, H * D, q_start, queries, q_length, D, WIDTH)
    tl.store(pointers, d_q * D**-0.5, mask=inside)


@triton.jit
def key_backward_kernel(
    p_q: tl.tensor,
    p_k: tl.tensor,
    p_v: tl.tensor,
    p_d_out: tl.tensor,
    p_log_totals: tl.tensor,
    p_means: tl.tensor,
    p_d_k: tl.tensor,
    p_d_v: tl.tensor,
    p_q_starts: tl.tensor,
    p_q_lengths: tl.tensor,
    p_k_starts: tl.tensor,
    p_k_lengths: tl.tensor,
    p_seed: tl.tensor,
    s_q: tl.tensor,
    s_k: tl.tensor,
    s_v: tl.tensor,
    THRESHOLD: tl.constexpr,
    CAUSAL: tl.constexpr,
    H: tl.constexpr,
    D: tl.constexpr,
    WIDTH: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """The gradients of the keys and the values."""
    q_start, q_length = _segment(p_q_starts, p_q_lengths)
    k_start, k_length = _segment(p_k_starts, p_k_lengths)
    first = tl.program_id(2) * TILE
    keys = first + tl.arange(0, TILE)
    k = _load(p_k, s_k, k_start, keys, k_length, D, WIDTH)
    v = _load(p_v, s_v, k_start, keys, k_length, D, WIDTH)

    d_k = tl.zeros([TILE, WIDTH], tl.float32)
    d_v = tl.zeros([TILE, WIDTH], tl.float32)
    earliest = tl.maximum(first - (k_length - q_length), 0) if CAUSAL else 0
    for start in range(earliest, tl.where(first < k_length, q_length, 0), TILE):
        queries = start + tl.arange(0, TILE)
        lines = (q_start + queries) * H + tl.program_id(1)
        q = _load(p_q, s_q, q_start, queries, q_length, D, WIDTH)
        d_out = _load(p_d_out, H * D, q_start, queries, q_length, D, WIDTH)
        log_totals = tl.load(p_log_totals + lines, mask=queries < q_length, other=0.0)
        means = tl.load(p_means + lines, mask=queries < q_length, other=0.0)
        scores = _scores(q, k, queries, keys, q_length, k_length, CAUSAL, D)
        shares = tl.exp(scores - log_totals[:, None])
        used = _drop(shares, p_seed, q_start, queries, keys, THRESHOLD, H)
        d_v += _dot(tl.trans(used.to(q.dtype)), d_out)
        d_scores = used * _dot(d_out, tl.trans(v)) - shares * means[:, None]
        d_k += _dot(tl.trans(d_scores.to(q.dtype)), q)
    pointers, inside = _cells(p_d_k, H * D, k_start, keys, k_length, D, WIDTH)
    tl.store(pointers, d_k * D**-0.5, mask=inside)
    pointers, inside = _cells(p_d_v, H * D, k_start, keys, k_length, D, WIDTH)
    tl.store(pointers, d_v, mask=inside)
