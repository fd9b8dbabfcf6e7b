"""The innermost loop of the integer product: a few rows times one panel, held in registers.

Numbers go in pairs. One x86 instruction multiplies a vector of 16-bit pairs by another and adds
each two products into 32 bits: twice the work of a float32 multiply-add. The LLVM code below
spells that out in portable form, and the compiler picks `vpmaddwd`, or with VNNI `vpdpwssd`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from copydesk.kernels.support.lanes import LANES, spread

# The sums take 12 of AVX2's 16 registers, or 16 of AVX-512's 32.
ROWS, VECTORS = 8 if LANES == 16 else 6, 2
PANEL = VECTORS * LANES
DEPTH = 512  # the most numbers in one sum
# Between rows of `a`. A constant needs no register, and at a power of two the rows would compete
# for the same places in the cache.
STRIDE = DEPTH + 32

_I32, _FLOATS = ir.IntType(32), ir.VectorType(ir.FloatType(), LANES)


def _vector(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _vector(32, len(lanes))(lanes))


def _pair_products(builder: Any, a: Any, b: Any) -> Any:
    products = builder.mul(*(builder.sext(x, _vector(32, 2 * LANES)) for x in (a, b)))
    return builder.add(*(_pick(builder, products, [*range(n, 2 * LANES, 2)]) for n in (0, 1)))


def _prefetch(builder: Any, pointer: Any, lines: int = 1) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for line in range(lines):
        place = builder.gep(builder.bitcast(pointer, cgutils.voidptr_t), [_I32(64 * line)])
        builder.call(prefetch, [place, _I32(0), _I32(3), _I32(1)])


@intrinsic(prefer_literal=True)
def multiply(
    _: Any,
    rows: Any,
    first: Any,
    a: Any,
    a_scales: Any,
    panel: Any,
    scales: Any,
    start: Any,
    out: Any,
) -> Any:
    """out = start + (a @ panel) * a_scales[:, None] * scales, in `rows` rows from `first` on.

    `rows` is a constant. `panel` is [D / 2, PANEL, 2] in int16 or int8, and `a` has D int16s at
    the start of each row. `start` and `out` are float32, and may be one array.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pairs = zip(signature.args[2:], arguments[2:], strict=True)
        a, a_scales, panel, scales, start, out = (
            context.make_array(kind)(context, builder, value) for kind, value in pairs
        )

        def at(array: Any, row: Any, kind: Any, column: Any) -> Any:
            """A pointer to the `column`th thing of this kind in a row."""
            row, column = (cgutils.intp_t(x) if isinstance(x, int) else x for x in (row, column))
            offset = builder.mul(row, builder.extract_value(array.strides, 0))
            first = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
            return builder.gep(builder.bitcast(first, kind.as_pointer()), [column])

        first, depth = arguments[1], builder.extract_value(panel.shape, 0)
        places = [builder.add(first, cgutils.intp_t(r)) for r in range(rows.literal_value)]
        # Memory is far. Ask now for what the end needs, and for this tile's part of the next panel.
        for place in places:
            _prefetch(builder, at(out, place, _FLOATS, 0), PANEL // 16 + 1)
        _prefetch(builder, at(panel, depth, _vector(8, 256), first), 4 * len(places))

        tile = [(r, v) for r in range(rows.literal_value) for v in range(VECTORS)]
        sums = {at: cgutils.alloca_once_value(builder, _vector(32, LANES)(None)) for at in tile}
        stored = _vector(signature.args[4].dtype.bitwidth, 2 * LANES)
        with cgutils.for_range(builder, depth) as loop:
            b = [builder.load(at(panel, loop.index, stored, v), align=1) for v in range(VECTORS)]
            for r, v in tile:
                place = builder.add(loop.index, cgutils.intp_t(r * STRIDE // 2))
                pair = spread(builder, builder.load(at(a, first, _I32, place), align=2))
                more = _pair_products(builder, builder.bitcast(pair, _vector(16, 2 * LANES)), b[v])
                builder.store(builder.add(builder.load(sums[r, v]), more), sums[r, v])
        for r, v in tile:
            scale = builder.fmul(
                spread(builder, builder.load(at(a_scales, places[r], ir.FloatType(), 0))),
                builder.load(at(scales, 0, _FLOATS, v), align=4),
            )
            value = builder.fmul(builder.sitofp(builder.load(sums[r, v]), _FLOATS), scale)
            value = builder.fadd(value, builder.load(at(start, places[r], _FLOATS, v), align=4))
            builder.store(value, at(out, places[r], _FLOATS, v), align=4)

    if isinstance(rows, types.IntegerLiteral):
        return types.void(rows, types.intp, a, a_scales, panel, scales, start, out), emit
    return None
