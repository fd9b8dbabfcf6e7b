"""The editor's objective: write each target, and tell sound shortenings from faulty ones."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from copydesk.editor.model import SOURCE_STYLE, Editor
from copydesk.editor.training.examples import Batch
from copydesk.editor.training.verdicts import Verdict
from copydesk.nn.loss import IGNORED
from copydesk.nn.ragged import flatten
from copydesk.rewriter.loss import writing

# For each of the critic's faults, false and unprintable: whether a version has it, or None if its
# mark does not say.
_FAULTS = {
    "best": (False, False),
    "good": (False, False),
    "thin": (False, True),
    "false": (True, True),
    "spoiled": (None, True),
}
VERDICT_WEIGHT, ROLE_WEIGHT = 0.7, 0.4  # beside a written token


def editing(model: Editor, batch: Batch) -> Tensor:
    """The loss a token: of writing the targets, and of the critic's verdicts and roles."""
    text = model.framed(batch.sources, [SOURCE_STYLE] * len(batch.sources))
    encoded = model.encode(text)
    loss = writing(model, model.remember(text, encoded), batch.sources, batch.targets, batch.among)
    if batch.verdicts:
        candidates = [verdict.candidate for verdict in batch.verdicts]
        hazards = model.critic(encoded, text.segments, candidates, model.backend)
        roles = flatten(batch.roles, IGNORED).to(model.device)
        guessing = cross_entropy(model.critic.roles(encoded).float(), roles, reduction="sum")
        loss = loss + VERDICT_WEIGHT * judging(hazards, batch.verdicts) + ROLE_WEIGHT * guessing
    return loss / batch.tokens


def judging(hazards: Tensor, verdicts: Sequence[Verdict]) -> Tensor:
    """The summed negative log-likelihood that a fault lies among the blamed tokens, and only there.

    `hazards` is [verdicts, S, faults].
    """
    faults = [_FAULTS[verdict.mark] for verdict in verdicts]
    known = hazards.new_tensor([[fault is not None for fault in own] for own in faults])
    present = hazards.new_tensor([[bool(fault) for fault in own] for own in faults])
    blamed = pad_sequence([hazards.new_tensor(v.blamed) for v in verdicts], batch_first=True)
    blamed = blamed[:, :, None] * present[:, None]
    inside, outside = (hazards * blamed).sum(dim=1), (hazards * (1 - blamed)).sum(dim=1)
    found = torch.log(1e-6 - torch.expm1(-inside))
    return (known * (outside - present * found)).sum()
