"""The pruner: an encoder that reads a sentence once and predicts its outlines.

It works on whole tokens, each the mean of its BPE pieces. Pretrained transformer blocks come first,
then a bidirectional LSTM. One pass serves both styles and every budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from copydesk.nn.dropout import dropout
from copydesk.nn.lstm import Encoder
from copydesk.nn.packing import Packing
from copydesk.nn.projection import exact_products, project
from copydesk.nn.ragged import Ragged
from copydesk.nn.subwords import Subwords
from copydesk.nn.taps import tap
from copydesk.nn.transformer import Block, Embeddings, Shape
from copydesk.pruner.outline import FORMS
from copydesk.settings import PositiveInt
from copydesk.text.budget import STYLES

# A token's case takes the place of the rewriter's style.
CASELESS, LOWER, CAPITAL, UPPER = range(4)
MAX_PIECES = 8  # of one token; the rest of a very long one is not read
REACH = 16  # Each distance to a parent up to this has a bias of its own.


@dataclass(frozen=True)
class PrunerConfig(Shape):
    """The pruner's sizes."""

    encoder_layers: int = 2
    layers: PositiveInt = 1  # of the LSTM
    hidden: PositiveInt = 384
    pointer: PositiveInt = 128  # the width in which a token and its parent are compared


class SentencePieces(NamedTuple):
    """A sentence as the pruner reads it: each token's BPE ids and its case."""

    pieces: Sequence[Sequence[int]]  # for each token
    cases: Sequence[int]


class Logits(NamedTuple):
    """The fields of `Outline`. After B comes the style."""

    parent: Tensor  # [B, 2, S, S]
    tied: Tensor  # [B, 2, S]
    standalone: Tensor
    worth: Tensor
    form: Tensor  # [B, 2, S, len(FORMS)]


def cases_of(words: Sequence[str]) -> list[int]:
    """Each word's case; CASELESS for all in a sentence whose case tells no names apart."""
    lowered = sum(word.islower() and len(word) > 3 for word in words)
    if not lowered or not any(word[0].isupper() for word in words):
        return [CASELESS] * len(words)
    return [UPPER if w.isupper() and w[1:] else CAPITAL if w[0].isupper() else LOWER for w in words]


class Pruner(nn.Module):
    """The network that predicts outlines."""

    def __init__(self, config: PrunerConfig, subwords: Subwords):
        super().__init__()
        self.config, self.subwords, self.backend = config, subwords, "auto"
        H, K = config.hidden, len(STYLES)
        self.embeddings = Embeddings(config, len(subwords), UPPER + 1)
        self.encoder = nn.ModuleList(Block(config, False) for _ in range(config.encoder_layers))
        self.lstm = Encoder(config.width, H, config.layers)
        self.mix = nn.Linear(config.width + H, H)
        self.pointers = nn.Linear(H, (K + 1) * config.pointer)  # a query a style, and one key
        self.distance = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.facts = nn.Linear(H, K * (3 + len(FORMS)))

    @property
    def device(self) -> torch.device:
        """Where its weights are."""
        return self.distance.device

    def forward(self, sentences: Sequence[SentencePieces]) -> Logits:
        """The logits of each sentence's outlines, in every style."""
        backend, rate = self.backend, self.config.dropout if self.training else 0.0
        lengths = np.array([len(sentence.cases) for sentence in sentences])
        text = Ragged.of([sentence.cases for sentence in sentences], [0] * len(sentences))
        text = text._replace(styles=text.ids).to(self.device)
        x = tap("encoder.embedding", self.embeddings.place(self._tokens(sentences, text), text))
        for layer, block in enumerate(self.encoder):
            x = block(x, text.segments, False, None, backend, f"encoder.{layer}")

        rows, real = text.segments.grid()
        packing = Packing.of(lengths, self.device)
        x = x.index_select(0, packing.pack(rows))
        states = self.lstm(x, packing, backend, "lstm")[0]
        mixed = gelu(project(self.mix, dropout(torch.cat([x, states], dim=1), rate), backend))
        S, K = rows.shape[1], len(STYLES)
        pointers, facts = (
            packing.unpack(project(layer, mixed, backend))[:, :S]
            for layer in (self.pointers, self.facts)
        )

        *queries, keys = pointers.chunk(K + 1, dim=2)
        places = torch.arange(S, device=self.device)
        near = self.distance.float()[(places - places[:, None]).clamp(-REACH, REACH) + REACH]
        parent = torch.stack([exact_products(q, keys) for q in queries], dim=1)
        parent = parent / self.config.pointer**0.5 + 4 * near
        facts = tap("outline.facts", facts.float().unflatten(2, (K, -1)).transpose(1, 2))
        parent = tap("outline.parent", parent.masked_fill(~real[:, None, None], -torch.inf))
        return Logits(parent, facts[..., 0], facts[..., 1], facts[..., 2], facts[..., 3:])

    def _tokens(self, sentences: Sequence[SentencePieces], text: Ragged) -> Tensor:
        """[N, E] The filler rows of `text` have no pieces, and are zero."""
        tokens = [pieces[:MAX_PIECES] for sentence in sentences for pieces in sentence.pieces]
        counts = np.zeros(len(text.ids), np.int64)
        counts[: len(tokens)] = list(map(len, tokens))
        bags = np.fromiter(chain(*tokens), np.int64), counts.cumsum() - counts
        ids, starts = (torch.from_numpy(x).to(self.device) for x in bags)
        return nn.functional.embedding_bag(ids, self.embeddings.token.weight, starts, mode="mean")
