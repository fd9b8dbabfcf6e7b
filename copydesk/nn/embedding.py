"""An embedding table in which pretrained rows stay frozen and the rest are learned."""

import torch
from torch import Tensor, nn


class PartlyFrozenEmbedding(nn.Module):
    """GloVe's words are frozen. Specials, numbered-OOV slots and words GloVe lacks are learned."""

    frozen: Tensor  # [F, E]
    is_frozen: Tensor  # [V]
    row: Tensor  # [V] an id's row in whichever table holds it

    def __init__(self, is_frozen: Tensor, vectors: Tensor):
        """`vectors` [F, E] belong, in order, to the ids at which `is_frozen` [V] is true."""
        super().__init__()
        self.register_buffer("frozen", vectors)
        self.register_buffer("is_frozen", is_frozen)
        row = torch.where(is_frozen, is_frozen.cumsum(0), (~is_frozen).cumsum(0)) - 1
        self.register_buffer("row", row, persistent=False)
        self.learned = nn.Embedding(len(is_frozen) - len(vectors), vectors.shape[1])
        nn.init.normal_(self.learned.weight, std=0.5)  # About the spread of GloVe's numbers.

    def forward(self, ids: Tensor) -> Tensor:
        """[...] -> [..., E]"""
        if len(self.frozen) == 0:
            return self.learned(ids)
        is_frozen, row = self.is_frozen[ids], self.row[ids]
        frozen = nn.functional.embedding(row * is_frozen, self.frozen)
        return torch.where(is_frozen[..., None], frozen, self.learned(row * ~is_frozen))

    def mean_of_frozen(self, ids: Tensor) -> Tensor:
        """[B, S] -> [B, E]: the average of each sentence's pretrained vectors; 0 if it has none."""
        counted = self.is_frozen[ids][..., None]
        return (self(ids).detach() * counted).sum(dim=1) / counted.sum(dim=1).clamp(min=1)
