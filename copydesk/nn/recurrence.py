"""The time loop of a stack of LSTM layers, and its backward pass written out by hand.

One loop serves each direction of the encoder (one layer), the decoder (several layers, the
countdown and attention), and each step of a search (a loop of one step). Only what depends on the
step before stays in it. The input's projection comes in ready, and each weight's gradient is one
large product after the loop, where autograd would make a small one at every step.

States are kept in buffers of B + N rows: the B initial states, then one row for each packed row.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from copydesk.errors import InputError
from copydesk.kernels.dispatch import choose_backend, kernel
from copydesk.kernels.support.graphs import Graphed
from copydesk.nn.taps import changed, is_tapped


class Inputs(NamedTuple):
    """All that the loop reads, apart from its weights."""

    hoisted: Tensor  # [N, 4H] the first layer's input times its weights, plus its bias
    hidden: Tensor  # [L, B, H] initial states, by rank
    cells: Tensor  # [L, B, H]
    biases: Tensor | None = None  # [L - 1, 4H] of the upper layers
    countdown: Tensor | None = None  # [N]
    countdown_weight: Tensor | None = None  # [4H]
    # With attention:
    feed: Tensor | None = None  # [B, H] the attentional output before the first step
    keys: Tensor | None = None  # [sources, S, H]
    values: Tensor | None = None  # [sources, S, H]
    lengths: Tensor | None = None  # [sources]
    owners: Tensor | None = None  # [B] the source that each rank reads
    # From a hook, in place of those that the loop would compute:
    gates: Tensor | None = None  # [L, N, 4H]
    attention: Tensor | None = None  # [N, S]


class Tape(NamedTuple):
    """All that the loop computed. Without attention, the last three have no rows."""

    hidden: Tensor  # [L, B + N, H]
    cells: Tensor  # [L, B + N, H]
    gates: Tensor  # [L, N, 4H]
    outputs: Tensor  # [B + N, H] tanh(W [context; top hidden state])
    context: Tensor  # [N, H]
    attention: Tensor  # [N, S]


def recur(
    x: Inputs, weights: Sequence[Tensor], sizes: tuple[int, ...], backend: str, name: str
) -> Tape:
    """Run the loop. Gradients flow from the tape's `hidden`, `cells` and `outputs`.

    `weights` has one matrix a layer, over [the layer below; its own last state]. Below the first
    layer is the last attentional output, or nothing. With attention, its output matrix follows.
    """
    tape = _run(x, weights, sizes, backend)
    if not is_tapped():
        return tape
    is_decoder = x.countdown is not None
    for part in ("gates", "attention") if is_decoder else ("gates",):
        seen = getattr(tape, part)
        # One direction of the encoder is one layer, and is shown as such.
        value = changed(f"{name}.{part}", seen if is_decoder else seen[0])
        if value is not None:
            if torch.is_grad_enabled():
                raise InputError(f"a hook can replace {name}.{part} only where gradients are off")
            x = x._replace(**{part: value.view_as(seen)})
            tape = _run(x, weights, sizes, "reference")
    return tape


def _run(x: Inputs, weights: Sequence[Tensor], sizes: tuple[int, ...], backend: str) -> Tape:
    backend = choose_backend(backend, x.hoisted.device)
    dtype = x.hoisted.dtype
    weights = [weight.to(dtype) for weight in weights]
    with torch.autocast(x.hoisted.device.type, enabled=False):
        if torch.is_grad_enabled():
            return Tape(*_Recurrence.apply(backend, sizes, *x, *weights))
        return _launch(_forward, backend, sizes, x, weights)


def _steps(sizes: tuple[int, ...]) -> Iterator[tuple[slice, slice, slice]]:
    """For each step: its packed rows, and the state rows that it reads and writes."""
    B, start, before = sizes[0], 0, 0
    for size in sizes:
        after = B + start
        yield slice(start, start + size), slice(before, before + size), slice(after, after + size)
        start, before = start + size, after


def _forward(backend: str, sizes: tuple[int, ...], x: Inputs, weights: Sequence[Tensor]) -> Tape:
    cell, attention = kernel("lstm_cell", backend), kernel("luong_attention", backend)
    multiply = [kernel("linear", backend).multiplier(weight) for weight in weights]
    (L, B, H), N = x.hidden.shape, len(x.hoisted)
    new, exact = x.hoisted.new_empty, torch.promote_types(x.hoisted.dtype, torch.float32)
    attended, S = x.keys is not None, 0 if x.keys is None else x.keys.shape[1]
    tape = Tape(
        hidden=new(L, B + N, H),
        cells=new(L, B + N, H, dtype=exact),
        gates=new(L, N, 4 * H),
        outputs=new(B + N if attended else 0, H),
        context=new(N if attended else 0, H),
        attention=new(N if attended else 0, S, dtype=exact),
    )
    tape.hidden[:, :B], tape.cells[:, :B] = x.hidden, x.cells
    if x.feed is not None:
        tape.outputs[:B] = x.feed
    hoisted, biases, countdown, countdown_weight, *buffers = map(
        cell.operand, (x.hoisted, x.biases, x.countdown, x.countdown_weight, *tape[:3])
    )
    layers = list(zip(tape.hidden, *buffers, strict=True))

    for rows, before, after in _steps(sizes):
        below = tape.outputs[before] if attended else None
        for layer, (states, hidden, cells, gates) in enumerate(layers):
            read = states[before] if below is None else torch.cat([below, states[before]], dim=1)
            known: tuple[Any, ...]  # before the loop: a base, a countdown and its weight
            if layer > 0:
                known = biases[layer - 1 : layer], None, None
            else:
                left = None if countdown is None else countdown[rows]
                known = hoisted[rows], left, countdown_weight
            written = gates[rows], cells[after], hidden[after]
            if x.gates is None:
                cell.forward(multiply[layer](read), *known, cells[before], *written)
            else:
                cell.through(x.gates[layer, rows], cells[before], *written)
            below = states[after] if attended or layer + 1 < L else None
        if x.owners is not None and below is not None:
            source = x.keys, x.values, x.lengths, x.owners[: below.shape[0]]
            context = tape.context[rows]
            attention.forward(below, *source, tape.attention[rows], context)
            if x.attention is not None:
                attention.mix(x.attention[rows], *source[1:], context)
            torch.tanh(multiply[L](torch.cat([context, below], dim=1)), out=tape.outputs[after])
    return tape


def _backward(
    backend: str,
    sizes: tuple[int, ...],
    x: Inputs,
    weights: Sequence[Tensor],
    tape: Tape,
    upstream: Sequence[Tensor | None],
) -> tuple[Tensor | None, ...]:
    cell, attention = kernel("lstm_cell", backend), kernel("luong_attention", backend)
    linear = kernel("linear", backend)
    multiply = [linear.multiplier(weight.t()) for weight in weights]
    L, B, H = x.hidden.shape
    steps = list(_steps(sizes))
    # Each state's gradient starts as what came from outside; the loop adds what later steps owe.
    d_hidden, d_cells, d_outputs = (
        torch.zeros_like(state) if d is None else torch.empty_like(state).copy_(d)
        for state, d in zip((tape.hidden, tape.cells, tape.outputs), upstream, strict=True)
    )
    d_summed, d_scores = torch.empty_like(tape.gates), torch.empty_like(tape.attention)
    d_mixed, d_context = torch.empty_like(tape.context), torch.empty_like(tape.context)
    buffers = map(cell.operand, (d_hidden, d_cells, tape.gates, tape.cells, d_summed))
    layers = list(zip(*buffers, strict=True))

    for rows, before, after in reversed(steps):
        if x.owners is not None:
            d_mixed[rows] = torch.ops.aten.tanh_backward(d_outputs[after], tape.outputs[after])
            d_context[rows], d_direct = multiply[L](d_mixed[rows]).chunk(2, dim=1)
            d_top = d_hidden[-1, after].add_(d_direct)
            source = x.keys, x.values, x.lengths, x.owners[: d_top.shape[0]]
            attention.backward(
                d_context[rows], *source, tape.attention[rows], d_scores[rows], d_top
            )
        for layer in reversed(range(L)):
            d_h, d_c, gates, cells, d_sum = layers[layer]
            states = cells[before], cells[after]
            cell.backward(d_h[after], d_c[after], gates[rows], *states, d_sum[rows], d_c[before])
            d_read = multiply[layer](d_summed[layer, rows])
            d_hidden[layer, before].add_(d_read[:, -H:])
            if d_read.shape[1] > H:
                d_below = d_hidden[layer - 1, after] if layer else d_outputs[before]
                d_below.add_(d_read[:, :H])

    def earlier(states: Tensor) -> Tensor:
        return torch.cat([states[before] for _, before, _ in steps])

    d_weights = []
    for layer in range(L):
        read = earlier(tape.hidden[layer])
        if weights[layer].shape[1] > H:
            below = tape.hidden[layer - 1, B:] if layer else earlier(tape.outputs)
            read = torch.cat([below, read], dim=1)
        d_weights.append(linear.product(d_summed[layer].t(), read))
    d = Inputs(d_summed[0], d_hidden[:, :B], d_cells[:, :B])
    if x.biases is not None:
        d = d._replace(biases=d_summed[1:].sum(dim=1))
    if x.countdown is not None:
        d = d._replace(countdown_weight=x.countdown.to(d_summed.dtype) @ d_summed[0])
    if x.owners is not None and x.keys is not None:
        top = tape.hidden[-1, B:]
        d_weights.append(linear.product(d_mixed.t(), torch.cat([tape.context, top], dim=1)))
        d = d._replace(
            feed=d_outputs[:B],
            keys=_sum_over_steps(d_scores, top, sizes, x.owners, x.keys),
            values=_sum_over_steps(tape.attention, d_context, sizes, x.owners, x.keys),
        )
    return (*d, *d_weights)


def _sum_over_steps(
    shares: Tensor, vectors: Tensor, sizes: tuple[int, ...], owners: Tensor, like: Tensor
) -> Tensor:
    """[N, S], [N, H] -> [sources, S, H]: the outer products of each source's rows, summed."""
    shares, vectors = (pad_sequence(list(rows.split(sizes))) for rows in (shares, vectors))
    summed = shares.transpose(1, 2) @ vectors.to(shares.dtype)
    return torch.zeros_like(like).index_add_(0, owners, summed.to(like.dtype))


_GRAPHED = {_forward: Graphed(_forward), _backward: Graphed(_backward)}


def _launch(loop: Any, backend: str, sizes: tuple[int, ...], x: Inputs, *rest: Any) -> Any:
    if backend == "triton" and x.hoisted.is_cuda:
        with torch.cuda.device(x.hoisted.device):
            return _GRAPHED[loop](backend, sizes, x, *rest)
    return loop(backend, sizes, x, *rest)


class _Recurrence(torch.autograd.Function):
    """Autograd wants flat lists of tensors: the inputs, the weights, and then the tape."""

    @staticmethod
    def forward(ctx: Any, backend: str, sizes: tuple[int, ...], *flat: Any) -> tuple[Tensor, ...]:
        n = len(Inputs._fields)
        tape = _launch(_forward, backend, sizes, Inputs(*flat[:n]), flat[n:])
        ctx.plan = backend, sizes
        ctx.save_for_backward(*flat, *tape)
        ctx.mark_non_differentiable(tape.gates, tape.context, tape.attention)
        ctx.set_materialize_grads(False)
        return tuple(tape)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *d_tape: Any) -> tuple[Tensor | None, ...]:
        saved, n, m = ctx.saved_tensors, len(Inputs._fields), len(Tape._fields)
        x, weights, tape, d = Inputs(*saved[:n]), saved[n:-m], Tape(*saved[-m:]), Tape(*d_tape)
        upstream = d.hidden, d.cells, d.outputs
        with torch.autocast(x.hoisted.device.type, enabled=False):
            return None, None, *_launch(_backward, *ctx.plan, x, weights, tape, upstream)
