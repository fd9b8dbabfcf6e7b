"""The rows `attention` and `cross-entropy`: one operation, forward and backward."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from copydesk.kernels.attention import Plan, Segments
from copydesk.kernels.dispatch import choose_precision
from copydesk.nn.attention import attend
from copydesk.nn.loss import linear_cross_entropy
from copydesk.study.arena import Arena, Row, are_near, dtype_name
from copydesk.study.measuring import Cost, Work
from copydesk.text.tokens import tokenize

# Sentences, heads, a head's width: MiniLM's shape and the paper's. A GPU gets 8 times as many.
ATTENTION_SHAPES = ((64, 12, 32), (64, 8, 128))
# Rows, width, vocabulary.
CROSS_ENTROPY_SHAPES = ((256, 384, 16_000), (2048, 384, 16_000))


def _gradients(function: Callable[..., Tensor], inputs: Sequence[Tensor], d: Tensor) -> Work:
    leaves = [x.detach().requires_grad_() for x in inputs]
    return lambda: torch.autograd.grad(function(*leaves), leaves, d)


def attention(arena: Arena) -> Iterator[Row]:
    """Self-attention at the lengths of the text's first lines, from 8 to 128 tokens."""
    for B, H, D in ATTENTION_SHAPES:
        lines = arena.lines[: B * (8 if arena.on_gpu else 1)]
        yield _attention_row(arena, [min(max(len(tokenize(x)), 8), 128) for x in lines], H, D)


def _attention_row(arena: Arena, lengths: list[int], H: int, D: int) -> Row:
    device, dtype = arena.device, choose_precision(arena.device, arena.backend)
    segments = Segments.of(torch.tensor(lengths, device=device))
    rows, real = segments.grid()
    *packed, d = torch.randn(4, sum(lengths), H, D, device=device, dtype=dtype)
    ours = _gradients(
        partial(attend, plan=Plan(segments, segments), backend=arena.backend), packed, d
    )

    def on_padded(function: Callable[..., Tensor], kind: torch.dtype = dtype) -> Work:
        grids = (x[rows] * real[..., None, None] for x in (*packed, d))
        *inputs, d_padded = (x.transpose(1, 2).to(kind).contiguous() for x in grids)
        return _gradients(function, inputs, d_padded)

    def sdpa(version: SDPBackend, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        with sdpa_kernel(version):
            return functional.scaled_dot_product_attention(q, k, v, real[:, None, None])

    def flash() -> Work:
        from torch.nn.attention.varlen import varlen_attn

        bounds, longest = functional.pad(segments.lengths.cumsum(0), (1, 0)).int(), max(lengths)
        sizes: Any = bounds, bounds, longest, longest
        return _gradients(lambda q, k, v: varlen_attn(q, k, v, *sizes), packed, d)  # type: ignore[arg-type,return-value]

    def flex() -> Work:
        from torch.nn.attention.flex_attention import create_block_mask, flex_attention

        owner, N = real.nonzero()[:, 0], len(d)
        mask = create_block_mask(lambda b, h, i, j: owner[i] == owner[j], None, None, N, N, device)
        compiled: Any = torch.compile(flex_attention, dynamic=False)

        def function(*qkv: Tensor) -> Tensor:
            heads_first = (x.transpose(0, 1)[None] for x in qkv)
            return compiled(*heads_first, block_mask=mask)[0].transpose(0, 1)

        return _gradients(function, packed, d)

    def agree(mine: Sequence[Tensor], theirs: Sequence[Tensor]) -> bool:
        return are_near(mine, [x.transpose(1, 2)[real] if x.dim() == 4 else x for x in theirs])

    # On a GPU, SDPA's flash kernel takes no mask: it is raced in its variable-length form.
    versions = ["EFFICIENT_ATTENTION", "CUDNN_ATTENTION"] if arena.on_gpu else ["FLASH_ATTENTION"]
    peers: dict[str, Callable[[], Work]] = {
        f"SDPA {version.partition('_')[0].lower()}, padded, {dtype_name(kind)}": partial(
            on_padded, partial(sdpa, getattr(SDPBackend, version)), kind
        )
        for version in (*versions, "MATH")
        for kind in {dtype, dtype if arena.on_gpu else torch.float32}
    }
    if arena.on_gpu:
        peers |= {"variable-length flash attention": flash, "FlexAttention": flex}
    # Two products forward and four backward; four tensors, and a gradient for each.
    cost = Cost(12 * H * D * sum(n * n for n in lengths), 8 * d.nbytes, dtype, arena.backend)
    size, amount = f"{len(lengths)} sentences, {H} heads of {D}", (len(lengths), "sentences")
    return arena.race("attention", size, amount, ours, peers, agree, cost)


def cross_entropy(arena: Arena) -> Iterator[Row]:
    """The output layer and its loss, with float32 weights under autocast, as in training."""
    device, (backend, dtype) = arena.device, arena.arithmetic(training=True)

    def loss(fused: bool, targets: Tensor, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=dtype is torch.bfloat16):
            if fused:
                return linear_cross_entropy(x, weight, bias, targets, backend)
            logits = functional.linear(x, weight, bias)
            return functional.cross_entropy(logits, targets, reduction="sum")

    for N, E, V in CROSS_ENTROPY_SHAPES:
        targets, one = torch.randint(V, (N,), device=device), torch.ones((), device=device)
        inputs = [torch.randn(shape, device=device) / E**0.25 for shape in ((N, E), (V, E), (V,))]
        ours = _gradients(partial(loss, True, targets), inputs, one)
        unfused = partial(loss, False, targets)
        peers = {"linear + cross_entropy": partial(_gradients, unfused, inputs, one)}
        cost = Cost(6 * N * E * V, 2 * sum(x.nbytes for x in inputs), dtype, backend)
        size = f"{N:,} rows, {V:,} tokens"
        yield arena.race("cross-entropy", size, (N, "rows"), ours, peers, are_near, cost)
