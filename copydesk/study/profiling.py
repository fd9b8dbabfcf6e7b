"""Time, FLOPs and memory by layer and by kernel, from torch's profiler.

Each layer and each of our kernels is marked as a span. An operation belongs to the innermost layer
around it, and an operation of the backward pass to the layer whose forward pass asked for it.
"""

import math
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.profiler import record_function

from copydesk.kernels.dispatch import choose_backend, kernel
from copydesk.kernels.support.wrappers import profiler_span
from copydesk.study.measuring import Work
from copydesk.text.files import write_atomically

_LAYER, _KERNEL = "layer ", "kernel "
_OUTSIDE = {"Optimizer.step": "optimizer", "_LinearCrossEntropy": "loss"}


def _pairs_seen(q: Tensor, plan: Any) -> int:
    return int(plan.queries.lengths.cpu() @ plan.keys.lengths.cpu()) * q.shape[1:].numel()


def _positions_read(
    query: Tensor, _: Any, __: Any, lengths: Tensor, owners: Tensor, *rest: Any
) -> int:
    return 4 * query.shape[1] * int(lengths[owners].sum())


# FLOPs are those of products, as is usual: two for each multiply-add. Gates and softmax have none.
_FLOPS: dict[str, Callable[..., int]] = {
    "attention.forward": lambda q, k, v, plan: 4 * _pairs_seen(q, plan),
    "attention.backward": lambda d, q, *rest: 8 * _pairs_seen(q, rest[-1]),
    "luong_attention.forward": _positions_read,
    "luong_attention.backward": _positions_read,
    "lstm_cell.forward": lambda *_: 0,
    "lstm_cell.backward": lambda *_: 0,
    "cross_entropy.forward": lambda *_: 0,
    "linear.product": lambda a, b, *_: 2 * a.numel() * b.shape[1],
}


@dataclass
class Totals:
    """What one layer or one kernel spent."""

    seconds: float = 0
    flops: int = 0
    bytes: int = 0  # allocated, whether or not they are freed again


@dataclass(frozen=True)
class Profile:
    """The same work summed twice: by layer, and by kernel with the slowest first."""

    layers: dict[str, Totals]
    kernels: dict[str, Totals]


class _KernelSpans:
    """Spans around our kernels, and what each call did that torch cannot see."""

    def __init__(self) -> None:
        self.calls: list[Totals] = []
        self.is_inside = False

    def call(self, name: str, flops: Any, function: Any, *args: Any, **named: Any) -> Any:
        if self.is_inside:  # One version has handed its work to another.
            return function(*args, **named)
        self.calls.append(totals := Totals())
        self.is_inside = True
        try:
            with profiler_span(_KERNEL + name):
                result = function(*args, **named)
        finally:
            self.is_inside = False
        # Counting waits for the device, which is not allowed while a CUDA graph is recorded.
        if not (torch.cuda.is_available() and torch.cuda.is_current_stream_capturing()):
            totals.flops = flops(*args)
        if isinstance(result, Tensor) and not named and not result.untyped_storage().resizable():
            totals.bytes = result.nbytes  # numpy made it.
        return result

    def multiplier(self, make: Any, weight: Tensor, bias: Tensor | None = None) -> Any:
        multiply = self.call("linear.prepare", lambda *_: 0, make, weight, bias)
        return partial(
            self.call, "linear.multiply", lambda x: 2 * len(x) * weight.numel(), multiply
        )

    @contextmanager
    def placed(self, model: Any) -> Iterator[None]:
        backend, spans = choose_backend(model.backend, model.device), []

        def enter(name: str, *_: Any) -> None:
            spans.append(record_function(_LAYER + name).__enter__())

        def leave(*_: Any) -> None:
            spans.pop().__exit__(None, None, None)

        with ExitStack() as stack:
            for name, module in model.named_modules():
                if name and not type(module).__module__.startswith("torch"):
                    stack.enter_context(module.register_forward_pre_hook(partial(enter, name)))
                    stack.enter_context(module.register_forward_hook(leave))
            for name, flops in _FLOPS.items():
                version, function = kernel(name.partition(".")[0], backend), name.partition(".")[2]
                marked = partial(self.call, name, flops, getattr(version, function))
                stack.enter_context(patch.object(version, function, marked))
            linear = kernel("linear", backend)
            marked = partial(self.multiplier, linear.multiplier)
            stack.enter_context(patch.object(linear, "multiplier", marked))
            yield


def profile(model: Any, work: Work, chrome: Path | None = None) -> Profile:
    """Profile one call of `work`, after two that warm up. On a GPU, times are the card's."""
    work()
    work()
    kernel_spans = _KernelSpans()
    profiler = torch.profiler.profile(with_flops=True, profile_memory=True)
    with kernel_spans.placed(model), profiler, record_function("all"):
        work()
    if chrome:
        with tempfile.TemporaryDirectory() as folder:  # The profiler hides a failure to write.
            profiler.export_chrome_trace(str(draft := Path(folder, "trace.json")))
            write_atomically(chrome, draft.read_bytes())
    on_host = (e for e in profiler.events() if e.device_type == torch.autograd.DeviceType.CPU)
    events = sorted(on_host, key=lambda event: event.time_range.start)
    return _summed(events, iter(kernel_spans.calls), model.device.type == "cuda")


def _summed(events: list[Any], calls: Iterator[Totals], on_gpu: bool) -> Profile:
    layers: dict[str, Totals] = defaultdict(Totals)
    kernels: dict[str, Totals] = defaultdict(Totals)
    forward_layers: dict[int, str] = {}  # by the number that autograd gives each operation
    for event in events:
        around = [event]
        while around[-1].cpu_parent is not None:
            around.append(around[-1].cpu_parent)
        layer = next(filter(None, (_layer_of(span, forward_layers) for span in around)), "other")
        if not any(span.name.startswith("autograd::engine") for span in around):
            forward_layers[event.sequence_nr] = layer
        names = [span.name for span in reversed(around)]
        ours = next((name.removeprefix(_KERNEL) for name in names if name.startswith(_KERNEL)), "")
        operation = ours or next((name for name in names if name.startswith("aten::")), "Python")
        unseen = next(calls) if event.name.startswith(_KERNEL) else Totals()
        time = event.self_device_time_total if on_gpu else event.self_cpu_time_total
        memory = event.self_device_memory_usage if on_gpu else event.self_cpu_memory_usage
        torch_flops = math.floor(event.flops or 0) if "mm" in event.name else 0
        for totals in (layers[layer], kernels[operation]):
            totals.seconds += time / 1e6
            totals.flops += unseen.flops if ours else torch_flops
            totals.bytes += unseen.bytes + max(memory, 0)
    return Profile(dict(layers), dict(sorted(kernels.items(), key=lambda item: -item[1].seconds)))


def _layer_of(span: Any, forward_layers: dict[int, str]) -> str:
    if span.name.startswith(_LAYER):
        return span.name.removeprefix(_LAYER)
    if span.name.startswith("autograd::engine") and span.sequence_nr >= 0:
        return forward_layers.get(span.sequence_nr, "")
    return _OUTSIDE.get(span.name.partition("#")[0], "")
