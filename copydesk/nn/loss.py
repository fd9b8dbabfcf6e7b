"""Cross-entropy over a large vocabulary, a few rows at a time."""

from typing import Any

import torch
from torch import Tensor

IGNORED = -100
CHUNK_ROWS = 512


def linear_cross_entropy(rows: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """cross_entropy(rows @ weight.T + bias, targets, reduction="sum"), without holding the logits.

    [N, H], [V, H], [V], [N] -> []. At the paper's size the logits are the largest tensor of a
    step by far, and walking through them again and again costs more than computing them.
    """
    return _LinearCrossEntropy.apply(rows, weight, bias, targets)


class _LinearCrossEntropy(torch.autograd.Function):
    """The loss is a single number, so its gradients can be finished while a chunk is at hand."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        d_rows, d_weight, d_bias = (torch.zeros_like(x) for x in (rows, weight, bias))
        loss = weight.new_zeros(())
        weight, bias = weight.to(rows.dtype), bias.to(rows.dtype)
        with torch.autocast(rows.device.type, enabled=False):
            for x, d_x, y in zip(*(t.split(CHUNK_ROWS) for t in (rows, d_rows, targets))):  # noqa: B905
                counted, y = (y != IGNORED)[:, None], y.clamp(min=0)[:, None]
                log_p = torch.addmm(bias, x, weight.t()).log_softmax(dim=1)
                log_right = log_p.gather(1, y).to(loss.dtype)
                loss -= (log_right * counted).sum()
                d_logits = log_p.exp_().scatter_(1, y, log_right.expm1().to(x.dtype)).mul_(counted)
                torch.mm(d_logits, weight, out=d_x)
                d_weight += d_logits.t() @ x
                d_bias += d_logits.sum(dim=0)
        ctx.save_for_backward(d_rows, d_weight, d_bias)
        return loss

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        return *(d * d_loss for d in ctx.saved_tensors), None
