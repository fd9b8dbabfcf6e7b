"""One head's numbers as one vector, for the numba kernels.

A loop of a known 32 steps is unrolled before it can be vectorised, and then stays scalar. These say
the vector outright. Each array is one run of floats (see `simd`), and `width` is a tuple as long as
a head, so that its length is a constant.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from copydesk.kernels.support.lanes import spread

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FREELY = ("reassoc", "contract")


class _Call:
    """The arguments of an intrinsic: first an array and a place in it, and last the width."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any):
        self.context, self.builder, self.arguments = context, builder, arguments
        self.kinds, self.width = signature.args, len(signature.args[-1])

    def pointer(self, n: int) -> Any:
        """To the vector that arguments n and n + 1 name."""
        array = self.context.make_array(self.kinds[n])(
            self.context, self.builder, self.arguments[n]
        )
        vector = ir.VectorType(array.data.type.pointee, self.width)
        first = self.builder.gep(array.data, [self.arguments[n + 1]])
        return self.builder.bitcast(first, vector.as_pointer())

    def load(self, n: int) -> Any:
        builder, stored = self.builder, self.builder.load(self.pointer(n), align=1)
        if self.kinds[n].dtype == types.float32:
            return stored
        if self.kinds[n].dtype == types.float64:
            return builder.fptrunc(stored, ir.VectorType(_FLOAT, self.width))
        bits = builder.zext(stored, ir.VectorType(_INT, self.width))
        upper = builder.shl(bits, bits.type([16] * self.width))
        return builder.bitcast(upper, ir.VectorType(_FLOAT, self.width))


@intrinsic
def dot(_: Any, a: Any, i: Any, b: Any, j: Any, width: Any) -> Any:
    """a[i : i + D] @ b[j : j + D]"""

    def emit(context: Any, builder: Any, *rest: Any) -> Any:
        call = _Call(context, builder, *rest)
        products = builder.fmul(call.load(0), call.load(2), flags=_FREELY)
        kind = ir.FunctionType(_FLOAT, [_FLOAT, products.type])
        name = f"llvm.vector.reduce.fadd.v{call.width}f32"
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(total, [_FLOAT(-0.0), products], fastmath=_FREELY)

    return types.float32(a, types.intp, b, types.intp, width), emit


@intrinsic
def add_scaled(_: Any, a: Any, i: Any, b: Any, j: Any, scale: Any, width: Any) -> Any:
    """a[i : i + D] += b[j : j + D] * scale, where `a` is float32."""

    def emit(context: Any, builder: Any, *rest: Any) -> None:
        call = _Call(context, builder, *rest)
        scales = spread(builder, call.arguments[4], call.width)
        scaled = builder.fmul(call.load(2), scales, flags=_FREELY)
        builder.store(builder.fadd(call.load(0), scaled, flags=_FREELY), call.pointer(0), align=1)

    return types.void(a, types.intp, b, types.intp, types.float32, width), emit
