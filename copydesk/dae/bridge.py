"""The sentence embedding's way into the decoder (section 3.4, equation 3)."""

import torch
from torch import Tensor, nn


class Bridge(nn.Module):
    """h0 = f(h, s) and c0 = g(c, s): one fully connected layer each, shared by the L layers."""

    def __init__(self, hidden: int, sentence_width: int):
        super().__init__()
        self.hidden = nn.Linear(hidden + sentence_width, hidden)
        self.cells = nn.Linear(hidden + sentence_width, hidden)

    def forward(self, hidden: Tensor, cells: Tensor, sentence: Tensor) -> tuple[Tensor, Tensor]:
        """[L, B, H], [L, B, H] and any frozen encoder's vectors [B, width] -> 2 x [L, B, H]."""
        sentence = sentence.detach().expand(len(hidden), -1, -1)
        dtype = self.hidden.weight.dtype
        return (
            self.hidden(torch.cat([hidden, sentence], dim=2).to(dtype)),
            self.cells(torch.cat([cells, sentence], dim=2).to(dtype)),
        )
