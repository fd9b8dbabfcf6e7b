"""The rewriter's side of a search: text in, text out, through the KV cache.

The columns of a step are the listed tokens (the short list, or those of the guides, or else
all) and then the source's positions. A token's probability is gathered into one column: its own if
it is listed, else that of its first place in the source.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from copydesk.kernels.attention import Segments
from copydesk.kernels.dispatch import choose_backend, kernel
from copydesk.models.rewriter import NO_BUDGET, Rewriter
from copydesk.models.search import n_best, search
from copydesk.models.subwords import END, MASK, START
from copydesk.nn.attention import KeyValueCache
from copydesk.nn.projection import exact_products
from copydesk.nn.ragged import Ragged
from copydesk.nn.taps import tap
from copydesk.text.errors import InputError
from copydesk.text.tokens import count_words, first_words


class Guide(Protocol):
    """Says which tokens a hypothesis may write next, from a state of its own."""

    start: Any
    tokens: set[int]  # all that it may ever allow

    def allowed(self, state: Any) -> Iterable[int]: ...

    def after(self, state: Any, token: int) -> Any: ...


def generate(
    model: Rewriter,
    texts: Sequence[str],
    source_style: str,
    target_style: str,
    budgets: Sequence[int] | None = None,
    beam: int = 1,
) -> list[str]:
    """One batch. An output has at most its budget of words, if one is given."""
    if isinstance(texts, str):
        raise TypeError("expected a list of texts, not one string")
    styles = model.style(source_style), model.style(target_style)
    sentences = model.subwords.encode(text.strip() for text in texts)
    outputs = [
        model.subwords.decode(i) for i in generate_ids(model, sentences, *styles, budgets, beam)
    ]
    # The search counts words by tokens, and misses a rare kind of space that is written in bytes.
    return [
        first_words(output, budgets[n]) if budgets and count_words(output) > budgets[n] else output
        for n, output in enumerate(outputs)
    ]


def generate_ids(
    model: Rewriter,
    sentences: Sequence[Sequence[int]],
    source_style: int,
    target_style: int,
    budgets: Sequence[int] | None = None,
    beam: int = 1,
) -> list[list[int]]:
    """As in XLM, an output has at most 1.3 times the source's tokens, plus 5; or none for none."""
    if not model.decoder:
        raise InputError("this model has no decoder: it is a masked language model")
    if beam < 1:
        raise InputError(f"beam must be 1 or more, not {beam}")
    if budgets is not None and (len(budgets) != len(sentences) or min(budgets, default=1) < 1):
        raise InputError(f"{len(sentences)} texts need as many budgets, each 1 or more")
    if not sentences:
        return []
    with _searching(model):
        drafts = Drafts(model, sentences, source_style, target_style, budgets)
        found = search(drafts, beam)
    return [drafts.ids[b, columns].tolist() for b, columns in enumerate(found)]


def candidates(
    model: Rewriter,
    sentences: Sequence[Sequence[int]],
    styles: tuple[int, int],
    guides: Sequence[Guide],
    beam: int,
) -> list[list[list[int]]]:
    """Up to `beam` outputs for each sentence, best first."""
    with _searching(model):
        drafts = Drafts(model, sentences, *styles, None, guides)
        found = n_best(drafts, beam, beam) if beam > 1 else [[one] for one in search(drafts, 1)]
    return [[drafts.ids[b, one].tolist() for one in ranked] for b, ranked in enumerate(found)]


@contextmanager
def _searching(model: Rewriter) -> Iterator[None]:
    training = model.training
    try:
        with torch.inference_mode(False), torch.no_grad():
            model.eval()
            yield
    finally:
        model.train(training)


class Drafts:
    """The rewriter's hypotheses, as `search` wants them."""

    def __init__(
        self,
        model: Rewriter,
        sentences: Sequence[Sequence[int]],
        source_style: int,
        target_style: int,
        budgets: Sequence[int] | None,
        guides: Sequence[Guide] | None = None,
    ):
        self.model, self.style, device = model, target_style, model.device
        text = model.framed(sentences, [source_style] * len(sentences))
        self.source = model.remember(text, model.encode(text))
        lengths = text.segments.lengths - 2
        # No longer than the encoder can take back in.
        longest = 13 * lengths // 10 + 5 if guides is None else 3 * lengths + 8
        self.limits = longest.clamp(max=model.config.positions - 2) * (lengths > 0)

        ids, table = self.source.ids, model.embeddings.token.weight
        listed, self.guides = torch.arange(model.listed, device=device), guides
        if guides is not None:
            used = {END}.union(*(guide.tokens for guide in guides))
            listed = torch.tensor(sorted(i for i in used if i < model.listed), device=device)
        (B, S), K = ids.shape, len(listed)
        self.ids, self.listed = torch.cat([listed.expand(B, -1), ids], dim=1), K
        if guides is not None:
            self.states = [guide.start for guide in guides]
            # By sentence: each token's first column.
            self.places = [
                {i: c for c, i in reversed([*enumerate(row)])} for row in self.ids.tolist()
            ]
        first = (ids[:, :, None] == ids[:, None, :]).byte().argmax(dim=2)
        # [B, S] where each position counts
        self.columns = torch.where(
            torch.isin(ids, listed), torch.searchsorted(listed, ids), K + first
        )
        self.unlisted = None
        if model.copy is None and len(table) > K:
            repeated = self.columns != K + torch.arange(S, device=device)
            bias = model.output_bias[ids].float().masked_fill(repeated, -torch.inf)
            self.unlisted = table[ids].float(), bias
        linear = kernel("linear", choose_backend(model.backend, device))
        head = table, model.output_bias
        self.multiply = linear.multiplier(*(x if len(x) == K else x[listed] for x in head))

        unwritten = torch.tensor([START, MASK, *model.subwords.line_breaks], device=device)
        self.unwritten = torch.isin(listed, unwritten).nonzero()[:, 0]
        self.budgeted = budgets is not None
        self.countdown = torch.tensor(
            [NO_BUDGET] * B if budgets is None else budgets, device=device
        )
        if self.budgeted:
            self.opens = torch.tensor(model.subwords.opens, device=device)
            self.wordy = torch.tensor(model.subwords.wordy, device=device)
        self.step, self.caches = 0, [KeyValueCache() for _ in model.decoder]
        self.owners = self.batch = torch.arange(B, device=device)
        self.written = torch.full_like(self.owners, START)
        self.copied = torch.full_like(self.owners, END)
        self.paid = torch.zeros_like(self.owners, dtype=torch.bool)  # for the word being written

    def scores(self, normalised: bool) -> Tensor:
        model, owners, K = self.model, self.owners, self.listed
        R, B = len(owners), len(self.batch)
        rows, ones = torch.arange(R, device=model.device), torch.ones_like(owners)
        text = Ragged(self.written, ones * self.step, ones * self.style, Segments(rows, ones, 1))
        readers = Segments(rows[:B] * (R // B), ones[:B] * (R // B), R // B)
        outputs = model.decode(text, self.countdown, self.source, readers, self.caches)

        scores = torch.empty(R, self.ids.shape[1], device=model.device)
        scores[:, :K], scores[:, K:] = self.multiply(outputs), -torch.inf
        if model.copy is not None:
            # Probabilities add, so this works on e^logit, less the copy head's highest.
            copied, columns = (
                model.copy_scores(outputs, self.copied, self.source, readers).flatten(0, 1),
                self.columns[owners],
            )
            top = copied.amax(dim=1, keepdim=True).clamp(min=-1e30)
            sums = torch.zeros_like(scores).scatter_add_(1, columns, (copied - top).exp())
            merged = scores.gather(1, columns).logaddexp(sums.gather(1, columns).log() + top)
            scores.scatter_(1, columns, merged)
        elif self.unlisted is not None:
            vectors, bias = self.unlisted
            matches = exact_products(outputs.unflatten(0, (B, -1)), vectors)
            scores[:, K:] = (matches + bias[:, None]).flatten(0, 1)
        if self.guides is not None:
            scores += self._barred(scores.shape).to(scores.device)
        scores = tap("scores", scores.log_softmax(dim=1) if normalised else scores)

        scores[:, self.unwritten] = -torch.inf
        scores[(self.step >= self.limits[owners]).nonzero()[:, 0], 1:] = -torch.inf
        if self.budgeted:
            spent = (self.countdown <= 0).nonzero()[:, 0]
            costs = self._costs(self.ids[owners[spent]], self.paid[spent, None])
            scores[spent] = scores[spent].masked_fill_(costs, -torch.inf)
        return scores

    def _barred(self, shape: torch.Size) -> Tensor:
        """0 where a guide allows. A hypothesis that is stuck, or out of room, may only end."""
        assert self.guides is not None
        barred = np.full(shape, -np.inf, np.float32)
        is_last = (self.step >= self.limits).tolist()
        for row, b, state in zip(barred, self.owners.tolist(), self.states, strict=True):
            places = self.places[b]
            columns = [places[i] for i in self.guides[b].allowed(state) if i in places]
            row[[0] if is_last[b] or not columns else columns] = 0
        return torch.from_numpy(barred)

    def _costs(self, ids: Tensor, paid: Tensor) -> Tensor:
        return self.wordy[ids] & (self.opens[ids] | ~paid)

    def advance(self, parents: Tensor | None, columns: Tensor) -> None:
        if parents is not None:
            for cache in self.caches:
                cache.select(parents)
            self.owners, self.countdown, self.paid, self.copied = (
                x[parents] for x in (self.owners, self.countdown, self.paid, self.copied)
            )
            if self.guides is not None:
                self.states = [self.states[parent] for parent in parents.tolist()]
            self._keep(self.owners.unique_consecutive())
        self.step += 1
        self.written = ids = self.ids[self.owners, columns]
        in_source = (self.ids[self.owners, self.listed :] == ids[:, None]).any(dim=1)
        self.copied = torch.where(in_source, ids, self.copied)
        if self.guides is not None:
            steps = zip(self.owners.tolist(), self.states, ids.tolist(), strict=True)
            self.states = [self.guides[b].after(state, token) for b, state, token in steps]
        if self.budgeted:
            self.countdown = self.countdown - self._costs(ids, self.paid).long()
            self.paid = self.wordy[ids] | (self.paid & ~self.opens[ids])

    def _keep(self, batch: Tensor) -> None:
        """Forget the sources that no hypothesis reads any more."""
        if len(batch) == len(self.batch):
            return
        kept, self.batch = torch.searchsorted(self.batch, batch), batch
        (starts, lengths, longest), _, ids, states = self.source
        self.source = self.source._replace(
            segments=Segments(starts[kept], lengths[kept], longest),
            ids=ids[kept],
            states=None if states is None else states[kept],
        )
        if self.unlisted is not None:
            self.unlisted = self.unlisted[0][kept], self.unlisted[1][kept]
