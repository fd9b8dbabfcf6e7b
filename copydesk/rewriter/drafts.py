"""The rewriter's side of a search, through the KV cache.

The columns of a step are the listed tokens (the short list, or those of the guides, or else
all) and then the source's positions. A token's probability is gathered into one column: its own if
it is listed, else that of its first place in the source.

A lone hypothesis looks ahead. With one row, a step's cost is reading the weights, and a rewrite
mostly copies; so the decoder is given the next words of the source too, as if they had been
written. While the search does choose them, their scores are ready. The output is the same.

What each hypothesis has done is kept in numpy, where a small operation costs a fifth of torch's.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from copydesk.kernels.attention import Segments
from copydesk.kernels.dispatch import kernel, kernel_for
from copydesk.nn.attention import KeyValueCache
from copydesk.nn.projection import exact_products
from copydesk.nn.ragged import Ragged
from copydesk.nn.subwords import END, MASK, START
from copydesk.nn.taps import is_tapped, tap
from copydesk.rewriter.model import NO_BUDGET, Rewriter, Source

Styles = int | Sequence[int]  # one for all sentences, or one for each
LOOKAHEAD = 7  # tokens


class Guide(Protocol):
    """Says which tokens a hypothesis may write next, from a state of its own."""

    start: Any
    tokens: set[int]  # all that it may ever allow

    def allowed(self, state: Any) -> Iterable[int]:
        """The tokens that may come next."""

    def after(self, state: Any, token: int) -> Any:
        """The state once this token is written."""


class Drafts:
    """The rewriter's hypotheses, as `search` wants them."""

    def __init__(
        self,
        model: Rewriter,
        sentences: Sequence[Sequence[int]],
        source_style: Styles,
        target_style: Styles,
        budgets: Sequence[int | None] | None,
        guides: Sequence[Guide] | None = None,
        source: Source | None = None,  # the sentences, if they are encoded already
    ):
        self.model, self.guides, self.device, B = model, guides, model.device, len(sentences)
        if source is None:
            text = model.framed(sentences, np.full(B, source_style).tolist())
            source = model.remember(text, model.encode(text))
        self.source, self.styles = source, np.full(B, target_style)
        lengths = np.array([len(sentence) for sentence in sentences])
        longest = model.longest_output(lengths)
        # No longer than the encoder can take back in.
        self.limits = np.minimum(longest, model.config.positions - 2) * (lengths > 0)
        self._lay_out_columns()
        self.states = [guide.start for guide in guides or ()]

        self.countdown = np.array([budget or NO_BUDGET for budget in budgets or [None] * B])
        self.budgeted = any(budgets or ())
        if self.budgeted:
            self.opens, self.wordy = model.subwords.word_flags
        self.step, self.caches = 0, [KeyValueCache() for _ in model.decoder]
        self.written, self.copied = np.full(B, START), np.full(B, END)
        self.paid = np.zeros(B, bool)  # for the word being written
        self.batch = np.arange(B)  # the sources that are still read
        self._arrange(self.batch)
        # A countdown's values would have to be guessed too, and a hook expects a step at a time.
        self.looks_ahead = B == 1 and not self.budgeted and not is_tapped()
        self.place = 1  # in the source, after the token that was copied last
        self.ready: list[tuple[int, Tensor]] = []  # each guessed token, and the scores after it

    def _lay_out_columns(self) -> None:
        model, self.held = self.model, self.source.ids.cpu().numpy()
        table, bias, held = model.embeddings.token.weight, model.output_bias, self.held
        if self.guides is None:
            self.listed = np.arange(model.listed)
            linear = kernel_for(table, "linear", model.backend)
            self.multiply = linear.multiplier(table[: model.listed], bias[: model.listed])
        else:  # These rows serve one search, and are not worth preparing.
            used = {END}.union(*(guide.tokens for guide in self.guides))
            self.listed = np.array(sorted(i for i in used if i < model.listed))
            head = (x[self._tensor(self.listed)] for x in (table, bias))
            self.multiply = kernel("linear", "reference").multiplier(*head)
        K, unwritten = len(self.listed), [START, MASK, *model.subwords.line_breaks]
        self.unwritten = self._tensor(np.flatnonzero(np.isin(self.listed, unwritten)))
        # [B, S] the first position of each position's token, and the column where it counts
        first = (held[:, :, None] == held[:, None, :]).argmax(axis=2)
        columns = np.where(np.isin(held, self.listed), self.listed.searchsorted(held), K + first)
        self.gathering = np.stack([first, columns])
        self.unlisted = None
        if model.copy is None and len(table) > K:
            repeated = self._tensor(columns != K + np.arange(held.shape[1]))
            ids = self.source.ids
            self.unlisted = table[ids].float(), bias[ids].float().masked_fill(repeated, -torch.inf)
        if self.guides is not None:  # By sentence: each token's column.
            listed = {token: column for column, token in enumerate(self.listed.tolist())}
            rows = zip(held.tolist(), columns.tolist(), strict=True)
            self.places = [listed | dict(zip(*row, strict=True)) for row in rows]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def ids(self, owners: Any, columns: Any) -> np.ndarray:
        """The tokens that columns stand for, given the sentences that they belong to."""
        columns, K = np.asarray(columns, int), len(self.listed)
        in_source = self.held[owners, np.maximum(columns - K, 0)]
        return np.where(columns < K, self.listed[np.minimum(columns, K - 1)], in_source)

    def source_labels(self) -> list[str]:
        """The source's tokens, for a trace."""
        return self.model.subwords.labels([START, *self.held[0, 1:]])

    def label(self, column: int) -> str:
        """The text that a column stands for, in a trace, which has one source."""
        return self.model.subwords.labels(self.ids(0, [column]))[0]

    def scores(self, normalised: bool) -> Tensor:
        """Score each row's next choices [R, C], by a step of the decoder or from a look ahead."""
        owners = self.owners
        if self.ready and self.ready[0][0] == self.written[0]:
            scores = self.ready.pop(0)[1]
        else:
            guess = self._guess() if self.looks_ahead else []
            scores, *later = self._logits(guess).chunk(1 + len(guess))
            self.ready = list(zip(guess, later, strict=True))
        scores = tap("logits", scores)
        if self.guides is not None:
            scores += self._tensor(self._barred(scores.shape))
        scores = tap("scores", scores.log_softmax(dim=1) if normalised else scores)

        scores.index_fill_(1, self.unwritten, -torch.inf)
        if len(rows := (self.step >= self.limits[owners]).nonzero()[0]):
            scores[self._tensor(rows), 1:] = -torch.inf
        if self.budgeted and len(rows := self._is_spent().nonzero()[0]):
            ids = self.ids(owners[rows, None], np.arange(scores.shape[1]))
            spent, costs = self._tensor(rows), self._tensor(self._costs(ids, self.paid[rows, None]))
            scores[spent] = scores[spent].masked_fill_(costs, -torch.inf)
        return scores

    def _guess(self) -> list[int]:
        source = self.held[0].tolist()
        is_copying = self.step == 0 or self.written[0] in source or self.model.copy is not None
        room = min(LOOKAHEAD, self.limits[0] - self.step) if is_copying else 0
        return source[:-1][self.place : self.place + room]

    def _logits(self, guess: list[int]) -> Tensor:
        """A row for each hypothesis; or for the only one, and then for each guessed token."""
        model, rows, readers = self.model, self.rows, self.readers
        owners, written, copied, countdown = self.owners, self.written, self.copied, self.countdown
        positions = np.full(len(owners), self.step)
        if guess:
            rows = readers = Segments.even(1, T := 1 + len(guess), self.device)
            written, copied = np.append(written, guess), np.append(copied, guess)
            owners, countdown = owners.repeat(T), countdown.repeat(T)
            positions = positions + range(T)
        known = np.array([written, positions, self.styles[owners], countdown, copied])
        ids, places, styles, left, last = self._tensor(known).unbind()
        for cache in self.caches:
            cache.length = self.step  # Wrong guesses are forgotten.
        text = Ragged(ids, places, styles, rows)
        outputs = model.decode(text, left, self.source, readers, self.caches)
        logits = self.multiply(outputs).float()
        if model.copy is not None:
            copies = model.copy_scores(outputs, last, self.source, readers).flatten(0, 1)
            return _gathered(logits, copies, *self._tensor(self.gathering[:, owners]))
        if self.unlisted is None:
            return logits
        vectors, bias = self.unlisted
        matches = exact_products(outputs.unflatten(0, (len(vectors), -1)), vectors)
        return torch.cat([logits, (matches + bias[:, None]).flatten(0, 1)], dim=1)

    def _barred(self, shape: torch.Size) -> np.ndarray:
        """0 where a guide allows. A hypothesis that is stuck, or out of room, may only end."""
        assert self.guides is not None
        barred = np.full(shape, -np.inf, np.float32)
        is_last = (self.step >= self.limits).tolist()
        for row, b, state in zip(barred, self.owners.tolist(), self.states, strict=True):
            places = self.places[b]
            columns = [places[i] for i in self.guides[b].allowed(state) if i in places]
            row[[0] if is_last[b] or not columns else columns] = 0
        return barred

    def _is_spent(self) -> np.ndarray:
        return (self.countdown <= 0) & (self.countdown > NO_BUDGET // 2)

    def _costs(self, ids: np.ndarray, paid: np.ndarray) -> np.ndarray:
        return self.wordy[ids] & (self.opens[ids] | ~paid)

    def advance(self, parents: Tensor | None, columns: Tensor) -> None:
        """Make row i a copy of row `parents[i]` (or i), followed by `columns[i]`."""
        if parents is not None:
            for cache in self.caches:
                cache.select(parents)
            rows = parents.cpu().numpy()
            self.countdown, self.paid, self.copied = (
                x[rows] for x in (self.countdown, self.paid, self.copied)
            )
            self.states = [self.states[row] for row in rows.tolist()] if self.states else []
            self._arrange(self.owners[rows])
            self.looks_ahead, self.ready = False, []
        self.step += 1
        self.written = ids = self.ids(self.owners, columns.cpu().numpy())
        if self.looks_ahead and ids[0] in (rest := self.held[0, self.place :].tolist()):
            self.place += rest.index(ids[0]) + 1
        if self.model.follow is not None:
            in_source = (self.held[self.owners] == ids[:, None]).any(axis=1)
            self.copied = np.where(in_source, ids, self.copied)
        if self.guides is not None:
            steps = zip(self.owners.tolist(), self.states, ids.tolist(), strict=True)
            self.states = [self.guides[b].after(state, token) for b, state, token in steps]
        if self.budgeted:
            self.countdown = self.countdown - self._costs(ids, self.paid)
            self.paid = self.wordy[ids] | (self.paid & ~self.opens[ids])

    def _arrange(self, owners: np.ndarray) -> None:
        """Give each row its source, and forget the sources that no row reads any more."""
        self.owners, batch = owners, np.unique(owners)
        if len(batch) < len(self.batch):
            kept, self.batch = self.batch.searchsorted(batch).tolist(), batch
            self.source = self.source.of(kept)
            if self.unlisted is not None:
                self.unlisted = self.unlisted[0][kept], self.unlisted[1][kept]
        self.rows, self.readers = (
            Segments.even(count, len(owners) // count, self.device)
            for count in (len(owners), len(batch))
        )


def _gathered(listed: Tensor, copies: Tensor, first: Tensor, columns: Tensor) -> Tensor:
    """Probabilities add, so this works on e^logit, less the copy head's highest."""
    top = copies.amax(dim=1, keepdim=True).clamp(min=-1e30)
    sums = torch.zeros_like(copies).scatter_add_(1, first, (copies - top).exp())
    scores = torch.cat([listed, torch.full_like(copies, -torch.inf)], dim=1)
    merged = scores.gather(1, columns).logaddexp(sums.gather(1, first).log() + top)
    return scores.scatter_(1, columns, merged)
