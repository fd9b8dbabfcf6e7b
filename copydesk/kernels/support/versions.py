"""Telling when a weight may have changed, for whatever keeps a prepared copy of it.

torch's count of a tensor's changes misses a fused optimiser's step and a write through `.data` or
numpy, and comparing the numbers takes as long as a short search. But torch can mark memory as
copy-on-write, and takes the mark off before it gives anyone a pointer to write through. So we mark
a weight, and while the mark is there, nothing has been written. Since no second tensor is kept,
nothing is ever copied, and the weight's class, attributes and address stay as they were.
"""

import os
import sys
import threading
from collections.abc import Hashable
from functools import cache
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, UntypedStorage

_versions: WeakKeyDictionary[UntypedStorage, object] = WeakKeyDictionary()
_lock = threading.Lock()
if sys.platform != "win32":  # A child must not inherit the lock while another thread holds it.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def base_of(x: Tensor) -> Tensor:
    """The tensor that `x` is a view of, or else `x`."""
    return x if x._base is None else x._base


def version_of(x: Tensor) -> Hashable:
    """A stamp that differs from an earlier one if `x` may have changed since."""
    if not marks_work():
        return object()
    storage = x.untyped_storage()
    with _lock:
        if not _is_marked(x) or storage not in _versions:
            _versions[storage] = object()
            # Memory that numpy or another process shares can change behind torch's back, and
            # torch tells it by refusing to resize it. It stays unmarked: new at each asking.
            if x.is_cpu and storage.resizable() and not x.is_pinned():
                _mark(x)
        return _versions[storage], x.storage_offset(), x.shape, x.stride(), x.dtype


def for_reading(x: Tensor) -> Tensor:
    """The same memory, as a tensor that may be handed to numpy without changing `x`'s version."""
    with _lock:
        was_marked = _is_marked(x)
        alias = torch.from_dlpack(x.detach())
        if was_marked:
            _mark(x)
    return alias


@cache
def marks_work() -> bool:
    """Whether this torch sets the mark when asked, and takes it off at a write."""
    try:
        with torch.inference_mode(False):
            x = torch.zeros(1, device="cpu")
            _mark(x)
            was_marked = _is_marked(x)
            x.data.add_(1)
            return was_marked and not _is_marked(x)
    except (AttributeError, RuntimeError, TypeError):
        return False


def _mark(x: Tensor) -> None:
    torch._lazy_clone(x.detach())


def _is_marked(x: Tensor) -> bool:
    return torch._C._is_cow_tensor(x)  # type: ignore[attr-defined]
