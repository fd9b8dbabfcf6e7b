"""The plain product."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import linear


def multiplier(weight: Tensor, bias: Tensor | None = None) -> Callable[[Tensor], Tensor]:
    """A function from x [R, I] to x @ weight.T + bias [R, O], for a weight [O, I]."""
    return lambda x: linear(x, weight, bias)


def product(a: Tensor, b: Tensor, bias: Tensor | None = None, out: Tensor | None = None) -> Tensor:
    """a @ b + bias, where neither will be multiplied again. Either may be a transposed view."""
    return torch.mm(a, b, out=out) if bias is None else torch.addmm(bias, a, b, out=out)
