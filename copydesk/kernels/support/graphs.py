"""CUDA graphs around a function of tensors.

A recurrence launches a few small kernels a step, and on a GPU the launches cost more than the
work. A graph records them once for each set of shapes and then replays them with one call.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor

# A graph keeps its inputs and outputs allocated. Nor may it be destroyed while others are in use,
# since that frees the cuBLAS workspace which they share. So shapes past this many run as usual.
MAX_GRAPHS = 48
_MAX_SHAPES_NOTED = 4096

Capture = Callable[[Callable[[], Any]], tuple[Callable[[], None], Any]]


@cache
def _stream(card: int) -> torch.cuda.Stream:
    return torch.cuda.Stream(card)


def capture_on_cuda(work: Callable[[], Any]) -> tuple[Callable[[], None], Any]:
    """Record `work`. Gives the function that replays it, and the tensors that a replay fills."""
    graph = torch.cuda.CUDAGraph()
    stream = _stream(torch.cuda.current_device())
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        results = work()
    return graph.replay, results


class _Graph:
    """One recording, with the fixed buffers that it reads."""

    def __init__(self, call: Callable[[list[Any]], Any], leaves: Sequence[Any], capture: Capture):
        self.buffers = [x.clone() if isinstance(x, Tensor) else x for x in leaves]
        self.replay, self.results = capture(lambda: call(self.buffers))

    def run(self, leaves: Sequence[Any]) -> Any:
        # Weights too, since any may have been edited. On the device, a copy takes microseconds.
        for buffer, x in zip(self.buffers, leaves, strict=True):
            if isinstance(x, Tensor):
                buffer.copy_(x)
        self.replay()
        return torch.utils._pytree.tree_map_only(Tensor, Tensor.clone, self.results)


class Graphed:
    """`function`, replayed from a graph when its arguments' shapes have been seen before.

    The function must leave its arguments unchanged and never wait for the device. Its first call
    with each set of shapes runs as usual, which also compiles its Triton kernels.
    """

    def __init__(self, function: Callable[..., Any], capture: Capture = capture_on_cuda):
        self.function, self.capture = function, capture
        self.graphs: dict[Hashable, _Graph] = {}
        self.seen: set[Hashable] = set()
        self.lock = threading.Lock()  # A graph's buffers serve one caller at a time.

    def __call__(self, *arguments: Any) -> Any:
        leaves, structure = torch.utils._pytree.tree_flatten(arguments)
        key = tuple((x.shape, x.dtype, x.device) if isinstance(x, Tensor) else x for x in leaves)

        def call(buffers: list[Any]) -> Any:
            return self.function(*torch.utils._pytree.tree_unflatten(buffers, structure))

        with self.lock:
            if key in self.seen and key not in self.graphs and len(self.graphs) < MAX_GRAPHS:
                self.graphs[key] = _Graph(call, leaves, self.capture)
            if key in self.graphs:
                return self.graphs[key].run(leaves)
            if len(self.seen) < _MAX_SHAPES_NOTED:
                self.seen.add(key)
            return self.function(*arguments)
