"""The rewriter's two losses: predicting masked tokens, and writing a target from a source."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from copydesk.kernels.attention import Segments
from copydesk.nn.loss import IGNORED, linear_cross_entropy
from copydesk.nn.ragged import Ragged, flatten
from copydesk.nn.subwords import END, START
from copydesk.rewriter.batches import Cloze, Pairs
from copydesk.rewriter.model import NO_BUDGET, Rewriter, Source


def language_model(model: Rewriter, batch: Cloze) -> Tensor:
    """The masked, causal and translation LMs (section III-A): they differ only in their batches."""
    encoded = model.encode(batch.text.to(model.device), batch.causal)
    rows = encoded.index_select(0, batch.rows.to(model.device))
    targets = batch.targets.to(model.device)
    weight, bias = model.embeddings.token.weight, model.output_bias
    return linear_cross_entropy(rows, weight, bias, targets, model.backend) / batch.tokens


class Target(NamedTuple):
    """One text to be written from a source."""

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
        listed = torch.tensor(kept, device=device)
        counts = bias.new_tensor([among[i] for i in kept])
        weight, bias = weight[listed], bias[listed] + counts.log()
        targets = torch.where(targets == IGNORED, IGNORED, torch.searchsorted(listed, targets))
    return linear_cross_entropy(outputs, weight, bias, targets, model.backend, copies)


def _last_among(ids: list[int], held: set[int]) -> list[int]:
    """Before each token, and before the end."""
    return list(accumulate(ids, lambda last, i: i if i in held else last, initial=END))
