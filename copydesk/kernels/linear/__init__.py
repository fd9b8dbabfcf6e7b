"""Matrix products: many with one weight, as inference and a recurrence make them, or just one."""

import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from torch import Tensor

from copydesk.kernels.support.versions import base_of, for_reading, version_of

T = TypeVar("T")

_prepared: dict[tuple[Any, ...], tuple[Any, Any]] = {}


def prepared(weight: Tensor, prepare: Callable[[Tensor], T]) -> T:
    """`prepare(weight)`, kept until the weight changes or is freed. A view counts as its base."""
    base = base_of(weight)
    key, stamp = (id(base), prepare, weight.shape, weight.stride()), version_of(weight)
    known, result = _prepared.get(key, (None, None))
    if known != stamp:
        if known is None:
            weakref.finalize(base, _prepared.pop, key, None)
        result = prepare(for_reading(weight))
        _prepared[key] = stamp, result
    return result
