"""In Triton: one program a row, one pass for its sum and one to write its gradient."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from copydesk.kernels.cross_entropy import FORWARD

BLOCK = 4096
WARPS = 8


def forward(logits: Tensor, targets: Tensor, sums: Tensor) -> None:
    """The forward pass, as `reference.forward` defines it."""
    targets = targets.contiguous()
    FORWARD.check_contiguous(logits, targets, sums)
    with torch.cuda.device_of(logits):  # Triton launches on the current card.
        R, V = logits.shape
        forward_kernel[(R,)](
            logits, targets, sums, V, BLOCK, num_warps=WARPS, enable_fp_fusion=True
        )


@triton.jit
def _log_add(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    top = tl.maximum(tl.maximum(a, b), -1e30)
    return top + tl.log(tl.exp(a - top) + tl.exp(b - top))


@triton.jit
def forward_kernel(
    p_logits: tl.tensor,
    p_targets: tl.tensor,
    p_sums: tl.tensor,
    V: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """The program that `forward` launches."""
    row = tl.program_id(0).to(tl.int64)
    p_logits += row * V
    p_sums += row * 2
    target = tl.load(p_targets + row)
    target = tl.where(target < V, target, -1)
    right = tl.load(p_logits + target, mask=target >= 0, other=-float("inf")).to(tl.float32)
    log_right = _log_add(tl.load(p_sums + 1), right)

    top = tl.full([], -1e30, tl.float32)
    total = tl.zeros([], tl.float32)
    for start in range(0, V, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        logits = tl.load(p_logits + columns, mask=columns < V, other=-float("inf")).to(tl.float32)
        new_top = tl.maximum(top, tl.max(logits, axis=0))
        total = total * tl.exp(top - new_top) + tl.sum(tl.exp(logits - new_top), axis=0)
        top = new_top
    log_all = _log_add(tl.load(p_sums), top + tl.log(total))

    tl.debug_barrier()  # Every thread has read the right logit and the sums before any is replaced.
    tl.store(p_sums, log_all)
    tl.store(p_sums + 1, log_right)
    counted = log_right != -float("inf")
    share = tl.exp(right - tl.where(counted, log_right, 0.0))
    for start in range(0, V, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        logits = tl.load(p_logits + columns, mask=columns < V, other=0.0).to(tl.float32)
        gradient = tl.exp(logits - log_all) - tl.where(columns == target, share, 0.0)
        tl.store(p_logits + columns, tl.where(counted, gradient, 0.0), mask=columns < V)
