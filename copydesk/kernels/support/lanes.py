"""A register of float32s as one value in numba, and a small matrix product built on them.

LLVM vectorises long loops by itself, but leaves loops as short as a sentence scalar. With an
explicit vector type it uses whatever the processor has: one AVX register, or two of NEON's.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from copydesk.kernels.support.simd import inner
from copydesk.kernels.support.wrappers import cpu_has

LANES = 16 if cpu_has("avx512") else 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    """numba's type for a vector of LANES float32s."""

    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any):
        super().__init__(manager, numba_type, _VECTOR)


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def get(_: Any, matrix: Any, row: Any) -> Any:
    """One row of a contiguous float32 matrix [rows, LANES]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=4)

    return Lanes()(matrix, types.intp), emit


@intrinsic
def put(_: Any, matrix: Any, row: Any, value: Any) -> Any:
    """Write a vector into one row of such a matrix."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, value), emit


def spread(builder: Any, number: Any, lanes: int = LANES) -> Any:
    """For an intrinsic: the LLVM code of a vector with `number` in every lane."""
    alone = builder.insert_element(ir.VectorType(number.type, 1)(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(alone, alone, ir.VectorType(ir.IntType(32), lanes)(None))


@intrinsic
def fill(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return spread(builder, arguments[0])

    return Lanes()(types.float32), emit


def _lane_by_lane(function: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda context, builder, signature, ab: instruction(builder, *ab)

    @overload(function, strict=False)
    def _(a: Any, b: Any) -> Any:
        return (lambda a, b: apply(a, b)) if isinstance(a, Lanes) else None


def larger(a: Any, b: Any) -> Any:
    """The maximum of two vectors, lane by lane."""
    raise TypeError("only compiled code can call larger")


_FUSE = ("contract",)  # A product and a sum may become one instruction.
_lane_by_lane(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_lane_by_lane(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_lane_by_lane(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_lane_by_lane(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_lane_by_lane(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))

ROWS = 8


@inner
def product(a: Any, b: Any, out: Any, rows: int, depth: int, add: bool) -> None:
    """out[:rows] = or += a[:rows, :depth] @ b[:depth], where b and out are [..., LANES].

    It takes ROWS rows at a time, so that the sums do not wait on one another. `a` and `out` must
    have room for `rows` rounded up to that.
    """
    for i in range(0, rows, ROWS):
        c0 = c1 = c2 = c3 = c4 = c5 = c6 = c7 = fill(0)
        for p in range(depth):
            x = get(b, p)
            c0, c1 = c0 + fill(a[i, p]) * x, c1 + fill(a[i + 1, p]) * x
            c2, c3 = c2 + fill(a[i + 2, p]) * x, c3 + fill(a[i + 3, p]) * x
            c4, c5 = c4 + fill(a[i + 4, p]) * x, c5 + fill(a[i + 5, p]) * x
            c6, c7 = c6 + fill(a[i + 6, p]) * x, c7 + fill(a[i + 7, p]) * x
        sums = c0, c1, c2, c3, c4, c5, c6, c7
        for r in range(ROWS):
            put(out, i + r, sums[r] + get(out, i + r) if add else sums[r])
