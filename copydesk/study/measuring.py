"""Measuring a piece of work: its time, its memory, and how fast the hardware could be."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from functools import cache, partial
from multiprocessing import active_children, current_process
from pathlib import Path
from typing import NamedTuple

import torch

from copydesk.kernels.dispatch import kernel

Work = Callable[[], object]


def clock() -> float:
    """Seconds, once the device has finished what it was given."""
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def seconds(work: Work, calls: int = 1) -> float:
    """The time of one call, as the mean of so many."""
    gc.collect()  # Or one side pays for the other's garbage.
    start = clock()
    for _ in range(calls):
        work()
    return (clock() - start) / calls


def peak_megabytes(work: Work, device: torch.device) -> float | None:
    """The most memory that a call adds: on the card, or in Linux's processes. Elsewhere None."""
    gc.collect()
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before = torch.cuda.memory_allocated(device)
        work()
        return (torch.cuda.max_memory_allocated(device) - before) / 1e6
    folders = [Path("/proc", str(p.pid)) for p in (current_process(), *active_children())]

    def peaks() -> int:
        texts = ((folder / "status").read_text() for folder in folders)
        return sum(1024 * int(re.findall(r"VmHWM:\s*(\d+)", text)[0]) for text in texts)

    try:
        ctypes.CDLL(None).malloc_trim(0)  # Memory that is free but still held would hide growth.
        for folder in folders:
            (folder / "clear_refs").write_text("5")  # This resets the peak.
        start = peaks()
    except (AttributeError, IndexError, OSError, TypeError):
        work()
        return None
    work()
    return max(peaks() - start, 0) / 1e6


class Cost(NamedTuple):
    """The least that an operation must do: arithmetic, and bytes to read or write once."""

    flops: float
    bytes: float
    dtype: torch.dtype
    backend: str

    def least_seconds(self, device: torch.device) -> float:
        """The roofline: the time at the measured speed of a large product, or of a copy."""
        flops, bandwidth = _peaks(device, self.dtype, self.backend)
        return max(self.flops / flops, self.bytes / bandwidth)


@cache
def _peaks(device: torch.device, dtype: torch.dtype, backend: str) -> tuple[float, float]:
    n = 8192 if device.type == "cuda" else 1536
    a, b = torch.randn(2, n, n, device=device, dtype=dtype)
    source, target = torch.ones(2, 16 * n * n, device=device, dtype=torch.int16)
    works = partial(kernel("linear", backend).multiplier(b), a), partial(target.copy_, source)
    product, copy = (min(seconds(work) for _ in range(3)) for work in works)
    return 2 * n**3 / product, 2 * source.nbytes / copy
