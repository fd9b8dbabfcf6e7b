"""The paper's own pipeline (section IV-C), for comparison: greedy, and with no check or filter."""

from collections.abc import Sequence
from itertools import chain, islice

from copydesk.models.generation import generate
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import BATCH
from copydesk.news.polish import in_words
from copydesk.news.reader import Reader
from copydesk.text.lexicon import shipped_lexicon
from copydesk.text.words import FULL_STOP, Word, as_sentences


def plain_paragraphs(
    models: Sequence[Rewriter], reader: Reader, groups: Sequence[Sequence[str]]
) -> list[str]:
    """The first model that knows tweets restyles each. The last that knows clauses merges pairs.

    A part that no model knows is skipped, as in table III.
    """
    texts = [[list(chain.from_iterable(reader.sentences(t))) for t in group] for group in groups]
    for restyler in [model for model in models if "tweet" in model.styles][:1]:
        texts = _rewritten(restyler, texts, "tweet")
    for merger in [model for model in models if "clauses" in model.styles][-1:]:
        closed = [[w + [FULL_STOP] * (w[-1].key != ".") for w in group if w] for group in texts]
        pairs = [[sum(g[i : i + 2], []) for i in range(0, len(g), 2)] for g in closed]
        texts = _rewritten(merger, pairs, "clauses")
    return [" ".join(as_sentences(words) for words in group if words) for group in texts]


def _rewritten(
    model: Rewriter, groups: Sequence[Sequence[list[Word]]], style: str
) -> list[list[list[Word]]]:
    sources = list(chain.from_iterable(groups))
    lines = [" ".join(word.key for word in source) for source in sources]
    batches = (lines[i : i + BATCH] for i in range(0, len(lines), BATCH))
    outputs = chain.from_iterable(generate(model, batch, style, "news") for batch in batches)
    words = (
        in_words(text, source, shipped_lexicon())
        for text, source in zip(outputs, sources, strict=True)
    )
    return [list(islice(words, len(group))) for group in groups]
