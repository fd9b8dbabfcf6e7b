"""What the numba kernels share: bfloat16 loads and stores, and an exponential that vectorises.

numba has no bfloat16, so such a tensor arrives as its 16-bit patterns. They are the upper half
of a float32. All arithmetic is in float32.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numba.extending import overload
from torch import Tensor

from copydesk.jit import compiler

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}
jit = compiler(**_OPTIONS)
# For functions that only compiled code calls. With no way in from Python, they compile sooner.
inner = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
inline = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)

f32 = np.float32
ONE = f32(1)


def array(x: Any) -> Any:
    """A view of a tensor's memory that a numba kernel can take. Anything else stays as it is."""
    if not isinstance(x, Tensor):
        return x
    return (x.view(torch.uint16) if x.dtype is torch.bfloat16 else x).numpy()


def arrays(*tensors: Any) -> list[Any]:
    """`array` of each argument."""
    return [x if type(x) is np.ndarray else array(x) for x in tensors]


def load(row: np.ndarray, i: int) -> np.float32:
    """row[i] as a float32."""
    raise TypeError("only compiled code can call load")


def store(row: np.ndarray, i: int, value: np.float32) -> None:
    """row[i] = value, rounded to the nearest that the row can hold."""
    raise TypeError("only compiled code can call store")


@overload(load, jit_options={"forceinline": True}, strict=False)
def _load(row: Any, i: Any) -> Callable[..., Any]:
    if row.dtype == numba.uint16:
        return lambda row, i: np.uint32(np.uint32(row[i]) << 16).view(f32)
    return lambda row, i: f32(row[i])


@overload(store, jit_options={"forceinline": True}, strict=False)
def _store(row: Any, i: Any, value: Any) -> Callable[..., Any]:
    def bfloat16(row: Any, i: Any, value: Any) -> None:
        bits = f32(value).view(np.uint32)
        row[i] = np.uint32(bits + 0x7FFF + ((bits >> 16) & 1)) >> 16  # Ties go to even.

    def plain(row: Any, i: Any, value: Any) -> None:
        row[i] = value

    return bfloat16 if row.dtype == numba.uint16 else plain


@inline
def exp(x: Any) -> Any:
    """e^x = 2^n * e^r, with r small enough for a short series. libm's would not vectorise."""
    x = f32(-80) if x < f32(-80) else x
    x = f32(80) if x > f32(80) else x
    n = np.floor(x * f32(1.4426950408889634) + f32(0.5))
    r = x - n * f32(0.6931471805599453)
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    series = ONE + r * (ONE + r * (f32(1 / 2) + r * tail))
    return series * np.int32((np.int32(n) + 127) << 23).view(f32)


@inline
def sigmoid(x: Any) -> Any:
    """The logistic function, on the fast `exp`."""
    return ONE / (ONE + exp(-x))


@inline
def tanh(x: Any) -> Any:
    """The hyperbolic tangent, on the fast `exp`."""
    return f32(2) * sigmoid(f32(2) * x) - ONE
