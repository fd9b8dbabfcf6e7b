"""The plain product."""

from collections.abc import Callable

from torch import Tensor
from torch.nn.functional import linear


def multiplier(weight: Tensor, bias: Tensor | None = None) -> Callable[[Tensor], Tensor]:
    """A function from x [R, I] to x @ weight.T + bias [R, O], for a weight [O, I]."""
    return lambda x: linear(x, weight, bias)
