"""From source sentences and budgets to output tokens: what the compressor may write at each step.

The columns of a step are the end, then any vocabulary words that may be written though the source
lacks them, then the source's positions. So a model that only deletes never scores its vocabulary,
and any model writes a number or an unknown word only by taking it from the source.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from copydesk.dae.additions.cuts import HARMFUL, cut_costs
from copydesk.dae.model import Compressor, Sources, padded
from copydesk.kernels.dispatch import kernel_for
from copydesk.nn.projection import exact_products, project
from copydesk.nn.search import inferring, search
from copydesk.nn.taps import tap
from copydesk.text.tokens import Token, is_word
from copydesk.text.vocabulary import END, START, follow

# In nats: more than any other cost, yet finite, so that there is always some output.
UNFINISHED = 3000.0


# One item of an output: a position in the source, or a word that the source lacks.
Choice = int | Token


def rewrite(
    model: Compressor,
    sentences: Sequence[Sequence[Token]],
    budgets: Sequence[int],
    beam: int = 1,
    constrained: bool = True,
) -> list[list[Choice]]:
    """The outputs for one batch. Unless `constrained`, no end is forced and no cut is charged."""
    with inferring(model.device):
        drafts = Drafts(model, sentences, budgets, constrained)
        found = search(drafts, beam, drop_finished=model.device.type != "cuda")
    return [drafts.choices(b, columns) for b, columns in enumerate(found)]


def sources_of(model: Compressor, sentences: Sequence[Sequence[Token]]) -> Sources:
    """Tokenised sentences as the encoder's input."""
    vocabulary = model.vocabulary
    keys = [[token.key for token in sentence] for sentence in sentences]
    return Sources(
        ids=padded([vocabulary.encode(k, vocabulary.number(k)) for k in keys]),
        lengths=np.array([len(k) for k in keys]),
        is_word=padded([[token.is_word for token in sentence] for sentence in sentences]),
        clean=keys,
    )


class Drafts:
    """The compressor's hypotheses, as `search` wants them."""

    def __init__(
        self,
        model: Compressor,
        sentences: Sequence[Sequence[Token]],
        budgets: Sequence[int],
        constrained: bool,
    ):
        self.model, self.sentences, self.constrained = model, sentences, constrained
        self.sources = sources = sources_of(model, sentences)
        self.encoded = model.encode(sources)
        B, S = self.encoded.memory.values.shape[:2]

        def columns(array: np.ndarray) -> Tensor:
            return model.tensor(np.pad(array, ((0, 0), (0, S - array.shape[1]))))

        self.budgets = model.tensor(np.array(budgets))
        self.limits = 2 * self.budgets + self.encoded.memory.lengths  # steps before a forced end
        self.first_limit = int(self.limits.min())
        # Who may write words of the vocabulary: an output longer than its source needs some.
        self.growing = self.budgets > self.encoded.words_from[:, 0]
        self.inventive = self.growing | model.config.new_words
        self.head = model.head(bool(self.inventive.any()))
        linear = kernel_for(self.head.weight, "linear", model.backend)
        self.multiply = linear.multiplier(self.head.weight, self.head.bias)
        self.K = len(self.head.ids)
        source_ids = columns(sources.ids)
        self.ids = torch.cat([self.head.ids.expand(B, -1), source_ids], dim=1)  # [B, K + S]
        self.costs = torch.cat([self.head.costs.expand(B, -1), columns(sources.is_word) > 0], dim=1)
        if model.copy is not None:
            self.keys = self.encoded.memory.values.float()
        else:
            # Without a copy head, a position scores as its word does in the output layer.
            known = source_ids.clamp(max=len(model.output.weight) - 1)
            self.keys = model.output.weight[known].float()
            repeated = (source_ids[:, :, None] == source_ids[:, None, :]).tril(-1).any(dim=2)
            in_head = torch.isin(source_ids, self.head.ids) & self.inventive[:, None]
            closed = repeated | in_head | (source_ids == END) | (source_ids != known)
            self.bias = model.output.bias[known].float().masked_fill(closed, -torch.inf)
        if constrained and model.config.keep_order:
            self.cuts, self.insertions = map(model.tensor, cut_costs(sentences, S))
            # A sentence that is to grow keeps all that it has.
            self.cuts[self.growing] = 8 * HARMFUL * (1 - torch.eye(S + 1).to(self.cuts))

        self.step, self.state = 0, self.encoded.state
        self.owners = torch.arange(B, device=model.device)
        self.written = torch.full_like(self.owners, START)
        self.previous = torch.full_like(self.owners, -1)
        self.countdown = self.budgets
        self.batch = self.owners  # the sources whose keys are still in self.keys

    def scores(self, normalised: bool) -> Tensor:
        """Run one step of the decoder, and score each row's next choices [R, C]."""
        model, owners, place = self.model, self.owners, (self.previous, self.countdown)
        outputs, self.state = model.decode(
            self.encoded, self.state, (len(owners),), owners, self.written, *place
        )
        queries = outputs
        if model.copy is not None:
            queries = project(model.copy.query, outputs, model.backend)
        by_source = queries.unflatten(0, (len(self.keys), -1))
        matches = exact_products(by_source, self.keys).flatten(0, 1)
        if model.copy is None:
            copied = matches + self.bias[owners]
        else:
            copied = model.copy.scores(matches, *place, *self.encoded.sizes_of(owners))
        scores = copied.new_empty(len(owners), self.K + copied.shape[1])
        scores[:, : self.K], scores[:, self.K :] = self.multiply(outputs), copied
        if self.K > 1 and not model.config.new_words:
            scores[:, 1 : self.K].masked_fill_(~self.inventive[owners, None], -torch.inf)
        scores = tap("logits", scores)
        scores = tap("scores", scores.log_softmax(dim=1) if normalised else scores)
        return self._constrain(scores)

    def _constrain(self, scores: Tensor) -> Tensor:
        """Applied after the softmax: a draft that is stopped against its will must pay for it."""
        owners = self.owners
        words_from, following = self.encoded.words_from, self.previous + 1
        unfinished = self.countdown == self.budgets[owners]  # It has no word yet.
        if self.constrained and self.model.config.keep_order:
            cuts = self.cuts[owners, following]
            scores[:, :1] -= cuts.gather(1, self.encoded.memory.lengths[owners, None])
            scores[:, self.K :] -= cuts[:, :-1]
            if self.K > 1:
                growing, room = self.growing[owners], self.countdown - words_from[owners, following]
                costs = self.insertions[owners, following] + UNFINISHED * (growing & (room <= 0))
                scores[:, 1 : self.K] -= costs[:, None]
                unfinished |= growing & (room > 1)
        # An unfinished draft may neither end nor go past the source's last word.
        if len(rows := unfinished.nonzero()[:, 0]):
            scores[rows, END] -= UNFINISHED
            scores[rows, self.K :] -= UNFINISHED * (words_from[owners[rows], :-1] == 0)
        if self.constrained and len(rows := (self.countdown <= 0).nonzero()[:, 0]):
            costly = self.costs.index_select(0, owners[rows])
            scores.index_copy_(
                0, rows, scores.index_select(0, rows).masked_fill_(costly, -torch.inf)
            )
        if self.step >= self.first_limit:
            scores[self.step >= self.limits[owners], 1:] = -torch.inf
        return scores

    def advance(self, parents: Tensor | None, columns: Tensor) -> None:
        """Make row i a copy of row `parents[i]` (or i), followed by `columns[i]`."""
        if parents is not None:
            self.state = self.state.select(parents)
            self.owners, self.previous, self.countdown = (
                x[parents] for x in (self.owners, self.previous, self.countdown)
            )
            batch = self.owners.unique_consecutive()
            if len(batch) < len(self.batch):
                self.keys, self.batch = self.keys[torch.searchsorted(self.batch, batch)], batch
        self.step += 1
        self.written = self.ids[self.owners, columns]
        self.previous = torch.where(columns >= self.K, columns - self.K, self.previous)
        self.countdown = self.countdown - self.costs[self.owners, columns].long()

    def source_labels(self) -> list[str]:
        """The source's tokens, for a trace."""
        return [token.text for token in self.sentences[0]]

    def label(self, column: int) -> str:
        """The text that a column stands for, in a trace, which has one source."""
        (choice,) = self.choices(0, [column])
        return (choice if isinstance(choice, Token) else self.sentences[0][choice]).text

    def choices(self, b: int, columns: list[int]) -> list[Choice]:
        """What the columns chosen for source `b` stand for."""
        source, vocabulary = self.sentences[b], self.model.vocabulary
        ids = self.ids[b, columns].tolist()
        if self.model.copy is None:
            positions = follow(self.sources.ids[b, : len(source)].tolist(), ids)
        else:
            positions = [column - self.K for column in columns]
        chosen: list[Choice] = list(positions)
        for n in (n for n, position in enumerate(positions) if position < 0):
            word = vocabulary.words[ids[n] - vocabulary.first_word]
            chosen[n] = Token(word, word, is_word(word), "")
        return chosen
