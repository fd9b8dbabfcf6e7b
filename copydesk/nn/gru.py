"""A GRU (Cho et al. 2014), and the style discriminator that reads the encoder's states with one."""

import torch
from torch import Tensor, nn

from copydesk.kernels.attention import Segments


class GRU(nn.Module):
    """Gates are in the order reset, update, new, as in torch's."""

    def __init__(self, width: int, hidden: int):
        super().__init__()
        self.input, self.recurrent = nn.Linear(width, 3 * hidden), nn.Linear(hidden, 3 * hidden)

    def forward(self, x: Tensor, segments: Segments) -> Tensor:
        """Packed rows [N, E] -> the state after each segment's last row [B, H]."""
        rows, real = segments.grid()
        inputs = nn.functional.embedding(rows, self.input(x))  # [B, S, 3H]
        h = inputs.new_zeros(len(rows), self.recurrent.in_features)
        for step, going in zip(inputs.unbind(1), real.unbind(1), strict=True):
            (x_r, x_z, x_n), (h_r, h_z, h_n) = step.chunk(3, 1), self.recurrent(h).chunk(3, 1)
            new = torch.tanh(x_n + torch.sigmoid(x_r + h_r) * h_n)
            h = torch.where(going[:, None], new.lerp(h, torch.sigmoid(x_z + h_z)), h)
        return h


class Discriminator(nn.Module):
    """Tells tweets from news by the encoder's states (paper B, equation 3)."""

    def __init__(self, width: int, hidden: int):
        super().__init__()
        self.gru, self.output = GRU(width, hidden), nn.Linear(hidden, 1)

    def forward(self, encoded: Tensor, segments: Segments) -> Tensor:
        """[B]: the logit that each sentence is a tweet."""
        return self.output(self.gru(encoded, segments)).squeeze(1)
