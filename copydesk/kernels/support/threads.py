"""Running a numba kernel on torch's own threads.

numba's `prange` starts a second pool, whose threads would fight torch's for the cores between one
operation and the next. torch's pool is OpenMP's, and one call of its runtime lends it to us. So
kernels follow `torch.set_num_threads`, and any Python thread may call them.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from copydesk.kernels.support.internals import OPENMP, openmp_library
from copydesk.kernels.support.simd import inline

_INT, _POINTER = ir.IntType(32), cgutils.voidptr_t
_TASK = ir.FunctionType(ir.VoidType(), [_POINTER])
_PARALLEL, _THREAD_NUMBER, _THREAD_COUNT = OPENMP
_SIGNATURES = {
    _PARALLEL: ir.FunctionType(ir.VoidType(), [_TASK.as_pointer(), _POINTER, _INT, _INT]),
    _THREAD_NUMBER: ir.FunctionType(_INT, []),
    _THREAD_COUNT: ir.FunctionType(_INT, []),
}
_TORCH = openmp_library()
_HAS_POOL = _TORCH is not None  # Without one, kernels run alone.
if _HAS_POOL:
    for _name in OPENMP:
        binding.add_symbol(_name, ctypes.cast(getattr(_TORCH, _name), ctypes.c_void_p).value)


@inline
def share(count: int, thread: int, threads: int) -> range:
    """This thread's part of range(count)."""
    return range(count * thread // threads, count * (thread + 1) // threads)


def on_threads(part: Any) -> Callable[[bool, tuple[Any, ...]], None]:
    """For compiled code: a function that calls `part(thread, threads, *arguments)` on each thread.

    Waking the others takes about a microsecond, so the caller says whether the work is `large`.
    """

    @intrinsic
    def run(typing: Any, large: Any, arguments: Any) -> Any:
        kinds = types.intp, types.intp, *arguments
        called = typing.resolve_function_type(types.Dispatcher(part), kinds, {})

        def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
            compiled = part.overloads[called.args]
            context.add_linking_libs([compiled.library])
            task = _task(context, builder.module, compiled, arguments, given[1].type)
            shared = cgutils.make_anonymous_struct(builder, [given[1], cgutils.false_bit])
            shared = cgutils.alloca_once_value(builder, shared)
            data = builder.bitcast(shared, _POINTER)
            if _HAS_POOL:
                threads = builder.select(given[0], _INT(0), _INT(1))  # 0 is as many as torch has.
                _call(builder, _PARALLEL, task, data, threads, _INT(0))
            else:
                builder.call(task, [data])
            with builder.if_then(builder.extract_value(builder.load(shared), 1)):
                context.call_conv.return_user_exc(builder, MemoryError, ())

        return types.void(types.boolean, arguments), emit

    return run


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, _SIGNATURES[name], name)
    return builder.call(function, arguments)


def _task(context: Any, module: Any, compiled: Any, kinds: Any, layout: Any) -> Any:
    """What each thread runs. Its pointer leads to the arguments, and a flag to set on failure."""
    task = ir.Function(module, _TASK, module.get_unique_name("task"))
    task.linkage = "internal"
    builder = ir.IRBuilder(task.append_basic_block())
    shared = builder.bitcast(
        task.args[0], ir.LiteralStructType([layout, cgutils.bool_t]).as_pointer()
    )
    arguments = _borrowed(builder, kinds, builder.extract_value(builder.load(shared), 0))
    place = _INT(0), _INT(1)
    if _HAS_POOL:
        place = _call(builder, _THREAD_NUMBER), _call(builder, _THREAD_COUNT)
    values = [builder.sext(x, cgutils.intp_t) for x in place]
    values += cgutils.unpack_tuple(builder, arguments, len(kinds))
    status, _ = context.call_internal_no_propagate(
        builder, compiled.fndesc, compiled.signature, values
    )
    with builder.if_then(status.is_error):
        builder.store(cgutils.true_bit, cgutils.gep_inbounds(builder, shared, 0, 1))
    builder.ret_void()
    return task


def _borrowed(builder: Any, kind: Any, value: Any) -> Any:
    """Arrays without their reference counts, over which the threads would fight at every slice."""
    if isinstance(kind, types.Array):
        return builder.insert_value(value, value.type.elements[0](None), 0)
    for i, inner in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
        item = _borrowed(builder, inner, builder.extract_value(value, i))
        value = builder.insert_value(value, item, i)
    return value
