"""A linear layer applied through the `linear` kernel whenever no gradient is wanted."""

import torch
from torch import Tensor, nn

from copydesk.kernels.dispatch import choose_backend, kernel


def project(layer: nn.Linear, x: Tensor, backend: str) -> Tensor:
    """[R, I] -> [R, O]"""
    if torch.is_grad_enabled():
        return layer(x)
    linear = kernel("linear", choose_backend(backend, x.device))
    return linear.multiplier(layer.weight, layer.bias)(x)
