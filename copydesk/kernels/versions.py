"""Telling when a weight may have changed, for whatever keeps a prepared copy of it.

torch counts a tensor's changes, but misses two common kinds: a fused optimiser's step, and a write
through `.data`. A weight that has been asked about counts those too, in an attribute.
"""

from typing import Any

from torch import Tensor
from torch.nn import Parameter
from torch.optim import Optimizer
from torch.optim.optimizer import register_optimizer_step_post_hook

_EDITS = "_copydesk_edits"


def _count_edit(weight: Tensor) -> None:
    if _EDITS in vars(weight):
        vars(weight)[_EDITS] += 1


@register_optimizer_step_post_hook
def _after_any_step(optimizer: Optimizer, *_: Any) -> None:
    for group in optimizer.param_groups:
        for weight in group["params"]:
            _count_edit(weight)


class _Watched(Parameter):
    @property
    def data(self) -> Tensor:
        _count_edit(self)
        return super().data

    @data.setter
    def data(self, value: Tensor) -> None:
        _count_edit(self)
        Parameter.data.__set__(self, value)  # type: ignore[attr-defined]


def base_of(x: Tensor) -> Tensor:
    """The tensor that `x` is a view of, or else `x`."""
    return x if x._base is None else x._base


def version_of(x: Tensor) -> tuple[int, int, int]:
    """It differs from an earlier result if `x` may have changed since."""
    base = base_of(x)
    if type(base) is Parameter and base.is_cpu:
        base.__class__ = _Watched
    return x._version, x.data_ptr(), vars(base).setdefault(_EDITS, 0)
