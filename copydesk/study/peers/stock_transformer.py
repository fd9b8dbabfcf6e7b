"""A plain `Rewriter` on torch's own layers and attention: the peer that needs no other library.

It shares weights with ours and no code: padded batches, SDPA, and a KV cache that grows by `cat`.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from copydesk.nn.loss import IGNORED
from copydesk.nn.subwords import END, START
from copydesk.rewriter.model import Rewriter
from copydesk.study.peers.transformer import Sentences, before_end, padded_tensor

Pairs = list[tuple[Tensor, Tensor]]  # each layer's keys and values [B, H, length, D]


class StockRewriter(nn.Module):
    """A copy of a rewriter's weights, run by stock operations. `compiled` compiles its blocks."""

    def __init__(self, model: Rewriter, dtype: torch.dtype = torch.float32, compiled: bool = False):
        super().__init__()
        self.layers: Any = copy.deepcopy(model).to(dtype)  # Only its stock layers are called.
        self.heads, self.rate = model.config.heads, model.config.dropout
        if compiled:
            self._block = torch.compile(self._block, dynamic=True)  # type: ignore[method-assign]

    def _drop(self, x: Tensor) -> Tensor:
        return functional.dropout(x, self.rate, self.training)

    def _split(self, x: Tensor, parts: int) -> tuple[Tensor, ...]:
        return x.unflatten(2, (parts, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()

    def _attend(
        self, layer: Any, q: Tensor, pairs: Any, mask: Tensor | None, causal: bool
    ) -> Tensor:
        rate = self.rate if self.training else 0.0
        mixed = functional.scaled_dot_product_attention(q, pairs[0], pairs[1], mask, rate, causal)
        return self._drop(layer.output(mixed.transpose(1, 2).flatten(2)))

    def _block(self, layer: Any, x: Tensor, mask: Tensor | None, source: Any, past: Any) -> Any:
        q, *pairs = self._split(layer.attention.input(x), 3)
        if past is not None:
            pairs = [torch.cat(both, dim=2) for both in zip(past, pairs, strict=True)]
        how = (mask, False) if source is None else (None, past is None)
        x = layer.attention_norm(x + self._attend(layer.attention, q, pairs, *how))
        if source is not None:
            (q,) = self._split(layer.cross.query(x), 1)
            x = layer.cross_norm(x + self._attend(layer.cross, q, source, mask, False))
        return layer.norm(x + self._drop(layer.narrow(functional.gelu(layer.widen(x))))), pairs

    def _embed(self, ids: Tensor, first: int = 0) -> Tensor:
        tables = self.layers.embeddings
        places = tables.position.weight[first : first + ids.shape[1]] + tables.style.weight[0]
        return self._drop(tables.norm(tables.token(ids) + places))

    def _tensor(self, rows: Sentences, fill: int) -> Tensor:
        return padded_tensor(rows, fill, self.layers.device)

    def _encode(self, sources: Sentences) -> tuple[Pairs, Tensor | None]:
        """With one length there is no mask, which lets SDPA use its flash kernel."""
        ids = self._tensor([[START, *source, END] for source in sources], IGNORED)
        mask = (ids >= 0)[:, None, None] if len(set(map(len, sources))) > 1 else None
        x = self._embed(ids.clamp(min=0))
        for layer in self.layers.encoder:
            x, _ = self._block(layer, x, mask, None, None)
        return [self._split(layer.cross.source(x), 2) for layer in self.layers.decoder], mask  # type: ignore[misc]

    def _decode(self, x: Tensor, source: Pairs, mask: Tensor | None, past: list[Any]) -> Tensor:
        for n, layer in enumerate(self.layers.decoder):
            x, past[n] = self._block(layer, x, mask, source[n], past[n])
        return functional.linear(x, self.layers.embeddings.token.weight, self.layers.output_bias)

    def loss(self, sources: Sentences, targets: Sentences) -> Tensor:
        """The mean cross-entropy of the targets, given the sources."""
        source, mask = self._encode(sources)
        x = self._embed(self._tensor([[START, *target] for target in targets], END))
        wanted = self._tensor([[*target, END] for target in targets], IGNORED).flatten()
        logits = self._decode(x, source, mask, [None] * len(source))
        return functional.cross_entropy(logits.flatten(0, 1), wanted)

    @torch.no_grad()
    def greedy(self, sources: Sentences, limit: int) -> list[list[int]]:
        """Greedy outputs. It always takes all its steps, which suits a model that never ends."""
        was_training = self.training
        source, mask = self.eval()._encode(sources)
        written, past = [self._tensor([[START]] * len(sources), END)], [None] * len(source)
        for step in range(limit + 1):
            written.append(
                self._decode(self._embed(written[-1], step), source, mask, past).argmax(2)
            )
        self.train(was_training)
        return [before_end(row) for row in torch.cat(written, dim=1)[:, 1:-1].tolist()]
