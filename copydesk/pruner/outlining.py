"""Running a pruner: from tokens to guarded outlines."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from copydesk.nn.search import inferring
from copydesk.nn.taps import batch_size, tell
from copydesk.pruner.guard import guarded
from copydesk.pruner.model import Pruner, SentencePieces, cases_of
from copydesk.pruner.outline import Outline
from copydesk.text.budget import STYLES
from copydesk.text.tokens import Token

BATCH_TOKENS = 4096
# The model is never surer of a tie than this logit, so that the guard outranks it.
SUREST = 12
SURE_OF_FORM = 0.7  # In doubt a verb stays as it is: "officials welcomed", not "welcomes".


def outlines(model: Pruner, sentences: Sequence[Sequence[Token]], style: str) -> list[Outline]:
    """The model's guarded outline of each sentence, in one style."""
    keys = list({token.key: None for sentence in sentences for token in sentence})
    pieces = dict(zip(keys, model.subwords.encode(keys), strict=True))
    found, s = {}, STYLES.index(style)
    for batch in _batches([len(sentence) for sentence in sentences]):
        inputs = [
            SentencePieces(
                [pieces[t.key] for t in sentences[i]], cases_of([t.text for t in sentences[i]])
            )
            for i in batch
        ]
        with inferring(model.device):
            logits = model(inputs)
        tell("read", [token.text for token in sentences[batch[0]]])
        parents = logits.parent[:, s].log_softmax(dim=2).cpu().numpy()
        chances = torch.stack(logits[1:4])[:, :, s].cpu().double().clamp(max=SUREST).sigmoid()
        tied, standalone, worth = chances.numpy()
        chance, likeliest = logits.form[:, s].softmax(dim=2).max(dim=2)
        form = likeliest.where(chance > SURE_OF_FORM, 0).cpu().numpy()
        for b, i in enumerate(batch):
            n = len(sentences[i])
            parent = as_tree(parents[b, :n, :n])
            outline = Outline(parent, tied[b, :n], standalone[b, :n], worth[b, :n], form[b, :n])
            found[i] = guarded(outline, sentences[i])
    return [found[i] for i in range(len(sentences))]


def as_tree(scores: np.ndarray) -> np.ndarray:
    """[S, S] -> each token's parent, with one root and no cycle. The surest choose first."""
    root, others = int(scores.diagonal().argmax()), scores.copy()
    np.fill_diagonal(others, -np.inf)
    parent, best = list(range(len(scores))), others.argmax(axis=1).tolist()

    def top(i: int) -> int:
        while parent[i] != i:
            i = parent[i]
        return i

    for i in np.argsort(-others.max(axis=1), kind="stable").tolist():
        if i != root:
            choices = [best[i]] if top(best[i]) != i else np.argsort(-others[i]).tolist()
            parent[i] = next(choice for choice in choices if top(choice) != i)
    return np.array(parent)


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    if batch_size(BATCH_TOKENS) == 1:
        yield from ([i] for i in range(len(lengths)))
        return
    batch: list[int] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if (len(batch) + 1) * lengths[i] > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch
