"""Paper B's back-translation and discriminator (section III-B), on whole batches.

L_rec, L_syn and L_m need no function here: each is `translation` on pairs from `examples.py`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from copydesk.rewriter.batches import Pairs, Unpaired
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.loss import translation
from copydesk.rewriter.model import Rewriter


class Turn(NamedTuple):
    """An objective, with a batch for it and the weight of its loss."""

    objective: Callable[[Rewriter, Any], Tensor]
    batch: Pairs | Unpaired
    weight: float = 1.0

    @property
    def tokens(self) -> int:
        """The count that the loss is a mean over: tokens, or sentences for L_D and L_adv."""
        is_judged = self.objective in (discrimination, adversarial)
        return sum(map(len, self.batch)) if is_judged else self.batch.tokens


def take_turn(model: Rewriter, turn: Turn) -> Tensor:
    """The weighted loss of a turn."""
    return turn.weight * turn.objective(model, turn.batch)


def crossed(model: Rewriter, batch: Unpaired) -> Pairs:
    """Pairs from the model's restyling of each sentence back to the sentence. No gradient."""
    sentences, own, _, others, budgeted = batch.across(model)
    return Pairs(generate_ids(model, sentences, own, others), others, sentences, own, budgeted)


def back_translation(model: Rewriter, batch: Unpaired) -> Tensor:
    """L_bt, equation 2: both ways, on the fly."""
    return translation(model, crossed(model, batch))


def discrimination(model: Rewriter, batch: Unpaired) -> Tensor:
    """L_D, equation 3. It updates the discriminator alone."""
    return _style_loss(model, batch, fooling=False)


def adversarial(model: Rewriter, batch: Unpaired) -> Tensor:
    """L_adv = -L_D, equation 4. It updates the encoder and its embeddings alone."""
    return -_style_loss(model, batch, fooling=True)


def _style_loss(model: Rewriter, batch: Unpaired, fooling: bool) -> Tensor:
    assert model.discriminator is not None
    is_tweet = [False] * len(batch.news) + [True] * len(batch.tweets)
    text = model.framed(*batch.across(model)[:2])
    with torch.set_grad_enabled(fooling and torch.is_grad_enabled()):
        encoded = model.encode(text)
    weights = {n: p.detach() if fooling else p for n, p in model.discriminator.named_parameters()}
    logits = torch.func.functional_call(model.discriminator, weights, (encoded, text.segments))
    return binary_cross_entropy_with_logits(logits.float(), logits.new_tensor(is_tweet).float())
