"""Matrix products outside the recurrence."""

import torch
from torch import Tensor, nn

from copydesk.kernels.dispatch import choose_backend, kernel


def project(layer: nn.Linear, x: Tensor, backend: str) -> Tensor:
    """[R, I] -> [R, O], through the `linear` kernel whenever no gradient is wanted."""
    if torch.is_grad_enabled():
        return layer(x)
    linear = kernel("linear", choose_backend(backend, x.device))
    return linear.multiplier(layer.weight, layer.bias)(x)


def exact_products(queries: Tensor, keys: Tensor) -> Tensor:
    """[B, T, H], [B, S, H] -> [B, T, S] in at least float32: bfloat16 is too coarse for logits."""
    exact = torch.promote_types(queries.dtype, torch.float32)
    with torch.autocast(queries.device.type, enabled=False):
        return queries.to(exact) @ keys.to(exact).transpose(1, 2)
