"""torch's private functions, under public names."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Literal

import torch
from torch import Tensor

from copydesk.kernels.support.internals import PROFILER_SPAN, find


def cpu_has(instructions: Literal["avx2", "avx512", "avx512_bf16", "amx_tile"]) -> bool:
    """Whether the processor has these instructions. False if torch cannot tell."""
    ask = getattr(torch.cpu, f"_is_{instructions}_supported", None)
    return ask is not None and ask()


def blocked(weight: Tensor) -> Tensor:
    """A weight [O, I] in oneDNN's blocked order."""
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 128)


def blocked_linear(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    """A function from x to x @ weight.T + bias, for a weight that is `blocked`."""
    linear = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: linear(x, weight, bias, "none", [], "")


def profiler_span(name: str) -> AbstractContextManager[Any]:
    """A span that counts as a torch operation, since only those are credited with GPU time."""
    return (find(PROFILER_SPAN) or torch.profiler.record_function)(name)
