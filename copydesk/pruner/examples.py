"""The pruner's batches, and its objective: to predict the outlines that the parses gave."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import default_rng
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from copydesk.data.examples import Examples
from copydesk.data.order import Split
from copydesk.data.store import Store
from copydesk.pruner.corpus import unpack
from copydesk.pruner.lines import shorten_lines
from copydesk.pruner.model import CASELESS, Pruner, SentencePieces
from copydesk.pruner.outline import Outline
from copydesk.pruner.recipes import PrunerRecipe
from copydesk.text.budget import STYLES, Settings

CASELESS_SHARE = 0.3  # of sentences are shown without their case
# An outline's chances have far less to learn than its parents, and matter as much.
CHANCES_WEIGHT = 2


class Outlined(NamedTuple):
    """A batch of sentences, with the outlines to learn."""

    sentences: list[SentencePieces]
    outlines: Tensor  # [style, field, N] of all tokens, one sentence after another

    @property
    def tokens(self) -> int:
        """The count of tokens in the batch."""
        return self.outlines.shape[2]


class PrunerExamples(Examples[Outlined]):
    """The pruner's batches. Some sentences lose their case or their full stop."""

    recipe: PrunerRecipe

    def __init__(self, store: Store, recipe: PrunerRecipe):
        self.store, self.recipe, self.split = store, recipe, Split(len(store))
        self.size = self.split.trained

    def training_batch(self, numbers: range, step: int) -> Outlined:
        """The sentences with these numbers, and the teacher's outlines of them."""
        return self._batch(map(self._drawn, numbers))

    def validation(self) -> dict[str, list[Outlined]]:
        """The held-out sentences, as one set of batches."""
        held_out = [unpack(self.store[self.split[i]]) for i in range(self.split.held_out)]
        return {"all": [self._batch(part) for part in self.in_batches(held_out)]}

    def samples(self, model: Pruner) -> list[tuple[str, str]]:
        """A few held-out sentences, each with the model's shortening of it."""
        numbers = self.split.samples()
        texts = [model.subwords.decode(chain(*unpack(self.store[n])[0].pieces)) for n in numbers]
        return [one[:2] for one in shorten_lines(model, texts, Settings())]

    def _drawn(self, number: int) -> tuple[SentencePieces, np.ndarray]:
        (pick,) = self.split.picks([0, self.recipe.seed], [number])
        sentence, outlines = unpack(self.store[self.split[pick]])
        caseless, stopless = default_rng([1, self.recipe.seed, number]).random(2)
        if caseless < CASELESS_SHARE:
            sentence = sentence._replace(cases=[CASELESS] * len(sentence.cases))
        last = len(sentence.cases) - 1
        # People leave the full stop off. Of an outline's fields, 0 is the parent and 3 the worth.
        if stopless < 0.1 and not outlines[:, 3, last].any() and (outlines[:, 0] != last).all():
            return SentencePieces(*(column[:last] for column in sentence)), outlines[..., :last]  # type: ignore[arg-type]
        return sentence, outlines

    @staticmethod
    def _batch(examples: Iterable[tuple[SentencePieces, np.ndarray]]) -> Outlined:
        sentences, outlines = zip(*examples, strict=True)
        return Outlined(list(sentences), torch.from_numpy(np.concatenate(outlines, axis=2)).float())


def outlining(model: Pruner, batch: Outlined) -> Tensor:
    """The cross-entropy of every field of the outlines, in nats a token and style."""
    lengths = torch.tensor([len(sentence.cases) for sentence in batch.sentences])
    b, i = (torch.arange(int(lengths.max())) < lengths[:, None]).to(model.device).nonzero().T
    losses = []
    for field, logits, wanted in zip(
        Outline._fields,
        model(batch.sentences),
        batch.outlines.to(model.device).permute(1, 2, 0),
        strict=True,
    ):
        if field in ("parent", "form"):
            rows = logits[b, :, i].reshape(batch.tokens * len(STYLES), -1)
            losses.append(cross_entropy(rows, wanted.flatten().long()))
        else:
            loss = binary_cross_entropy_with_logits(logits[b, :, i], wanted)
            losses.append(CHANCES_WEIGHT * loss)
    return torch.stack(losses).sum()
