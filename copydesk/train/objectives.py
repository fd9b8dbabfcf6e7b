"""Objectives: functions from a model and a batch to a loss."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from copydesk.kernels.attention import Segments
from copydesk.models.compressor import Compressor
from copydesk.models.rewriter import NO_BUDGET, Rewriter, Source
from copydesk.models.subwords import END, START
from copydesk.nn.loss import IGNORED, linear_cross_entropy
from copydesk.nn.packing import Packing
from copydesk.nn.projection import exact_products
from copydesk.nn.ragged import Ragged, flatten
from copydesk.text.vocabulary import UNKNOWN
from copydesk.train.collating import Batch
from copydesk.train.styled_batches import Cloze, Pairs


def reconstruction(model: Compressor, batch: Batch) -> Tensor:
    """The negative log-likelihood of the targets, in nats a token (compression paper, 3.1)."""
    encoded = model.encode(batch.sources)
    packing = Packing.of(batch.lengths, model.device)
    inputs, targets, countdown, pointed, previous = (
        packing.pack(model.tensor(x))
        for x in (batch.inputs, batch.targets, batch.countdown, batch.pointed, batch.previous)
    )
    owners, state = packing.sentence, encoded.state.select(packing.order)
    outputs, _ = model.decode(encoded, state, packing.sizes, owners, inputs, previous, countdown)
    V = model.output.out_features
    targets = targets.masked_fill(targets >= V, UNKNOWN).masked_fill(~packing.real, IGNORED)
    copies = None
    if model.copy is not None:
        queries = packing.unpack(model.copy.query(outputs))
        matches = packing.pack(exact_products(queries, encoded.memory.values))
        scores = model.copy_scores(matches, encoded, owners, previous, countdown)
        # The noise says which position is right, and then no word of the vocabulary is.
        is_right = torch.arange(scores.shape[1], device=model.device) == pointed[:, None]
        copies, targets = (
            (scores, is_right & packing.real[:, None]),
            targets.masked_fill(pointed >= 0, IGNORED),
        )
    weight, bias = model.output.weight, model.output.bias
    return (
        linear_cross_entropy(outputs, weight, bias, targets, model.backend, copies) / batch.tokens
    )


def language_model(model: Rewriter, batch: Cloze) -> Tensor:
    """The masked, causal and translation LMs (section III-A): they differ only in their batches."""
    encoded = model.encode(batch.text.to(model.device), batch.causal)
    rows, targets = (
        encoded.index_select(0, batch.rows.to(model.device)),
        batch.targets.to(model.device),
    )
    weight, bias = model.embeddings.token.weight, model.output_bias
    return linear_cross_entropy(rows, weight, bias, targets, model.backend) / batch.tokens


class Target(NamedTuple):
    ids: Sequence[int]
    style: int
    spare: int | None = None  # the countdown's value at its end; None if it has no budget


def translation(model: Rewriter, batch: Pairs) -> Tensor:
    """The negative log-likelihood of each target given its source, in nats a token."""
    sources = model.framed(batch.sources, batch.source_styles)
    source = model.remember(sources, model.encode(sources))
    wanted = zip(batch.targets, batch.target_styles, batch.budgeted, strict=True)
    targets = [[Target(ids, style, 0 if budgeted else None)] for ids, style, budgeted in wanted]
    return writing(model, source, batch.sources, targets) / batch.tokens


def writing(
    model: Rewriter,
    source: Source,
    sentences: Sequence[Sequence[int]],
    groups: Sequence[Sequence[Target]],
    among: Mapping[int, float] | None = None,
) -> Tensor:
    """The summed negative log-likelihood of the targets: a group for each encoded sentence.

    With `among`, the softmax is over its tokens alone, each counted so many times.
    """
    # Without a copy head the short list serves only the search: the whole vocabulary is trained.
    V, copies = len(model.subwords) if model.copy is None else model.listed, None
    inputs, wanted, countdowns, copied, styles, rows = [], [], [], [], [], []
    for given, group in zip(sentences, groups, strict=True):
        held, limit = set(given), model.config.positions
        for target, style, spare in group:
            # What can be neither generated nor copied is spelled out. What then passes the
            # position table is left unlearned.
            ids = model.subwords.spelled_with(target, V, held)
            left = model.subwords.countdown(ids)
            inputs.append([START, *ids][:limit])
            wanted.append([*ids, END][:limit])
            countdowns.append([NO_BUDGET if spare is None else n + spare for n in left][:limit])
            copied.append(_last_among(ids, held)[:limit])
            styles.append(style)
        rows.append(sum(map(len, inputs[-len(group) :])))
    device = model.device
    text, readers = Ragged.of(inputs, styles).to(device), Segments.of(torch.tensor(rows).to(device))
    targets = flatten(wanted, IGNORED).to(device)
    outputs = model.decode(text, flatten(countdowns).to(device), source, readers)
    if model.copy is not None:
        # Generating a token and copying it from any of its places are all right.
        _, real = readers.grid()
        owners, places = (pad(x, (0, len(targets) - len(x))) for x in real.nonzero().unbind(1))
        scores = model.copy_scores(outputs, flatten(copied).to(device), source, readers)
        is_right = (source.ids[owners] == targets[:, None]) & (targets[:, None] != END)
        copies = scores[owners, places], is_right
    # A slice would cost a copy of its gradient, even if it were of everything.
    weight, bias = (
        x[:V] if len(x) > V else x for x in (model.embeddings.token.weight, model.output_bias)
    )
    if among:
        kept = sorted(among)
        listed, counts = (
            torch.tensor(kept, device=device),
            bias.new_tensor([among[i] for i in kept]),
        )
        weight, bias = weight[listed], bias[listed] + counts.log()
        targets = torch.where(targets == IGNORED, IGNORED, torch.searchsorted(listed, targets))
    return linear_cross_entropy(outputs, weight, bias, targets, model.backend, copies)


def _last_among(ids: list[int], held: set[int]) -> list[int]:
    """Before each token, and before the end."""
    return list(accumulate(ids, lambda last, i: i if i in held else last, initial=END))
