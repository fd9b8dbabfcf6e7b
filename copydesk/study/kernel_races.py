"""The rows `attention` and `cross-entropy`: one operation, forward and backward."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from copydesk.kernels.attention import Plan, Segments
from copydesk.kernels.dispatch import choose_precision
from copydesk.nn.attention import attend
from copydesk.nn.loss import linear_cross_entropy
from copydesk.study.race import Row, WrongResult, race
from copydesk.text.tokens import tokenize

# Sentences, heads, a head's width: MiniLM's shape and the paper's.
ATTENTION_SHAPES = ((64, 12, 32), (64, 8, 128))
# Rows, width, vocabulary.
CROSS_ENTROPY_SHAPES = ((256, 384, 16_000), (2048, 384, 16_000))


def _check(name: str, ours: Sequence[Tensor], theirs: Sequence[Tensor]) -> None:
    for mine, expected in zip(ours, theirs, strict=True):
        if not (mine.float() - expected.float()).norm() <= 0.03 * expected.float().norm():
            raise WrongResult(f"{name}: our gradients are not torch's")


def _gradients(
    function: Callable[..., Tensor], inputs: Sequence[Tensor], d: Tensor
) -> Sequence[Tensor]:
    return torch.autograd.grad(function(*inputs), inputs, d)


def attention(
    lines: Sequence[str], device: torch.device, backend: str, rounds: int
) -> Iterator[Row]:
    """Self-attention at the lengths of the text's first lines. The peer gets them padded."""
    dtype = choose_precision(device, backend)
    for B, H, D in ATTENTION_SHAPES:
        lengths = [min(max(len(tokenize(line)), 8), 128) for line in lines[:B]]
        segments = Segments.of(torch.tensor(lengths, device=device))
        rows, real = segments.grid()
        *packed, d = torch.randn(4, sum(lengths), H, D, device=device, dtype=dtype)
        fused = partial(attend, plan=Plan(segments, segments), backend=backend)
        ours = partial(_gradients, fused, [x.requires_grad_() for x in packed], d)
        sdpa = partial(functional.scaled_dot_product_attention, attn_mask=real[:, None, None])
        peers = {}
        for kind in {dtype, torch.float32}:
            *padded, d_padded = (
                (x.detach()[rows] * real[..., None, None]).transpose(1, 2).to(kind).contiguous()
                for x in (*packed, d)
            )
            theirs = partial(_gradients, sdpa, [x.requires_grad_() for x in padded], d_padded)
            _check("attention", ours(), [x.transpose(1, 2)[real] for x in theirs()])
            peers[f"SDPA, padded, {str(kind).removeprefix('torch.')}"] = theirs
        size, amount = f"{len(lengths)} sentences, {H} heads of {D}", (len(lengths), "sentences")
        yield race("attention", size, str(device), amount, ours, peers, rounds)


def cross_entropy(
    _: Sequence[str], device: torch.device, backend: str, rounds: int
) -> Iterator[Row]:
    """With float32 weights under autocast, as in training."""
    for N, E, V in CROSS_ENTROPY_SHAPES:
        shapes, targets = ((N, E), (V, E), (V,)), torch.randint(V, (N,), device=device)
        inputs = [(torch.randn(s, device=device) / E**0.25).requires_grad_() for s in shapes]
        ours, theirs = (
            partial(
                _gradients, partial(_loss, fused, targets, backend), inputs, inputs[0].new_ones(())
            )
            for fused in (True, False)
        )
        _check("cross-entropy", ours(), theirs())
        size, peers = f"{N:,} rows, {V:,} tokens", {"linear + cross_entropy": theirs}
        yield race("cross-entropy", size, str(device), (N, "rows"), ours, peers, rounds)


def _loss(
    fused: bool, targets: Tensor, backend: str, x: Tensor, weight: Tensor, bias: Tensor
) -> Tensor:
    half = choose_precision(x.device, backend) is torch.bfloat16
    with torch.autocast(x.device.type, torch.bfloat16, enabled=half):
        if fused:
            return linear_cross_entropy(x, weight, bias, targets, backend)
        return functional.cross_entropy(
            functional.linear(x, weight, bias), targets, reduction="sum"
        )
