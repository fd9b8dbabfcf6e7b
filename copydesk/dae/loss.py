"""Paper A's one objective: restore the sentence from its noised form."""

import torch
from torch import Tensor

from copydesk.dae.collating import Batch
from copydesk.dae.model import Compressor
from copydesk.nn.loss import IGNORED, linear_cross_entropy
from copydesk.nn.packing import Packing
from copydesk.nn.projection import exact_products
from copydesk.text.vocabulary import UNKNOWN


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
    V = model.output.out_features
    targets = targets.masked_fill(targets >= V, UNKNOWN).masked_fill(~packing.real, IGNORED)
    copies = None
    if model.copy is not None:
        queries = packing.unpack(model.copy.query(outputs))
        matches = packing.pack(exact_products(queries, encoded.memory.values))
        scores = model.copy.scores(matches, previous, countdown, *encoded.sizes_of(owners))
        # The noise says which position is right, and then no word of the vocabulary is.
        is_right = torch.arange(scores.shape[1], device=model.device) == pointed[:, None]
        copies = scores, is_right & packing.real[:, None]
        targets = targets.masked_fill(pointed >= 0, IGNORED)
    weight, bias = model.output.weight, model.output.bias
    total = linear_cross_entropy(outputs, weight, bias, targets, model.backend, copies)
    return total / batch.tokens
