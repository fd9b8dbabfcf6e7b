"""Objectives: functions from a model and a batch to a loss."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from copydesk.models.compressor import Compressor
from copydesk.nn.loss import IGNORED, linear_cross_entropy
from copydesk.nn.packing import Packing
from copydesk.text.vocabulary import UNKNOWN
from copydesk.train.batches import Batch


def reconstruction(model: Compressor, batch: Batch) -> Tensor:
    """The negative log-likelihood of the targets, in nats a token (section 3.1)."""
    encoded = model.encode(batch.sources)
    packing = Packing.of(batch.lengths, model.device)
    inputs, targets, countdown, pointed, previous = (
        packing.pack(model.tensor(x))
        for x in (batch.inputs, batch.targets, batch.countdown, batch.pointed, batch.previous)
    )
    owners, state = packing.sentence, encoded.state.select(packing.order)
    outputs, _ = model.decode(encoded, state, packing.sizes, owners, inputs, previous, countdown)
    V, tokens = model.output.out_features, int(batch.lengths.sum())
    targets = targets.masked_fill(targets >= V, UNKNOWN)
    if model.copy is None:
        targets = targets.masked_fill(~packing.real, IGNORED)
        weight, bias = model.output.weight, model.output.bias
        return linear_cross_entropy(outputs, weight, bias, targets) / tokens

    # One softmax over the words that can be generated and the positions that can be copied.
    queries = packing.unpack(model.copy.query(outputs))
    with torch.autocast(model.device.type, enabled=False):
        exact = torch.promote_types(queries.dtype, torch.float32)
        matches = queries.to(exact) @ encoded.memory.values.to(exact).transpose(1, 2)
    copied = model.copy_scores(packing.pack(matches), encoded, owners, previous, countdown)
    logits = torch.cat([model.output(outputs).to(exact), copied], dim=1)
    targets = torch.where(pointed >= 0, V + pointed, targets).masked_fill(~packing.real, IGNORED)
    return cross_entropy(logits, targets, ignore_index=IGNORED, reduction="sum") / tokens
