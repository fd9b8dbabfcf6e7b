"""Matrix products outside the recurrence."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn

from copydesk.kernels.dispatch import INT16, kernel_for

Multipliers = dict[nn.Linear, Callable[[Tensor], Tensor]]
_kept: ContextVar[Multipliers | None] = ContextVar("multipliers", default=None)


@contextmanager
def fixed_weights() -> Iterator[None]:
    """No weight changes in here, so each is asked about once and prepared at most once.

    Asking costs as much as a product of one row.
    """
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def project(layer: nn.Linear, x: Tensor, backend: str) -> Tensor:
    """`layer(x)` with the backend's matrix product: [R, I] -> [R, O]."""
    if not torch.is_grad_enabled():
        known = {} if (kept := _kept.get()) is None else kept
        if layer not in known:
            known[layer] = kernel_for(x, "linear", backend).multiplier(layer.weight, layer.bias)
        return known[layer](x)
    linear = kernel_for(x, "linear", backend)
    if backend == INT16 and x.is_cpu and linear.suits(layer.weight):
        return _Linear.apply(x, layer.weight, layer.bias, linear)
    return layer(x)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, linear: Any) -> Tensor:
        ctx.linear, ctx.has_bias = linear, bias is not None
        ctx.save_for_backward(x, weight)
        return linear.multiplier(weight, bias)(x)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), product = ctx.saved_tensors, ctx.linear.product
        d_weight = product(d.t(), x) if ctx.needs_input_grad[1] else None
        return product(d, weight), d_weight, d.sum(dim=0) if ctx.has_bias else None, None


def exact_products(queries: Tensor, keys: Tensor) -> Tensor:
    """[B, T, H], [B, S, H] -> [B, T, S] in at least float32: bfloat16 is too coarse for logits."""
    exact = torch.promote_types(queries.dtype, torch.float32)
    with torch.autocast(queries.device.type, enabled=False):
        return queries.to(exact) @ keys.to(exact).transpose(1, 2)
