"""Posts to a paragraph: restyle each, keep those that still stand, and compose them."""

from collections.abc import Sequence
from itertools import chain, islice

from copydesk.editor.checks import loses_a_third, rewriting_faults
from copydesk.editor.model import Editor
from copydesk.editor.posts import KINDS
from copydesk.english.posts.reader import Reader
from copydesk.news.choose import standing
from copydesk.news.compose import composed
from copydesk.news.plain import plain_merged, plain_paragraphs
from copydesk.news.restyle import restyle_texts
from copydesk.news.sentence import Item, Paragraph, Sentence
from copydesk.rewriter.model import Rewriter


def write_paragraphs(
    model: Rewriter, groups: Sequence[Sequence[str]], reader: Reader | None = None
) -> list[Paragraph]:
    """Each group has its oldest post first."""
    if not isinstance(model, Editor):
        return list(map(_whole, plain_paragraphs([model], groups), groups))
    restyled = iter(restyle_texts(model, list(chain.from_iterable(groups)), "news", reader))
    each = [list(islice(restyled, len(group))) for group in groups]
    drafts = list(map(_draft, each, standing(model, each)))
    texts = composed(model, [draft.sentences for draft in drafts])
    return [draft._replace(sentences=own) for draft, own in zip(drafts, texts, strict=True)]


def merge_lines(model: Rewriter, groups: Sequence[Sequence[str]]) -> list[Paragraph]:
    """Edited sentences: nothing is cleaned, and only an exact repeat is left out."""
    if not isinstance(model, Editor):
        return list(map(_whole, plain_merged(model, groups), groups))
    distinct = []
    for group in groups:
        places: dict[str, list[int]] = {}
        for number, line in enumerate(group):
            places.setdefault(" ".join(line.split()), []).append(number)
        distinct.append([Sentence(text, tuple(own)) for text, own in places.items() if text])
    return [Paragraph(own, {}) for own in composed(model, distinct)]


def _draft(items: Sequence[Item], kept: dict[int, list[int]]) -> Paragraph:
    """What happened comes first, then the toll, and so on through the kinds."""
    sentences, cited = [], set()
    for i in sorted(kept, key=lambda i: KINDS.index(items[i].kind)):
        item = items[i]
        sources = {i, *(k for k in kept[i] if _bears_out(items[k].text, item.text))}
        sentences.append(Sentence(item.text, tuple(sorted(sources)), item.outcome, item.faults))
        cited |= sources
    uncited = (n for n in range(len(items)) if n not in cited)
    return Paragraph(sentences, {n: items[n].left_out or "overtaken" for n in uncited})


def _bears_out(displaced: str, text: str) -> bool:
    """A post that gave way is a source only if the text tells its words, figures and negations."""
    return not loses_a_third(displaced, text) and not rewriting_faults(text, displaced)


def _whole(text: str, group: Sequence[str]) -> Paragraph:
    return Paragraph([Sentence(text, tuple(range(len(group))))] if text else [], {})
