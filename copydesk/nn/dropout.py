"""Dropout."""

import numpy as np
import torch
from torch import Tensor


def dropout(x: Tensor, rate: float, training: bool = True) -> Tensor:
    """`x` with a random share of its numbers zeroed. It follows torch's seed on every device."""
    if not (rate and training):
        return x
    if not x.is_cpu:
        return torch.nn.functional.dropout(x, rate)
    # torch draws a CPU mask one number at a time, which costs as much as the layer before it.
    # One 64-bit draw here serves four.
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(x.numel() // 4 + 1)
    kept = bits.view(np.uint16)[: x.numel()] >= round(rate * 2**16)
    return x * torch.from_numpy(kept).view(x.shape).to(x.dtype) / (1 - rate)
