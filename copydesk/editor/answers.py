"""Asking the editor for a post's news, a tweet or a paragraph, or for a verdict in one word."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf, log
from typing import NamedTuple

import torch
from torch import Tensor

from copydesk.editor.model import BETWEEN_ITEMS, SOURCE_STYLE, Editor
from copydesk.editor.posts import KINDS, WITHOUT_NEWS, Report
from copydesk.nn.search import ranking
from copydesk.rewriter.decoding import batches_by_length, searching
from copydesk.rewriter.drafts import Drafts

BEAM = 4
SURE = 3.0  # in nats: with no more doubt than this, a greedy output needs no rival
# The styles that answer in one word.
ONE_WORD = {"choice": ("both", "earlier", "later"), "proof": ("good", "thin", "false")}
# Of the proofreader's doubt, beside the decoder's. Chosen on marked outputs for held-out posts.
PROOF_WEIGHT = 2.0
TINY = 1e-6
# A post has no news if the editor gives that this chance or more.
NO_NEWS = 0.5


class Answer(NamedTuple):
    """The output that was chosen for one text."""

    text: str  # empty if every candidate had a fault
    doubt: float  # -log of its probability; plus any objection of the proofreader's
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
    proofread: bool = False,
) -> list[Answer]:
    """For each text, the output in least doubt in which `faults(text, output)` finds none.

    The first candidate is greedy. Only where it fails, or is in doubt, is there a beam search.
    With `proofread`, for news, the proofreader adds its own doubt.
    """
    distinct = list(dict.fromkeys(texts))
    sentences = dict(zip(distinct, model.subwords.encode(distinct), strict=True))
    pending = [text for text in distinct if len(sentences[text]) <= model.config.positions - 2]
    firsts: dict[str, str] = {}
    doubts: dict[str, dict[str, float]] = {text: {} for text in distinct}  # of its sound outputs
    for beam in beams:
        new = []
        for text, ranked in _outputs(model, {t: sentences[t] for t in pending}, style, beam):
            firsts.setdefault(text, next(iter(ranked)))
            for output, doubt in ranked.items():
                if output not in doubts[text] and not faults(text, output):
                    doubts[text][output] = doubt
                    new.append((text, output))
        if proofread:
            for (text, output), objection in zip(new, _objections(model, new), strict=True):
                doubts[text][output] += objection
        pending = [text for text in pending if min(doubts[text].values(), default=inf) > SURE]

    def best(text: str) -> Answer:
        if text not in firsts:
            return Answer("", 0, ("is too long",))
        output, doubt = min(doubts[text].items(), key=lambda pair: pair[1], default=("", 0))
        if output == firsts[text]:
            return Answer(output, doubt)
        return Answer(output, doubt, tuple(faults(text, firsts[text]) or ["is in more doubt"]))

    return list(map(best, texts))


def _outputs(
    model: Editor, sentences: Mapping[str, list[int]], style: str, beam: int
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each text, and its outputs with the decoder's doubt, the likeliest first."""
    kind = _Reports if style == "news" else Drafts
    for batch in batches_by_length({text: len(ids) for text, ids in sentences.items()}, beam):
        with searching(model):
            sources = [sentences[text] for text in batch]
            drafts = kind(model, sources, SOURCE_STYLE, model.style(style), None)
            rankings = ranking(drafts, beam, beam)
        for b, (text, ranked) in enumerate(zip(batch, rankings, strict=True)):
            outputs: dict[str, float] = {}
            for score, columns in ranked:
                outputs.setdefault(model.subwords.decode(drafts.ids(b, columns).tolist()), -score)
            yield text, outputs


def _objections(model: Editor, readings: Sequence[tuple[str, str]]) -> list[float]:
    """For each post and output, the doubt that is added once the editor has proofread it.

    The decoder sees only what it has written so far. The encoder sees both texts, whole.
    """
    news = [(post, Report.parse(output).text) for post, output in readings]
    texts = list(dict.fromkeys(post + BETWEEN_ITEMS + text for post, text in news if text))
    marks = zip(texts, chances(model, texts, "proof"), strict=True)
    found = {text: -PROOF_WEIGHT * log(chance["good"] + TINY) for text, chance in marks}
    return [found.get(post + BETWEEN_ITEMS + text, 0) for post, text in news]


def chances(model: Editor, texts: Sequence[str], style: str) -> list[dict[str, float]]:
    """For each text, the chance of each of the style's `ONE_WORD` answers, from one step.

    A text that is too long to be read whole gets the first answer, which changes nothing.
    """
    words = ONE_WORD[style]
    columns = [ids[0] for ids in model.subwords.encode(words)]
    sentences = model.subwords.encode(texts)
    lengths = {i: len(s) for i, s in enumerate(sentences) if len(s) <= model.config.positions - 2}
    found = dict.fromkeys(range(len(texts)), [1.0, 0.0, 0.0])
    for batch in batches_by_length(lengths):
        with searching(model):
            sources = [sentences[i] for i in batch]
            drafts = Drafts(model, sources, SOURCE_STYLE, model.style(style), None)
            rows = drafts.scores(normalised=False)[:, columns].softmax(dim=1).tolist()
        found |= dict(zip(batch, rows, strict=True))
    return [dict(zip(words, found[i], strict=True)) for i in range(len(texts))]
