"""The plain product."""

from collections.abc import Callable

from torch import Tensor


def multiplier(weight: Tensor) -> Callable[[Tensor], Tensor]:
    """A function from x [R, I] to x @ weight.T [R, O], for a weight [O, I]."""
    transposed = weight.t()
    return lambda x: x @ transposed
