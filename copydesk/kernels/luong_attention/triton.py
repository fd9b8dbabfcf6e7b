"""The attention step in Triton. One program serves one row, and walks its source in tiles.

Each row has one query and its own source, so there is no matrix product for tensor cores: the
cost is reading the keys and values, once each and only up to the source's length.

A score is stored and read back by threads that may differ, with a barrier between. Names: `p_` is
a pointer, and a bare name is a block in registers.
"""

import triton
import triton.language as tl
from torch import Tensor

from copydesk.kernels.luong_attention import BACKWARD, FORWARD

# Numbers in a tile of keys or values: 32 for each thread of 8 warps.
TILE = 8192
MAX_SPAN = 32  # source positions in a tile
WARPS = 8


def forward(query: Tensor, keys: Tensor, *rest: Tensor) -> None:
    """The forward pass, as `reference.forward` defines it."""
    FORWARD.check_contiguous(query, keys, *rest)
    forward_kernel[(len(query),)](query, keys, *rest, keys.shape[1], **_layout(keys))


def backward(d_context: Tensor, keys: Tensor, *rest: Tensor) -> None:
    """The backward pass, as `reference.backward` defines it."""
    BACKWARD.check_contiguous(d_context, keys, *rest)
    backward_kernel[(len(d_context),)](d_context, keys, *rest, keys.shape[1], **_layout(keys))


def _layout(keys: Tensor) -> dict[str, int]:
    D = keys.shape[2]
    width = triton.next_power_of_2(D)
    return {
        "D": D,
        "WIDTH": width,
        "SPAN": min(max(TILE // width, 1), MAX_SPAN),
        "num_warps": WARPS,
        "enable_fp_fusion": True,
    }


@triton.jit
def _tile(
    p_source: tl.tensor, places: tl.tensor, length: tl.tensor, D: tl.constexpr, WIDTH: tl.constexpr
) -> tl.tensor:
    """[SPAN, WIDTH] of one source's keys or values, with zeros past its length."""
    columns = tl.arange(0, WIDTH)[None, :]
    inside = (places[:, None] < length) & (columns < D)
    return tl.load(p_source + places[:, None] * D + columns, mask=inside, other=0.0).to(tl.float32)


@triton.jit(do_not_specialize=["S"])
def forward_kernel(
    p_query: tl.tensor,
    p_keys: tl.tensor,
    p_values: tl.tensor,
    p_lengths: tl.tensor,
    p_owners: tl.tensor,
    p_weights: tl.tensor,
    p_context: tl.tensor,
    S: tl.tensor,
    D: tl.constexpr,
    WIDTH: tl.constexpr,
    SPAN: tl.constexpr,
) -> None:
    """The program that `forward` launches."""
    row = tl.program_id(0).to(tl.int64)
    owner = tl.load(p_owners + row)
    length = tl.load(p_lengths + owner).to(tl.int32)
    p_keys += owner * S * D
    p_values += owner * S * D
    p_weights += row * S
    columns = tl.arange(0, WIDTH)
    query = tl.load(p_query + row * D + columns, mask=columns < D, other=0.0).to(tl.float32)

    # The online softmax: sums so far are rescaled whenever a higher score turns up.
    top = tl.full([], -float("inf"), tl.float32)
    total = tl.zeros([], tl.float32)
    context = tl.zeros([WIDTH], tl.float32)
    for start in range(0, length, SPAN):
        places = start + tl.arange(0, SPAN)
        scores = tl.sum(_tile(p_keys, places, length, D, WIDTH) * query[None, :], axis=1)
        scores = tl.where(places < length, scores, -float("inf"))
        tl.store(p_weights + places, scores, mask=places < length)
        new_top = tl.maximum(top, tl.max(scores, axis=0))
        shares, rescale = tl.exp(scores - new_top), tl.exp(top - new_top)
        values = _tile(p_values, places, length, D, WIDTH)
        context = context * rescale + tl.sum(values * shares[:, None], axis=0)
        total = total * rescale + tl.sum(shares, axis=0)
        top = new_top
    total = tl.where(length > 0, total, 1.0)
    top = tl.where(length > 0, top, 0.0)
    tl.store(p_context + row * D + columns, context / total, mask=columns < D)

    for start in range(0, S, SPAN):
        places = start + tl.arange(0, SPAN)
        tl.debug_barrier()
        scores = tl.load(p_weights + places, mask=places < length, other=-float("inf"))
        tl.debug_barrier()  # Threads may share a score: all must read it before one rewrites it.
        tl.store(p_weights + places, tl.exp(scores - top) / total, mask=places < S)


@triton.jit(do_not_specialize=["S"])
def backward_kernel(
    p_d_context: tl.tensor,
    p_keys: tl.tensor,
    p_values: tl.tensor,
    p_lengths: tl.tensor,
    p_owners: tl.tensor,
    p_weights: tl.tensor,
    p_d_scores: tl.tensor,
    p_d_query: tl.tensor,
    S: tl.tensor,
    D: tl.constexpr,
    WIDTH: tl.constexpr,
    SPAN: tl.constexpr,
) -> None:
    """The program that `backward` launches."""
    row = tl.program_id(0).to(tl.int64)
    owner = tl.load(p_owners + row)
    length = tl.load(p_lengths + owner).to(tl.int32)
    p_keys += owner * S * D
    p_values += owner * S * D
    p_weights += row * S
    p_d_scores += row * S
    columns = tl.arange(0, WIDTH)
    p_d_query += row * D + columns
    d_context = tl.load(p_d_context + row * D + columns, mask=columns < D, other=0.0).to(tl.float32)
    d_query = tl.load(p_d_query, mask=columns < D, other=0.0).to(tl.float32)

    mean = tl.zeros([], tl.float32)
    for start in range(0, length, SPAN):
        places = start + tl.arange(0, SPAN)
        d_weights = tl.sum(_tile(p_values, places, length, D, WIDTH) * d_context[None, :], axis=1)
        tl.store(p_d_scores + places, d_weights, mask=places < length)
        weights = tl.load(p_weights + places, mask=places < length, other=0.0)
        mean += tl.sum(weights * d_weights, axis=0)

    for start in range(0, S, SPAN):
        places = start + tl.arange(0, SPAN)
        tl.debug_barrier()
        d_weights = tl.load(p_d_scores + places, mask=places < length, other=0.0)
        tl.debug_barrier()
        d_scores = tl.load(p_weights + places, mask=places < length, other=0.0) * (d_weights - mean)
        tl.store(p_d_scores + places, d_scores, mask=places < S)
        d_query += tl.sum(_tile(p_keys, places, length, D, WIDTH) * d_scores[:, None], axis=0)
    tl.store(p_d_query, d_query, mask=columns < D)
