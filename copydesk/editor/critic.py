"""The critic: a small transformer that reads a sentence with some of its words struck out.

It starts from the editor's encoding of the whole sentence, so a candidate costs a thirtieth of
that pass. Each token gets a hazard for each fault, and a candidate is free of a fault with the
chance exp(-sum of its hazards). One wrong cut is thus enough to sink it, and shows where it is.

One layer on the encoding first guesses each word's role. It is taught for every word, where a
verdict teaches one thing a candidate, and so it is what teaches the encoder most.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, softplus

from copydesk.kernels.attention import Segments
from copydesk.nn.projection import project
from copydesk.nn.ragged import flatten
from copydesk.nn.taps import tap
from copydesk.nn.transformer import Block, Shape

FALSE, UNPRINTABLE = range(2)  # The faults. What is false is unprintable too.
HEAD_WIDTH = 32
# A word's role: it may go; the sentence needs it; or the truth does.
FREE, NEEDED, TRAP = ROLES = range(3)
# A token's fate is three bits: whether its word is kept, the word before it, and the word after.
FATES = 8


class Candidate(NamedTuple):
    """A shortening, as the critic reads it."""

    source: int  # the number of its sentence in the batch
    fates: Sequence[int]  # for each of the encoder's tokens
    is_headline: bool


class Critic(nn.Module):
    """Scores each token of a shortening for the faults that it may bring."""

    def __init__(self, source_width: int, width: int, layers: int):
        super().__init__()
        shape = Shape(width, max(width // HEAD_WIDTH, 1), 4 * width, dropout=0, epsilon=1e-5)
        self.source = nn.Linear(source_width, width)
        self.source_norm = nn.LayerNorm(width)
        self.role = nn.Linear(source_width, len(ROLES))
        self.read_role = nn.Linear(len(ROLES), width, bias=False)
        self.fate = nn.Embedding(2 * FATES, width)  # in a sentence, then in a headline
        self.blocks = nn.ModuleList(Block(shape, cross=False) for _ in range(layers))
        self.hazard = nn.Linear(width, 2)
        nn.init.constant_(self.hazard.bias, -4)

    def roles(self, encoded: Tensor) -> Tensor:
        """The logits [N, roles]."""
        return tap("critic.roles", self.role(layer_norm(encoded, encoded.shape[1:])))

    def forward(
        self, encoded: Tensor, sources: Segments, candidates: Sequence[Candidate], backend: str
    ) -> Tensor:
        """The hazards [candidates, S, 2], with 0 past a sentence's end."""
        starts, device = sources.starts.tolist(), encoded.device
        firsts = [starts[c.source] for c in candidates]
        rows = flatten(
            [range(i, i + len(c.fates)) for i, c in zip(firsts, candidates, strict=True)]
        )
        fates = flatten([[fate + FATES * c.is_headline for fate in c.fates] for c in candidates])
        segments = Segments.of(torch.tensor([len(c.fates) for c in candidates], device=device))

        read = self.source_norm(project(self.source, encoded, backend))
        read = read + self.read_role(self.roles(encoded).detach().softmax(dim=1))
        x = read.index_select(0, rows.to(device)) + self.fate(fates.to(device))
        for layer, block in enumerate(self.blocks):
            x = block(x, segments, False, None, backend, f"critic.{layer}")
        places, real = segments.grid()
        hazards = nn.functional.embedding(places, softplus(self.hazard(x).float()))
        return tap("critic.hazards", hazards * real[..., None])
