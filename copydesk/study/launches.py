"""Each Triton operation's launches, forward and backward, at the sizes of the papers' models."""

from collections.abc import Callable

import torch
from torch import Tensor

from copydesk.kernels.attention import Plan, Segments
from copydesk.kernels.dispatch import kernel
from copydesk.study.measuring import Work

ROWS, HIDDEN, VOCABULARY = 128, 512, 16_003


def lstm_cell(device: str, dtype: torch.dtype, length: int) -> Work:
    """The cell's gates, with and without the countdown. `length` plays no part."""
    gates, h = (torch.zeros(ROWS, n * HIDDEN, dtype=dtype, device=device) for n in (4, 1))
    c, cell = h.float().clone(), kernel("lstm_cell", "triton")
    countdown = c[:, 0].clone(), gates[0].float()

    def launch() -> None:
        cell.forward(gates, gates, *countdown, c, gates, c, h)
        cell.forward(gates, gates[:1], None, None, c, gates, c, h)
        cell.backward(h, c, gates, c, c, gates, c)

    return launch


def luong_attention(device: str, dtype: torch.dtype, length: int) -> Work:
    """One decoder step's attention over `length` source states."""
    keys, values = torch.zeros(2, ROWS, length, HIDDEN, dtype=dtype, device=device)
    h, weights = keys[:, 0].clone(), torch.zeros(ROWS, length, device=device)
    owners = torch.arange(ROWS, device=device)
    source = keys, values, torch.full_like(owners, length), owners

    def launch() -> None:
        kernel("luong_attention", "triton").forward(h, *source, weights, h)
        kernel("luong_attention", "triton").backward(h, *source, weights, weights, h)

    return launch


def attention(device: str, dtype: torch.dtype, length: int) -> Work:
    """MiniLM's heads as in training, and the tweets paper's as in an encoder without dropout."""
    side, version = Segments.even(ROWS, length, torch.device(device)), kernel("attention", "triton")
    cases: list[tuple[Tensor, Plan]] = [
        (torch.zeros(ROWS * length, 3, H, D, dtype=dtype, device=device), plan)
        for H, D, plan in (
            (12, 32, Plan(side, side, True, 0.1, side.starts)),
            (8, 128, Plan(side, side)),
        )
    ]

    def launch() -> None:
        for x, plan in cases:
            q, k, v = x.unbind(1)
            out, saved = version.forward(q, k, v, plan)
            version.backward(out, q, k, v, out, saved, plan)

    return launch


def cross_entropy(device: str, dtype: torch.dtype, length: int) -> Work:
    """The loss and its gradient for a block of logits. `length` plays no part."""
    logits = torch.zeros(8 * ROWS, VOCABULARY, dtype=dtype, device=device)
    targets, sums = torch.arange(len(logits), device=device), logits[:, :2].float().clone()
    return lambda: kernel("cross_entropy", "triton").forward(logits, targets, sums)


LAUNCHES: dict[str, Callable[[str, torch.dtype, int], Work]] = {
    each.__name__: each for each in (attention, cross_entropy, lstm_cell, luong_attention)
}
# The constants in each `triton.py` that a sweep changes, one at a time, and the values it tries.
SWEPT: dict[str, dict[str, tuple[int, ...]]] = {
    "attention": {"MAX_TILE": (16, 32, 64), "WARPS": (2, 4, 8)},
    "cross_entropy": {"BLOCK": (1024, 4096, 16_384), "WARPS": (4, 8, 16)},
    "lstm_cell": {"MAX_BLOCK": (128, 256, 512), "WARPS": (2, 4)},
    "luong_attention": {"TILE": (4096, 8192, 16_384), "WARPS": (4, 8, 16)},
}
