"""Every private internal of torch and numba that copydesk relies on, and a probe for them.

setup.py admits only the versions that are known to have them. If the probe fails all the same,
`dispatch` chooses the reference kernels, which need none.
"""

import ctypes
import importlib
from functools import cache
from typing import Any

# For the cpu and triton backends.
TORCH = """
    torch.cpu._is_avx2_supported        torch.cpu._is_avx512_supported
    torch.cpu._is_avx512_bf16_supported torch.cpu._is_amx_tile_supported
    torch._lazy_clone                   torch._C._is_cow_tensor
    torch.Tensor._base                  torch.utils._pytree.tree_map_only
    torch.utils._pytree.tree_flatten    torch.utils._pytree.tree_unflatten
""".split()
# For the cpu backend, where the processor has bfloat16.
ONEDNN = ["torch.ops.mkldnn._reorder_linear_weight", "torch.ops.mkldnn._linear_pointwise"]
# For the cpu backend.
_CODE_GENERATION = """alloca_once_value bool_t false_bit for_range gep_inbounds intp_t true_bit
    get_or_insert_function make_anonymous_struct unpack_tuple voidptr_t""".split()
NUMBA = [
    *(f"numba.core.cgutils.{name}" for name in _CODE_GENERATION),
    "numba.core.base.BaseContext.add_linking_libs",
    "numba.core.base.BaseContext.call_internal_no_propagate",
    "numba.core.base.BaseContext.make_array",
    "numba.core.callconv.CPUCallConv.return_user_exc",
    "numba.core.compiler.CompileResult.fndesc",
    "numba.core.compiler.CompileResult.library",
    "numba.core.typing.context.BaseContext.resolve_function_type",
]

# The rest only save time, so they are used where they exist, and are not probed.
# Without GNU's OpenMP, which torch lacks on Windows, a numba kernel runs on one thread.
OPENMP_LIBRARY = "torch._C.__file__"
OPENMP = "GOMP_parallel", "omp_get_thread_num", "omp_get_num_threads"
PROFILER_SPAN = "torch._C._profiler._RecordFunctionFast"
_NO_RUNTIME_OPTION = "numba.core.cpu.CPUTargetOptions._nrt"


def find(name: str) -> Any:
    """The object with this dotted name, or None if there is none."""
    path, *parts = name.split(".")
    try:
        found = importlib.import_module(path)
        for part in parts:
            path += f".{part}"
            found = getattr(found, part) if hasattr(found, part) else importlib.import_module(path)
    except ImportError:
        return None
    return found


@cache
def openmp_library() -> ctypes.CDLL | None:
    """The library through which a numba kernel borrows torch's threads, or None if it cannot."""
    library = ctypes.CDLL(find(OPENMP_LIBRARY))
    return library if all(hasattr(library, name) for name in OPENMP) else None


def without_reference_counts() -> dict[str, bool]:
    """numba's options for a function that allocates nothing, and so need not count references."""
    return {} if find(_NO_RUNTIME_OPTION) is None else {"_nrt": False}


@cache
def probe(backend: str) -> str:
    """What the "cpu" or "triton" backend needs and this installation lacks; "" if nothing."""
    from copydesk.kernels.support import versions, wrappers

    needed = list(TORCH)
    if backend == "cpu":
        needed += NUMBA
        if wrappers.cpu_has("avx512_bf16"):
            needed += ONEDNN
    for name in needed:
        if find(name) is None:
            return f"{name} is missing"
    return "" if versions.marks_work() else "torch's copy-on-write marks do not show a write"
