"""Attention as it is defined: pad, score every pair, mask, softmax."""

import torch
from torch import Tensor

from copydesk.kernels.attention import MIX_A, MIX_B, Plan, Segments, check_shapes


def weights(q: Tensor, k: Tensor, plan: Plan) -> Tensor:
    """[B, H, longest query, longest key], before dropout. A query with no key has all zeros."""
    exact = torch.promote_types(q.dtype, torch.float32)
    (q, real_q), (k, real_k) = _padded(q.to(exact), plan.queries), _padded(k.to(exact), plan.keys)
    seen = real_q[:, :, None] & real_k[:, None, :]
    if plan.causal:
        ahead = plan.keys.places()[None, :] - plan.queries.places()[:, None]
        seen &= ahead <= (plan.keys.lengths - plan.queries.lengths)[:, None, None]
    scores = torch.einsum("bqhd,bkhd->bhqk", q, k) / q.shape[-1] ** 0.5
    return scores.masked_fill(~seen[:, None], -1e30).softmax(dim=-1) * seen[:, None]


def forward(q: Tensor, k: Tensor, v: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    """The output [N, H, D], and whatever else this version's backward pass wants."""
    check_shapes(q, k, v, plan)
    return mixed(weights(q, k, plan), q, v, plan), q.new_empty(0)


def mixed(shares: Tensor, q: Tensor, v: Tensor, plan: Plan) -> Tensor:
    """The values, in these shares, in a row for each query."""
    if plan.dropout:
        shares = shares * kept(plan, q.shape[1]) / (1 - plan.dropout)
    values, _ = _padded(v.to(shares.dtype), plan.keys)
    padded = torch.einsum("bhqk,bkhd->bqhd", shares, values).to(q.dtype)
    rows, real = plan.queries.grid()
    return q.new_zeros(q.shape).index_put((rows[real],), padded[real])


def backward(
    d_out: Tensor, q: Tensor, k: Tensor, v: Tensor, out: Tensor, saved: Tensor, plan: Plan
) -> tuple[Tensor, ...]:
    """The gradients of q, k and v."""
    with torch.enable_grad():
        inputs = [x.detach().requires_grad_() for x in (q, k, v)]
        again, _ = forward(inputs[0], inputs[1], inputs[2], plan)
    return torch.autograd.grad(again, inputs, d_out)


def kept(plan: Plan, heads: int) -> Tensor:
    """[B, H, longest query, longest key]: the weights that dropout leaves."""
    starts = plan.queries.starts
    assert plan.seed is not None
    line = _mix(starts[:, None] * heads + torch.arange(heads, device=starts.device) + plan.seed)
    place = plan.keys.places() * 2**16 + plan.queries.places()[:, None]
    return _mix(line[..., None, None] + place) >> 8 >= int(plan.dropout * 2**24)


def _mix(x: Tensor) -> Tensor:
    x = x & 0xFFFFFFFF
    x = (x ^ x >> 16) * MIX_A & 0xFFFFFFFF
    x = (x ^ x >> 15) * MIX_B & 0xFFFFFFFF
    return x ^ x >> 15


def _padded(x: Tensor, segments: Segments) -> tuple[Tensor, Tensor]:
    rows, real = segments.grid()
    return x.new_zeros(*rows.shape, *x.shape[1:]).index_put((real,), x[rows[real]]), real
