"""bfloat16 products with the weight laid out once in oneDNN's blocked order.

A plain `x @ weight.T` repeats that reordering on every call, and with few rows it costs more than
the product.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import pad

from copydesk.kernels.linear import prepared, reference

# oneDNN compiles a routine for each shape that it meets, in about 2 ms. Keep the shapes few.
ROW_MULTIPLE = 8

product = reference.product


def _blocked(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 128)


def multiplier(weight: Tensor, bias: Tensor | None = None) -> Callable[[Tensor], Tensor]:
    if weight.dtype is not torch.bfloat16 or not torch.cpu._is_avx512_bf16_supported():
        return reference.multiplier(weight, bias)
    blocked = prepared(weight, _blocked)
    linear = torch.ops.mkldnn._linear_pointwise.default

    def multiply(x: Tensor) -> Tensor:
        rows = x.shape[0]
        extra = -rows % (ROW_MULTIPLE if rows <= 512 else 16 * ROW_MULTIPLE)
        if rows < ROW_MULTIPLE or extra == 0:
            return linear(x, blocked, bias, "none", [], "")
        return multiply(pad(x, (0, 0, 0, extra)))[:rows]

    return multiply
