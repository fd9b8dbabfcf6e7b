"""Choosing the device, the precision and the version of each kernel."""

import importlib
import importlib.util
import os
from functools import cache
from types import ModuleType

import torch

from copydesk.text.errors import InputError


def choose_device(name: str = "auto") -> torch.device:
    """The device of that name; for "auto", CUDA, else MPS, else the CPU."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind in present if present[kind])
    kind, _, index = name.partition(":")
    cards = map(str, range(torch.cuda.device_count() if kind == "cuda" else 1))
    if not present.get(kind) or (index and index not in cards):
        found = ", ".join(kind for kind in present if present[kind])
        raise InputError(f"there is no device {name!r} on this machine; it has {found}")
    return torch.device(name)


def choose_precision(device: torch.device, backend: str = "auto") -> torch.dtype:
    """bfloat16 where the hardware has instructions for it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        # Triton's interpreter has no sound bfloat16.
        native = (
            device.type == "cpu" and backend != "triton" and torch.cpu._is_avx512_bf16_supported()
        )
    return torch.bfloat16 if native else torch.float32


def choose_backend(backend: str, device: torch.device) -> str:
    """Resolve "auto". A backend asked for by name is that backend, or an error."""
    if backend == "reference":
        return backend
    usable = {"cpu": device.type == "cpu", "triton": False}
    if device.type == "cuda" or os.environ.get("TRITON_INTERPRET") == "1":
        usable["triton"] = _has_triton()
    if backend == "auto":
        return next((name for name in usable if usable[name]), "reference")
    if backend not in usable:
        raise InputError(f"unknown backend {backend!r}; choose auto, reference, cpu or triton")
    if not usable[backend]:
        needs = "--device cpu" if backend == "cpu" else "triton, and CUDA or TRITON_INTERPRET=1"
        raise InputError(f"the {backend} backend cannot run on {device}: it needs {needs}")
    return backend


@cache
def _has_triton() -> bool:
    return importlib.util.find_spec("triton") is not None


@cache
def kernel(operation: str, backend: str) -> ModuleType:
    """The module that holds `operation` for a resolved backend, imported on first use."""
    if (operation, backend) == ("linear", "triton"):
        backend = "reference"  # On a GPU, a plain product is cuBLAS's job.
    return importlib.import_module(f"copydesk.kernels.{operation}.{backend}")
