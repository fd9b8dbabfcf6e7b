"""The output layer and cross-entropy as one operation that holds a chunk of logits at a time.

With a whole vocabulary they are the largest tensor of a step by far. The loss is a single number,
so the gradients of a chunk of rows can be finished while its logits are at hand, in their place.
"""

from typing import Any

import torch
from torch import Tensor

from copydesk.kernels.dispatch import choose_backend, kernel

IGNORED = -100
# Logits at a time. A GPU needs larger products to be kept busy.
CHUNK = {"cpu": 1 << 24, "cuda": 1 << 26}


def linear_cross_entropy(
    rows: Tensor,  # [N, H]
    weight: Tensor,  # [V, H]
    bias: Tensor,  # [V]
    targets: Tensor,  # [N]; IGNORED, or V and above, where none of these words is right
    backend: str = "auto",
    copies: tuple[Tensor, Tensor] | None = None,
) -> Tensor:
    """cross_entropy(rows @ weight.T + bias, targets, reduction="sum").

    `copies` are further logits [N, S] in the same softmax, and which of them are right as well.
    A row with no right choice adds nothing.
    """
    exact = torch.promote_types(rows.dtype, torch.float32)
    others = rows.new_full((len(rows), 2), -torch.inf, dtype=exact)
    if copies is not None:
        # Finite, since the gradient of a log-sum over nothing but infinities is NaN.
        logits, is_right = copies[0].to(exact).clamp(min=-1e30), copies[1]
        right = logits.masked_fill(~is_right, -1e30).logsumexp(dim=1)
        right = right.masked_fill(~is_right.any(dim=1), -torch.inf)
        others = torch.stack([logits.logsumexp(dim=1), right], dim=1)
    how = choose_backend(backend, rows.device), torch.is_grad_enabled()
    if torch.is_autocast_enabled(rows.device.type):
        rows = rows.to(torch.get_autocast_dtype(rows.device.type))
    with torch.autocast(rows.device.type, enabled=False):
        return _LinearCrossEntropy.apply(rows, weight, bias, others, targets, *how)


class _LinearCrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        rows: Tensor,
        weight: Tensor,
        bias: Tensor,
        others: Tensor,
        targets: Tensor,
        backend: str,
        learning: bool,
    ) -> Tensor:
        d_rows, d_weight, d_bias = (
            rows.new_zeros(rows.shape),
            weight.new_zeros(()),
            bias.new_zeros(bias.shape),
        )
        weight, bias, sums = weight.to(rows.dtype), bias.to(rows.dtype), others.clone()
        size = max(CHUNK.get(rows.device.type, CHUNK["cpu"]) // len(weight) // 128, 1) * 128
        product, part = kernel("linear", backend).product, None
        buffer = rows.new_empty(min(size, len(rows)), len(weight))
        for start in range(0, len(rows), size):
            chunk = slice(start, start + size)
            x = rows[chunk]
            logits = product(x, weight.t(), bias, out=buffer[: len(x)])
            kernel("cross_entropy", backend).forward(logits, targets[chunk], sums[chunk])
            if learning:
                product(logits, weight, out=d_rows[chunk])
                d_bias += x.new_ones(len(x)) @ logits
            if learning and ctx.needs_input_grad[1]:
                part = product(logits.t(), x, out=part)
                d_weight = (
                    d_weight.add_(part)
                    if start
                    else part.to(d_weight.dtype, copy=len(x) < len(rows))
                )
        counted, signs = sums[:, 1:] != -torch.inf, torch.tensor([1, -1], device=rows.device)
        d_others = torch.where(counted, (others - sums).exp() * signs, 0)
        ctx.save_for_backward(d_rows, d_weight, d_bias, d_others)
        return torch.where(counted, sums[:, :1] - sums[:, 1:], 0).sum()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        saved = zip(ctx.saved_tensors, ctx.needs_input_grad, strict=False)
        return *(d * d_loss if is_needed else None for d, is_needed in saved), None, None, None
