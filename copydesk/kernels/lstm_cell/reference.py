"""The LSTM cell with the length countdown (equation 2), forward and backward.

Shapes: R rows, H hidden units. The four gates lie side by side in torch's order: input, forget,
candidate, output. Cell states and the countdown are at least float32, whatever the rest is.
"""

import torch
from torch import Tensor


def operand(buffer: Tensor | None) -> Tensor | None:
    """A buffer in the form that this version likes best. A loop asks once, and then slices that."""
    return buffer


def forward(
    product: Tensor,  # [R, 4H] the recurrent inputs times their weights
    base: Tensor,  # [R, 4H] or [1, 4H] what was known before the loop: hoisted inputs, or a bias
    countdown: Tensor | None,  # [R] words left
    countdown_weight: Tensor | None,  # [4H]
    cell_before: Tensor,  # [R, H]
    gates: Tensor,  # [R, 4H] written, after their activations
    cell: Tensor,  # [R, H] written
    hidden: Tensor,  # [R, H] written
) -> None:
    """One step: the gates, the new cell state and the new hidden state."""
    summed = product.to(cell.dtype) + base
    if countdown is not None and countdown_weight is not None:
        # Appending one number to the input adds one column to the weights.
        summed += countdown[:, None] * countdown_weight
    i, f, g, o = summed.chunk(4, dim=1)
    activated = torch.cat([i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()], dim=1)
    through(activated, cell_before, gates, cell, hidden)


def through(
    activated: Tensor, cell_before: Tensor, gates: Tensor, cell: Tensor, hidden: Tensor
) -> None:
    """The rest of the step, given the gates."""
    i, f, g, o = activated.chunk(4, dim=1)
    gates.copy_(activated)
    cell.copy_(f * cell_before + i * g)
    hidden.copy_(o * cell.tanh())


def backward(
    d_hidden: Tensor,  # [R, H]
    d_cell: Tensor,  # [R, H]
    gates: Tensor,
    cell_before: Tensor,
    cell: Tensor,
    d_summed: Tensor,  # [R, 4H] written: the gradient of the gates before their activations
    d_cell_before: Tensor,  # [R, H] added to
) -> None:
    """The gradients of one step, from those of its hidden and cell states."""
    i, f, g, o = gates.to(cell.dtype).chunk(4, dim=1)
    squashed = cell.tanh()
    d_c = d_cell + d_hidden * o * (1 - squashed**2)
    d_i = d_c * g * i * (1 - i)
    d_f = d_c * cell_before * f * (1 - f)
    d_g = d_c * i * (1 - g**2)
    d_o = d_hidden * squashed * o * (1 - o)
    d_summed.copy_(torch.cat([d_i, d_f, d_g, d_o], dim=1))
    d_cell_before += d_c * f
