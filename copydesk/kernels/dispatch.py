"""Choosing the device, the precision and the version of each kernel."""

import importlib
import importlib.util
import os
import sys
from functools import cache
from types import ModuleType

import torch
from torch import Tensor

from copydesk.errors import InputError
from copydesk.kernels.support import cards
from copydesk.kernels.support.internals import openmp_library, probe
from copydesk.kernels.support.wrappers import cpu_has

# The cpu backend, with float32 products computed in 16-bit integers (see `linear/int16.py`).
INT16 = "cpu-int16"

# A forked child inherits torch's pool of threads without the threads, and would wait for them for
# ever. So it works alone, as the workers of torch's own DataLoader do.
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def choose_device(name: str = "auto") -> torch.device:
    """The device of that name; for "auto", CUDA or else the CPU. MPS is by name only."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        name = "cuda" if present["cuda"] else "cpu"
    kind, _, index = name.partition(":")
    indices = map(str, range(torch.cuda.device_count() if kind == "cuda" else 1))
    if not present.get(kind) or (index and index not in indices):
        found = ", ".join(kind for kind in present if present[kind])
        raise InputError(f"there is no device {name!r} on this machine; it has {found}")
    return torch.device(name)


def choose_precision(device: torch.device, backend: str = "auto") -> torch.dtype:
    """bfloat16 where the hardware has instructions for it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        # Triton's interpreter has no sound bfloat16.
        is_usable = device.type == "cpu" and backend not in ("triton", INT16)
        native = is_usable and cpu_has("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def with_fastest_products(backend: str, device: torch.device, training: bool) -> str:
    """Resolve "auto", and on an x86 CPU choose between bfloat16 and 16-bit integers.

    Their instructions do the same work, short of AMX. Integers are the finer, and read an int8
    model's weights as stored; but in training every weight would be rounded anew at each step.
    Nor do they pay where our kernels get only one of torch's several threads, as on Windows.
    """
    backend = choose_backend(backend, device)
    if backend != "cpu" or not cpu_has("avx2"):
        return backend
    has_better = cpu_has("avx512_bf16" if training else "amx_tile")
    loses_threads = openmp_library() is None and torch.get_num_threads() > 1
    return backend if has_better or loses_threads else INT16


def choose_backend(backend: str, device: torch.device) -> str:
    """Resolve "auto". A backend asked for by name is that backend, or an error."""
    if backend == "reference":
        return backend
    # The second is a model that has been moved off the CPU.
    if backend == "auto" or (backend == INT16 and device.type != "cpu"):
        return _best_backend(device)
    if backend not in ("cpu", INT16, "triton"):
        raise InputError(f"unknown backend {backend!r}; choose auto, reference, cpu or triton")
    kind = "triton" if backend == "triton" else "cpu"
    if not _is_offered(kind, device):
        needs = "--device cpu" if kind == "cpu" else "triton, and CUDA or TRITON_INTERPRET=1"
        raise InputError(f"the {kind} backend cannot run on {device}: it needs {needs}")
    if fault := _fault(kind):
        raise InputError(f"the {kind} backend cannot run: {fault}; try --backend reference")
    return backend


def _best_backend(device: torch.device) -> str:
    """The device's fast kernels; if they will not do, the reference and a line that says why."""
    backend = "cpu" if device.type == "cpu" else "triton"
    if not _is_offered(backend, device):
        return "reference"
    is_compiled_for_card = device.type == "cuda" and not _is_interpreted()
    reason = cards.unsuitable(device) if is_compiled_for_card else ""
    if reason := reason or _fault(backend):
        _say_once(f"copydesk: using the slower reference kernels, since {reason}")
        return "reference"
    return backend


def _is_offered(backend: str, device: torch.device) -> bool:
    if backend == "cpu":
        return device.type == "cpu"
    return (device.type == "cuda" or _is_interpreted()) and _has_triton()


def _fault(backend: str) -> str:
    """What "cpu" or "triton" needs and this machine lacks; "" if nothing."""
    if backend == "cpu" or _is_interpreted():
        return probe(backend)
    return probe(backend) or cards.launch_fault()


def _is_interpreted() -> bool:
    return os.getenv("TRITON_INTERPRET") == "1"


@cache
def _say_once(line: str) -> None:
    print(line, file=sys.stderr)


@cache
def _has_triton() -> bool:
    return importlib.util.find_spec("triton") is not None


def kernel_for(x: Tensor, operation: str, backend: str) -> ModuleType:
    """`kernel`, for the device that `x` is on."""
    is_resolved = x.is_cpu and backend in ("cpu", INT16)  # Asking for the device is slow.
    return kernel(operation, backend if is_resolved else choose_backend(backend, x.device))


@cache
def kernel(operation: str, backend: str) -> ModuleType:
    """The module that holds `operation` for a resolved backend, imported on first use."""
    if (operation, backend) == ("linear", "triton"):
        backend = "reference"  # On a GPU, a plain product is cuBLAS's job.
    if backend == INT16:
        backend = "int16" if operation == "linear" else "cpu"
    return importlib.import_module(f"copydesk.kernels.{operation}.{backend}")
