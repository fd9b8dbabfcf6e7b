"""The softmax's part of `nn.loss.linear_cross_entropy`, as it is defined.

A row's loss is log(sum of e^logit over all choices) - log(that sum over the right choices).
Choices outside the vocabulary, such as a copy head's, arrive already summed.
"""

import torch
from torch import Tensor


def forward(
    logits: Tensor,  # [R, V] replaced by the gradient of the row's loss
    targets: Tensor,  # [R] the right column; a number outside them if none is
    sums: Tensor,  # [R, 2] the two log-sums over the other choices; replaced by those over all
) -> None:
    """A row with no right choice at all gets a gradient of zeros."""
    exact = logits.to(sums.dtype)
    is_right = torch.arange(logits.shape[1], device=logits.device) == targets[:, None]
    right = exact.masked_fill(~is_right, -torch.inf)
    sums.copy_(sums.logaddexp(torch.stack([exact.logsumexp(1), right.logsumexp(1)], dim=1)))
    gradient = (exact - sums[:, :1]).exp() - (right - sums[:, 1:]).exp()
    logits.copy_(gradient.masked_fill(sums[:, 1:] == -torch.inf, 0))
