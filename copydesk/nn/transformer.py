"""XLM's transformer layers, which are also BERT's: post-norm blocks with the exact GELU.

All tensors are packed rows [N, E] (see `ragged`), so no layer computes on padding.
"""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn
from torch.nn.functional import gelu

from copydesk.errors import InputError
from copydesk.kernels.attention import Plan, Segments
from copydesk.nn.attention import CrossAttention, KeyValueCache, Pairs, SelfAttention
from copydesk.nn.dropout import dropout
from copydesk.nn.projection import project
from copydesk.nn.ragged import Ragged
from copydesk.nn.taps import tap
from copydesk.settings import DropoutRate, PositiveFloat, PositiveInt


@dataclass(frozen=True)
class Shape:
    """A transformer's sizes. The defaults are paper B's (section IV-C)."""

    width: PositiveInt = 1024
    heads: PositiveInt = 8
    feed_forward: PositiveInt = 4096
    positions: PositiveInt = 512
    dropout: DropoutRate = 0.1
    epsilon: PositiveFloat = 1e-12  # in LayerNorm

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise InputError("these settings conflict: width must be a multiple of heads")


class Embeddings(nn.Module):
    """Token + position + style, as XLM adds a language's embedding (section III-A)."""

    def __init__(self, shape: Shape, tokens: int, styles: int):
        super().__init__()
        self.token = nn.Embedding(tokens, shape.width)
        self.position = nn.Embedding(shape.positions, shape.width)
        self.style = nn.Embedding(styles, shape.width)
        self.norm, self.dropout = nn.LayerNorm(shape.width, shape.epsilon), shape.dropout
        for table in (self.token, self.position, self.style):
            nn.init.normal_(table.weight, std=shape.width**-0.5)

    def forward(self, text: Ragged, extra: Tensor | None = None) -> Tensor:
        """One vector for each token of the text, with `extra` added if it is given."""
        return self.place(self.token(text.ids), text, extra)

    def place(self, tokens: Tensor, text: Ragged, extra: Tensor | None = None) -> Tensor:
        """For tokens [N, E] that are looked up already."""
        x = tokens + self.position(text.positions) + self.style(text.styles)
        x = self.norm(x if extra is None else x + extra)
        return dropout(x, self.dropout, self.training)


class Context(NamedTuple):
    """What a decoder block reads besides its own rows."""

    pairs: Pairs  # the source's keys and values for this block
    plan: Plan  # which rows read which source
    cache: KeyValueCache | None


class Block(nn.Module):
    """Self-attention, then cross-attention if `cross`, then a feed-forward layer."""

    def __init__(self, shape: Shape, cross: bool):
        super().__init__()
        E, self.dropout = shape.width, shape.dropout
        self.attention = SelfAttention(E, shape.heads, shape.dropout)
        self.attention_norm = nn.LayerNorm(E, shape.epsilon)
        if cross:
            self.cross = CrossAttention(E, shape.heads, shape.dropout)
            self.cross_norm = nn.LayerNorm(E, shape.epsilon)
        self.widen, self.narrow = nn.Linear(E, shape.feed_forward), nn.Linear(shape.feed_forward, E)
        self.norm = nn.LayerNorm(E, shape.epsilon)

    def forward(
        self,
        x: Tensor,
        segments: Segments,
        causal: bool,
        context: Context | None,
        backend: str,
        name: str,
    ) -> Tensor:
        """The rows `x` after this block. `name` is the prefix of its taps."""

        def add(part: str, y: Tensor) -> Tensor:
            return x + dropout(tap(f"{name}.{part}", y), self.dropout, self.training)

        cache = None if context is None else context.cache
        y = self.attention(x, segments, causal, cache, backend, f"{name}.attention")
        x = self.attention_norm(add("attention", y))
        if context is not None:
            y = self.cross(x, context.pairs, context.plan, backend, f"{name}.cross")
            x = self.cross_norm(add("cross", y))
        y = project(self.narrow, gelu(project(self.widen, x, backend)), backend)
        return tap(f"{name}.hidden", self.norm(add("feed_forward", y)))
