"""Asking the editor for free text: a post's news, a tweet, a choice or a paragraph."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from copydesk.editor.model import SOURCE_STYLE, Editor
from copydesk.editor.posts import KINDS, WITHOUT_NEWS
from copydesk.nn.search import ranking
from copydesk.rewriter.decoding import batches_by_length, searching
from copydesk.rewriter.drafts import Drafts

BEAM = 4
SURE = 3.0  # in nats: with no more doubt than this, a greedy output needs no rival
CHOICES = ("both", "earlier", "later")
# A post has no news if the editor gives that this chance or more.
NO_NEWS = 0.5


class Answer(NamedTuple):
    text: str  # empty if every candidate had a fault
    doubt: float  # -log of its probability
    faults: tuple[str, ...] = ()  # of the first candidate


class _Reports(Drafts):
    """A post's kind is settled first and for good, so that a beam holds only different texts.

    Otherwise "none", which is soon written, would beat any one wording of real news.
    """

    def scores(self, normalised: bool) -> Tensor:
        scores = super().scores(normalised)
        if self.step:
            return scores
        columns = torch.tensor([ids[0] for ids in self.model.subwords.encode(KINDS)])
        chances = scores[:, columns].softmax(dim=1).cpu()
        is_empty = torch.tensor([kind in WITHOUT_NEWS for kind in KINDS])
        has_no_news = chances[:, is_empty].sum(dim=1, keepdim=True) >= NO_NEWS
        kinds = columns[chances.masked_fill(is_empty != has_no_news, -1).argmax(dim=1)]
        return torch.full_like(scores, -torch.inf).scatter_(1, kinds[:, None].to(scores.device), 0)


def answers(
    model: Editor,
    texts: Sequence[str],
    style: str,
    faults: Callable[[str, str], list[str]],
    beams: Sequence[int] = (1, BEAM),
) -> list[Answer]:
    """For each text, the likeliest output in which `faults(text, output)` finds none.

    The first candidate is greedy. Only where it fails, or is in doubt, is there a beam search.
    """
    distinct = list(dict.fromkeys(texts))
    sentences = dict(zip(distinct, model.subwords.encode(distinct), strict=True))
    found = dict.fromkeys(distinct, Answer("", 0, ("is too long",)))
    pending = [text for text in distinct if len(sentences[text]) <= model.config.positions - 2]
    kind = _Reports if style == "news" else Drafts
    for beam in beams:
        for batch in batches_by_length({text: len(sentences[text]) for text in pending}):
            with searching(model):
                sources = [sentences[text] for text in batch]
                drafts = kind(model, sources, SOURCE_STYLE, model.style(style), None)
                rankings = ranking(drafts, beam, beam)
            for b, (text, ranked) in enumerate(zip(batch, rankings, strict=True)):
                outputs = {model.subwords.decode(drafts.ids(b, c).tolist()): -s for s, c in ranked}
                checked = {output: faults(text, output) for output in outputs}
                first = found[text].faults if beam > 1 else tuple(next(iter(checked.values())))
                sound = next((output for output in outputs if not checked[output]), "")
                if sound or not found[text].text:
                    found[text] = Answer(sound, outputs.get(sound, 0), first)
        pending = [text for text in pending if found[text].faults or found[text].doubt > SURE]
    return [found[text] for text in texts]


def choices(model: Editor, texts: Sequence[str]) -> list[dict[str, float]]:
    """For each pair of items, the chance of each of `CHOICES`. One step of the decoder gives it."""
    columns = [ids[0] for ids in model.subwords.encode(CHOICES)]
    sentences = model.subwords.encode(texts)
    lengths = {i: len(s) for i, s in enumerate(sentences) if len(s) <= model.config.positions - 2}
    found = dict.fromkeys(range(len(texts)), [1.0, 0.0, 0.0])  # What cannot be read whole stays.
    for batch in batches_by_length(lengths):
        with searching(model):
            drafts = Drafts(
                model, [sentences[i] for i in batch], SOURCE_STYLE, model.style("choice"), None
            )
            chances = drafts.scores(normalised=False)[:, columns].softmax(dim=1).tolist()
        found |= dict(zip(batch, chances, strict=True))
    return [dict(zip(CHOICES, found[i], strict=True)) for i in range(len(texts))]
