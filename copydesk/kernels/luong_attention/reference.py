"""Luong's bilinear attention for one decoder step, forward and backward.

The score of source state m for query q is q · (W m). The keys W m are computed once, before the
decoder's loop. Shapes: R rows (hypotheses), B sources, S source positions, D width. Several rows
may read one source, as in a beam. A source of length 0 gives zeros.
"""

import torch
from torch import Tensor


def forward(
    query: Tensor,  # [R, D]
    keys: Tensor,  # [B, S, D]
    values: Tensor,  # [B, S, D]
    lengths: Tensor,  # [B] what lies past a source's length is never used
    owners: Tensor,  # [R] the source that each row reads
    weights: Tensor,  # [R, S] written, at least float32; 0 past the length
    context: Tensor,  # [R, D] written
) -> None:
    """Each row's attention weights, and the values averaged under them."""
    real, own_keys = _gather(keys, lengths, owners, weights.dtype)
    scores = torch.einsum("rd,rsd->rs", query.to(weights.dtype), own_keys)
    weights.copy_(scores.masked_fill(~real, -torch.inf).softmax(dim=1).masked_fill(~real, 0))
    mix(weights, values, lengths, owners, context)


def mix(weights: Tensor, values: Tensor, lengths: Tensor, owners: Tensor, context: Tensor) -> None:
    """The rest of the step, given the weights."""
    _, values = _gather(values, lengths, owners, weights.dtype)
    context.copy_(torch.einsum("rs,rsd->rd", weights, values))


def backward(
    d_context: Tensor,  # [R, D]
    keys: Tensor,
    values: Tensor,
    lengths: Tensor,
    owners: Tensor,
    weights: Tensor,
    d_scores: Tensor,  # [R, S] written; the keys' gradient follows from it after the loop
    d_query: Tensor,  # [R, D] added to
) -> None:
    """The gradients of the scores and the query, from that of the context."""
    keys, values = (_gather(x, lengths, owners, weights.dtype)[1] for x in (keys, values))
    d_weights = torch.einsum("rd,rsd->rs", d_context.to(weights.dtype), values)
    d_scores.copy_(weights * (d_weights - (weights * d_weights).sum(dim=1, keepdim=True)))
    d_query += torch.einsum("rs,rsd->rd", d_scores, keys)


def _gather(
    x: Tensor, lengths: Tensor, owners: Tensor, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    """Which positions are real [R, S], and each row's keys or values with zeros at the others."""
    real = torch.arange(x.shape[1], device=x.device) < lengths[owners, None]
    return real, x[owners].to(dtype).masked_fill(~real[..., None], 0)
