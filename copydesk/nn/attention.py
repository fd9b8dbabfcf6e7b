"""Multi-head attention: the fused kernel under autograd, and the layers around it.

Shapes: N query rows, M key rows, E the model's width, H heads, D = E / H.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from copydesk.kernels.attention import Plan, Segments, reference
from copydesk.kernels.dispatch import kernel_for
from copydesk.nn.projection import project
from copydesk.nn.taps import changed, is_tapped

Pairs = Sequence[Tensor]  # keys and values, each [M, H, D]


def attend(q: Tensor, k: Tensor, v: Tensor, plan: Plan, backend: str = "auto") -> Tensor:
    """[N, H, D], [M, H, D], [M, H, D] -> [N, H, D]. With dropout and no seed, one is drawn."""
    if plan.dropout and plan.seed is None:
        plan = plan._replace(seed=torch.randint(2**31, (1,), device=q.device))
    # Rows may lie apart, but each is one run of memory.
    q, k, v = (x if x.stride()[1:] == (x.shape[2], 1) else x.contiguous() for x in (q, k, v))
    version = kernel_for(q, "attention", backend)
    if torch.is_grad_enabled() or version is reference:
        return _Attention.apply(q, k, v, plan, version)
    return version.forward(q, k, v, plan)[0]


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

    store: Tensor  # [R, room, 2, H, D]

    def __init__(self) -> None:
        self.length = self.room = 0

    def append(self, pairs: Tensor) -> tuple[Pairs, Segments]:
        """Add [R, steps, 2, H, D]. Gives all keys and values [R * room, H, D], and segments."""
        end = self.length + pairs.shape[1]
        if end > self.room:
            self.room = max(2 * end, 48)
            self._move(self.store[:, : self.length] if self.length else pairs[:, :0])
        self.store[:, self.length : end], self.length = pairs, end
        return self.pairs, Segments(self.starts, torch.full_like(self.starts, end), end)

    def select(self, parents: Tensor) -> None:
        """Make row i a copy of row `parents[i]`, as a beam search asks."""
        self._move(self.store[:, : self.length].index_select(0, parents))

    def _move(self, filled: Tensor) -> None:
        R = len(filled)
        # Fresh memory costs more than the copy, so the old store is kept while it is large enough.
        if self.length and len(self.store) >= R and self.store.shape[1] == self.room:
            self.store = self.store[:R]
        else:
            self.store = filled.new_empty(R, self.room, *filled.shape[2:])
        self.store[:, : self.length] = filled
        self.pairs = self.store.flatten(0, 1).unbind(1)
        self.starts = torch.arange(0, R * self.room, self.room, device=filled.device)


class _Heads(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float):
        super().__init__()
        self.shape, self.dropout = (heads, width // heads), dropout
        self.output = nn.Linear(width, width)

    def mix(self, q: Tensor, pairs: Pairs, plan: Plan, backend: str, name: str) -> Tensor:
        k, v = pairs
        # The fused kernels keep no weights, so they are computed again to be seen.
        shares = changed(f"{name}.weights", reference.weights(q, k, plan)) if is_tapped() else None
        if shares is not None:
            return project(self.output, reference.mixed(shares, q, v, plan).flatten(1), backend)
        plan = plan._replace(dropout=self.dropout) if self.training else plan
        return project(self.output, attend(q, k, v, plan, backend).flatten(1), backend)


class SelfAttention(_Heads):
    """Each sentence attends to itself."""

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
        """With a cache, each segment of `x` has the next tokens of one hypothesis."""
        projected = project(self.input, x, backend).view(-1, 3, *self.shape)
        pairs: Pairs
        q, *pairs = projected.unbind(1)
        keys = segments
        if cache is not None:
            pairs, keys = cache.append(
                projected.view(-1, segments.longest, 3, *self.shape)[:, :, 1:]
            )
        return self.mix(q, pairs, Plan(segments, keys, causal), backend, name)


class CrossAttention(_Heads):
    """A target attends to its encoded source."""

    def __init__(self, width: int, heads: int, dropout: float):
        super().__init__(width, heads, dropout)
        self.query, self.source = nn.Linear(width, width), nn.Linear(width, 2 * width)

    def remember(self, encoded: Tensor, backend: str) -> Pairs:
        """[M, E] -> keys and values, computed once for all steps."""
        return project(self.source, encoded, backend).view(-1, 2, *self.shape).unbind(1)

    def forward(self, x: Tensor, pairs: Pairs, plan: Plan, backend: str, name: str) -> Tensor:
        """What each row of `x` reads from the source's keys and values, `pairs`."""
        q = project(self.query, x, backend).view(-1, *self.shape)
        return self.mix(q, pairs, plan, backend, name)
