"""Whether Triton can run on this machine, and whether our kernels were made for its card."""

import os
import shutil
import subprocess
import sysconfig
from functools import cache

import torch


def is_rocm() -> bool:
    """Whether the device that torch calls "cuda" is an AMD card."""
    return torch.version.hip is not None


@cache
def unsuitable(device: torch.device) -> str:
    """Why "auto" should not take the Triton kernels on this card; "" if it should."""
    if is_rocm():
        return "the Triton kernels are not tuned for ROCm"
    major, minor = torch.cuda.get_device_capability(device)
    if major < 8:
        return f"the Triton kernels are made for sm_80 or later, and this card is sm_{major}{minor}"
    return ""


@cache
def launch_fault() -> str:
    """Why Triton cannot launch a kernel on any card; "" if it can.

    It builds its launcher from C when first used. The compiler is tried here before that, because
    Triton would let pages of its errors through to the terminal.
    """
    compiler = os.getenv("CC", shutil.which("gcc") or "clang")  # As Triton chooses.
    if not shutil.which(compiler):
        return "Triton needs a C compiler, and none was found"
    if not _finds_python_headers(compiler):
        return f"Triton needs Python's C headers, and {compiler} cannot read Python.h"
    try:
        import triton

        triton.runtime.driver.active.get_current_target()
    except Exception as error:  # A missing driver library is an AssertionError, for one.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        return f"Triton did not start ({cause})"
    return ""


def _finds_python_headers(compiler: str) -> bool:
    # Debian's own scheme points into /usr/local, where its Python has no headers.
    scheme = sysconfig.get_default_scheme().replace("posix_local", "posix_prefix")
    command = [compiler, "-E", f"-I{sysconfig.get_path('include', scheme)}", "-x", "c", "-"]
    try:
        done = subprocess.run(command, input=b"#include <Python.h>\n", capture_output=True)
    except OSError:
        return False
    return done.returncode == 0
