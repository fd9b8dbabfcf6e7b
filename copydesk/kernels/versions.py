"""Telling when a weight may have changed, for whatever keeps a prepared copy of it.

torch counts a tensor's changes, but misses two common kinds: a fused optimiser's step, and a write
through `.data`. Either one, on any weight, makes every copy stale.
"""

from itertools import count
from typing import Any

from torch import Tensor
from torch.nn import Parameter
from torch.optim.optimizer import register_optimizer_step_post_hook

_ticks, _now = count(1), 0


def _tick(*_: Any) -> None:
    global _now
    _now = next(_ticks)


register_optimizer_step_post_hook(_tick)


class _Watched(Parameter):
    @property
    def data(self) -> Tensor:
        _tick()
        return super().data

    @data.setter
    def data(self, value: Tensor) -> None:
        _tick()
        Parameter.data.__set__(self, value)  # type: ignore[attr-defined]


def version_of(x: Tensor) -> tuple[int, int, int]:
    """It differs from an earlier result if `x` may have changed since."""
    base = x if x._base is None else x._base
    if type(base) is Parameter and base.is_cpu:
        base.__class__ = _Watched
    return x._version, x.data_ptr(), _now
