"""Multi-head attention: the fused kernel under autograd, and the layers around it.

Shapes: N query rows, M key rows, E the model's width, H heads, D = E / H.
"""

from typing import Any

import torch
from torch import Tensor, nn

from copydesk.kernels.attention import Plan, Segments, reference
from copydesk.kernels.dispatch import choose_backend, kernel
from copydesk.nn.projection import project
from copydesk.nn.taps import is_tapped, tap


def attend(q: Tensor, k: Tensor, v: Tensor, plan: Plan, backend: str = "auto") -> Tensor:
    """[N, H, D], [M, H, D], [M, H, D] -> [N, H, D]. With dropout and no seed, one is drawn."""
    if plan.dropout and plan.seed is None:
        plan = plan._replace(seed=torch.randint(2**31, (1,), device=q.device))
    # Rows may lie apart, but each is one run of memory.
    q, k, v = (x if x.stride()[1:] == (x.shape[2], 1) else x.contiguous() for x in (q, k, v))
    return _Attention.apply(q, k, v, plan, kernel("attention", choose_backend(backend, q.device)))


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, q: Tensor, k: Tensor, v: Tensor, plan: Plan, version: Any) -> Tensor:
        with torch.autocast(q.device.type, enabled=False):
            out, saved = version.forward(q, k, v, plan)
        ctx.plan, ctx.version = plan, version
        ctx.save_for_backward(q, k, v, out, saved)
        return out

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        return *ctx.version.backward(d_out, *ctx.saved_tensors, ctx.plan), None, None


class KeyValueCache:
    """One layer's keys and values of all that each hypothesis has written."""

    def __init__(self) -> None:
        self.store: Tensor | None = None  # [R, room, 2, H, D]
        self.length = 0

    def append(self, pairs: Tensor) -> tuple[Tensor, Segments]:
        """Add one step [R, 2, H, D]. Gives all rows [R * room, 2, H, D], and their segments."""
        if self.store is None or self.length == self.store.shape[1]:
            grown = pairs.new_empty(len(pairs), max(2 * self.length, 32), *pairs.shape[1:])
            if self.store is not None:
                grown[:, : self.length] = self.store
            self.store = grown
        self.store[:, self.length] = pairs
        self.length += 1
        starts = torch.arange(len(pairs), device=pairs.device) * self.store.shape[1]
        segments = Segments(starts, torch.full_like(starts, self.length), self.length)
        return self.store.flatten(0, 1), segments

    def select(self, parents: Tensor) -> None:
        if self.store is not None:
            filled = self.store[:, : self.length].index_select(0, parents)
            self.store = self.store.new_empty(len(parents), *self.store.shape[1:])
            self.store[:, : self.length] = filled


class _Heads(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float):
        super().__init__()
        self.shape, self.dropout = (heads, width // heads), dropout
        self.output = nn.Linear(width, width)

    def mix(self, q: Tensor, pairs: Tensor, plan: Plan, backend: str, name: str) -> Tensor:
        k, v = pairs.unbind(dim=1)
        if is_tapped():  # The fused kernels keep no weights, so they are computed again to be seen.
            tap(f"{name}.weights", reference.weights(q, k, plan))
        plan = plan._replace(dropout=self.dropout * self.training)
        return project(self.output, attend(q, k, v, plan, backend).flatten(1), backend)


class SelfAttention(_Heads):
    def __init__(self, width: int, heads: int, dropout: float):
        super().__init__(width, heads, dropout)
        self.input = nn.Linear(width, 3 * width)  # queries, keys and values in one product

    def forward(
        self,
        x: Tensor,
        segments: Segments,
        causal: bool,
        cache: KeyValueCache | None,
        backend: str,
        name: str,
    ) -> Tensor:
        """With a cache, each row of `x` is the next token of one hypothesis."""
        q, pairs = project(self.input, x, backend).unflatten(1, (3, *self.shape)).split([1, 2], 1)
        pairs, keys = (pairs, segments) if cache is None else cache.append(pairs)
        return self.mix(q.squeeze(1), pairs, Plan(segments, keys, causal), backend, name)


class CrossAttention(_Heads):
    def __init__(self, width: int, heads: int, dropout: float):
        super().__init__(width, heads, dropout)
        self.query, self.source = nn.Linear(width, width), nn.Linear(width, 2 * width)

    def remember(self, encoded: Tensor, backend: str) -> Tensor:
        """[M, E] -> keys and values [M, 2, H, D], computed once for all steps."""
        return project(self.source, encoded, backend).unflatten(1, (2, *self.shape))

    def forward(self, x: Tensor, pairs: Tensor, plan: Plan, backend: str, name: str) -> Tensor:
        q = project(self.query, x, backend).unflatten(1, self.shape)
        return self.mix(q, pairs, plan, backend, name)
