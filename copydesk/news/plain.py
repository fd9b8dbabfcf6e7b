"""The paper's own pipeline (section IV-C), with no check or filter. We decode it greedily.

It runs every rewriter that learned from unpaired text. These read cleaned, lower-case words.
"""

from collections.abc import Sequence
from itertools import chain, islice

from copydesk.editor.answers import answers
from copydesk.editor.casing import in_usual_case
from copydesk.editor.model import BETWEEN_ITEMS, Editor
from copydesk.editor.posts import Report, tidied
from copydesk.english.case import first_in_true_case
from copydesk.english.lexicon import shipped_lexicon
from copydesk.english.posts.cleaning import sentences_of
from copydesk.english.sentences import split_sentences
from copydesk.errors import InputError
from copydesk.models.folder import Model
from copydesk.models.generation import generate
from copydesk.rewriter.additions.polish import in_words
from copydesk.rewriter.decoding import batches_by_length
from copydesk.rewriter.model import Rewriter
from copydesk.text.tokens import detokenize, tokenize
from copydesk.text.words import FULL_STOP, JOINT, Word, as_sentences, words_of

Groups = Sequence[Sequence[str]]


def as_rewriter(model: Model, *styles: str) -> Rewriter:
    """The model, if it can rewrite in these styles. An editor does every job."""
    if not isinstance(model, Rewriter) or not model.decoder:
        raise InputError("this model cannot rewrite; `copydesk train write` makes one that can")
    for style in () if isinstance(model, Editor) else styles:
        model.style(style)
    return model


def plain_paragraphs(models: Sequence[Rewriter], groups: Groups) -> list[str]:
    """The first model that knows tweets restyles each. The last that knows clauses merges pairs.

    A part that no model knows is skipped, as in table III.
    """
    tweets = list(chain.from_iterable(groups))
    restyler = next((model for model in models if "tweet" in model.styles), None)
    if restyler is None:
        texts = [as_sentences(_cleaned(tweet)) for tweet in tweets]
    else:
        texts = plain_restyled(restyler, tweets, "news")
    restyled = _regrouped(texts, groups)
    mergers = [model for model in models if {"clauses", "paragraph"} & {*model.styles}]
    if mergers:
        return plain_merged(mergers[-1], restyled)
    return [" ".join(filter(None, group)) for group in restyled]


def plain_restyled(model: Rewriter, texts: Sequence[str], to: str) -> list[str]:
    """Each text in the style `to`, as the model first writes it."""
    if isinstance(model, Editor):
        lines = _unchecked(model, [in_usual_case(tidied(text)) for text in texts], "news")
        return [Report.parse(line).text for line in lines]
    if to == "news":
        return _rewritten(model, [_cleaned(text) for text in texts], "tweet", "news")
    tweets = _rewritten(model, [_closed(text) for text in texts], "news", "tweet")
    return [tweet.replace(JOINT, "").removesuffix(".") for tweet in tweets]


def plain_merged(model: Rewriter, groups: Groups) -> list[str]:
    """Each group as one text. Neighbours are merged two at a time."""
    filled = [[text for text in group if text.strip()] for group in groups]
    pairs = [[group[i : i + 2] for i in range(0, len(group), 2)] for group in filled]
    every = list(chain.from_iterable(pairs))
    if isinstance(model, Editor):
        merged = _unchecked(model, [BETWEEN_ITEMS.join(pair) for pair in every], "paragraph")
    else:
        sources = [[word for text in pair for word in _closed(text)] for pair in every]
        merged = _rewritten(model, sources, "clauses", "news")
    return [" ".join(filter(None, group)) for group in _regrouped(merged, pairs)]


def _cleaned(tweet: str) -> list[Word]:
    return list(chain.from_iterable(sentences_of(tweet, shipped_lexicon())))


def _closed(text: str) -> list[Word]:
    """Edited text, which needs no cleaning, in true case and with a full stop."""
    words = []
    for tokens in split_sentences(tokenize(text)):
        words += first_in_true_case(words_of(detokenize(tokens)), shipped_lexicon())
    return [*words, FULL_STOP] if words and words[-1].key != "." else words


def _regrouped(texts: Sequence[str], groups: Sequence[Sequence[object]]) -> list[list[str]]:
    remaining = iter(texts)
    return [list(islice(remaining, len(group))) for group in groups]


def _unchecked(model: Editor, texts: Sequence[str], style: str) -> list[str]:
    return [answer.text for answer in answers(model, texts, style, lambda *_: [], beams=[1])]


def _rewritten(model: Rewriter, sources: Sequence[list[Word]], style: str, to: str) -> list[str]:
    """A text that is too long for the model stays as it is."""
    lines = [" ".join(word.key for word in source) for source in sources]
    lengths = enumerate(map(len, model.subwords.encode(lines)))
    written = list(sources)
    for batch in batches_by_length({i: n for i, n in lengths if n <= model.config.positions - 2}):
        for i, text in zip(
            batch, generate(model, [lines[i] for i in batch], style, to), strict=True
        ):
            written[i] = in_words(text, sources[i], shipped_lexicon())
    return [as_sentences(words) if words else "" for words in written]
