"""bfloat16 products with the weight laid out once in oneDNN's blocked order.

A plain `x @ weight.T` repeats that reordering on every call, and with few rows it costs more than
the product.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import pad

from copydesk.kernels.linear import prepared, reference
from copydesk.kernels.support.wrappers import blocked, blocked_linear, cpu_has

# oneDNN compiles a routine for each shape that it meets, in about 2 ms. Keep the shapes few.
ROW_MULTIPLE = 8

product = reference.product


def multiplier(weight: Tensor, bias: Tensor | None = None) -> Callable[[Tensor], Tensor]:
    """`reference.multiplier`, through oneDNN where weight and processor are bfloat16."""
    if weight.dtype is not torch.bfloat16 or not cpu_has("avx512_bf16"):
        return reference.multiplier(weight, bias)
    linear = blocked_linear(prepared(weight, blocked), bias)

    def multiply(x: Tensor) -> Tensor:
        rows = x.shape[0]
        extra = -rows % (ROW_MULTIPLE if rows <= 512 else 16 * ROW_MULTIPLE)
        if rows < ROW_MULTIPLE or extra == 0:
            return linear(x)
        return multiply(pad(x, (0, 0, 0, extra)))[:rows]

    return multiply
