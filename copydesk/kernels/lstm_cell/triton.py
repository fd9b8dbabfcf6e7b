"""The cell in Triton. One program takes BLOCK hidden units of one row, through all four gates.

It replaces about a dozen elementwise launches each way. Names: `p_` is a pointer, and a bare name
is a block in registers. Tensors are contiguous, and arithmetic is in float32.
"""

import triton
import triton.language as tl
from torch import Tensor

from copydesk.kernels.lstm_cell import BACKWARD, FORWARD, reference

MAX_BLOCK = 256
WARPS = 4

operand = reference.operand


def forward(
    product: Tensor,
    base: Tensor,
    countdown: Tensor | None,
    countdown_weight: Tensor | None,
    cell_before: Tensor,
    gates: Tensor,
    cell: Tensor,
    hidden: Tensor,
) -> None:
    """The forward pass, as `reference.forward` defines it."""
    tensors = product, base, countdown, countdown_weight, cell_before, gates, cell, hidden
    FORWARD.check_contiguous(*tensors)
    grid, sizes = _layout(cell)
    forward_kernel[grid](*tensors, SHARED_BASE=len(base) == 1, **sizes)


def backward(*tensors: Tensor) -> None:
    """The backward pass, as `reference.backward` defines it."""
    BACKWARD.check_contiguous(*tensors)
    grid, sizes = _layout(tensors[0])
    backward_kernel[grid](*tensors, **sizes)


def _layout(state: Tensor) -> tuple[tuple[int, int], dict[str, int]]:
    R, H = state.shape
    block = min(triton.next_power_of_2(H), MAX_BLOCK)
    return (R, triton.cdiv(H, block)), {
        "H": H,
        "BLOCK": block,
        "num_warps": WARPS,
        "enable_fp_fusion": True,
    }


@triton.jit
def _load(pointer: tl.tensor, inside: tl.tensor) -> tl.tensor:
    return tl.load(pointer, mask=inside, other=0.0).to(tl.float32)


@triton.jit
def _tanh(x: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _summed(
    p_product: tl.tensor,
    p_base: tl.tensor,
    p_countdown: tl.tensor,
    p_countdown_weight: tl.tensor,
    columns: tl.tensor,
    inside: tl.tensor,
) -> tl.tensor:
    """One gate before its activation."""
    summed = _load(p_product + columns, inside) + _load(p_base + columns, inside)
    if p_countdown is not None:
        countdown = tl.load(p_countdown + tl.program_id(0))
        summed += countdown * _load(p_countdown_weight + columns, inside)
    return summed


@triton.jit
def forward_kernel(
    p_product: tl.tensor,
    p_base: tl.tensor,
    p_countdown: tl.tensor,
    p_countdown_weight: tl.tensor,
    p_cell_before: tl.tensor,
    p_gates: tl.tensor,
    p_cell: tl.tensor,
    p_hidden: tl.tensor,
    SHARED_BASE: tl.constexpr,
    H: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """The program that `forward` launches."""
    row = tl.program_id(0).to(tl.int64)
    units = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside = units < H
    p_product += row * 4 * H
    p_gates += row * 4 * H
    if not SHARED_BASE:
        p_base += row * 4 * H

    i = _summed(p_product, p_base, p_countdown, p_countdown_weight, units, inside)
    f = _summed(p_product, p_base, p_countdown, p_countdown_weight, H + units, inside)
    g = _summed(p_product, p_base, p_countdown, p_countdown_weight, 2 * H + units, inside)
    o = _summed(p_product, p_base, p_countdown, p_countdown_weight, 3 * H + units, inside)
    i, f, g, o = tl.sigmoid(i), tl.sigmoid(f), _tanh(g), tl.sigmoid(o)
    state = row * H + units
    cell = f * _load(p_cell_before + state, inside) + i * g

    tl.store(p_gates + units, i, mask=inside)
    tl.store(p_gates + H + units, f, mask=inside)
    tl.store(p_gates + 2 * H + units, g, mask=inside)
    tl.store(p_gates + 3 * H + units, o, mask=inside)
    tl.store(p_cell + state, cell, mask=inside)
    tl.store(p_hidden + state, o * _tanh(cell), mask=inside)


@triton.jit
def backward_kernel(
    p_d_hidden: tl.tensor,
    p_d_cell: tl.tensor,
    p_gates: tl.tensor,
    p_cell_before: tl.tensor,
    p_cell: tl.tensor,
    p_d_summed: tl.tensor,
    p_d_cell_before: tl.tensor,
    H: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """The program that `backward` launches."""
    row = tl.program_id(0).to(tl.int64)
    units = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside = units < H
    state, gate = row * H + units, row * 4 * H + units

    i = _load(p_gates + gate, inside)
    f = _load(p_gates + gate + H, inside)
    g = _load(p_gates + gate + 2 * H, inside)
    o = _load(p_gates + gate + 3 * H, inside)
    d_hidden, squashed = _load(p_d_hidden + state, inside), _tanh(_load(p_cell + state, inside))
    d_c = _load(p_d_cell + state, inside) + d_hidden * o * (1 - squashed * squashed)
    cell_before = _load(p_cell_before + state, inside)

    tl.store(p_d_summed + gate, d_c * g * i * (1 - i), mask=inside)
    tl.store(p_d_summed + gate + H, d_c * cell_before * f * (1 - f), mask=inside)
    tl.store(p_d_summed + gate + 2 * H, d_c * i * (1 - g * g), mask=inside)
    tl.store(p_d_summed + gate + 3 * H, d_hidden * squashed * o * (1 - o), mask=inside)
    d_cell_before = _load(p_d_cell_before + state, inside) + d_c * f
    tl.store(p_d_cell_before + state, d_cell_before, mask=inside)
