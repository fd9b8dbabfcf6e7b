"""Tweets to a paragraph: restyle each, tell each fact once, fuse what belongs together."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.models.rewriter import Rewriter
from copydesk.news.merge import merge_groups
from copydesk.news.reader import Reader, Reason
from copydesk.news.relations import disagreeing
from copydesk.news.repeats import without_expired
from copydesk.news.restyle import to_news
from copydesk.news.sentence import Sentence, with_headings, without_fragments
from copydesk.text import cues
from copydesk.text.lexicon import Lexicon
from copydesk.text.posts import edited_sentences
from copydesk.text.words import words_of

# Before a figure that differs from one already given. It claims neither that one is later nor that
# they count the same event.
ANOTHER_REPORT = words_of("another report said")


class Paragraph(NamedTuple):
    sentences: list[Sentence]
    left_out: dict[int, Reason]  # by the tweet's number

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


def write_paragraphs(
    model: Rewriter, reader: Reader, groups: Sequence[Sequence[str]]
) -> list[Paragraph]:
    restyled = iter(to_news(model, reader, list(chain.from_iterable(groups))))
    each = [list(islice(restyled, len(group))) for group in groups]
    sentences = [
        [s._replace(sources=(number,)) for number, one in enumerate(group) for s in one.sentences]
        for group in each
    ]
    checker = Checker(reader.lexicon)
    sentences = [
        list(with_headings(without_fragments(own, reader.lexicon), checker)) for own in sentences
    ]
    sentences = [without_expired(own, checker) for own in sentences]
    merged = merge_groups(model, checker, sentences, eager=False)
    return [
        Paragraph(
            list(_marked(own, checker)), {n: r.left_out for n, r in enumerate(group) if r.left_out}
        )
        for own, group in zip(merged, each, strict=True)
    ]


def merge_lines(
    model: Rewriter, lexicon: Lexicon, groups: Sequence[Sequence[str]]
) -> list[Paragraph]:
    """Edited sentences: nothing is cleaned or left out."""
    sentences = [
        [
            Sentence(words, (number,), as_given=text)
            for number, line in enumerate(group)
            for text, words in edited_sentences(line, lexicon)
        ]
        for group in groups
    ]
    merged = merge_groups(model, Checker(lexicon), sentences, eager=True)
    return [Paragraph(own, {}) for own in merged]


def _marked(sentences: Sequence[Sentence], checker: Checker) -> Iterator[Sentence]:
    for sentence, differs in zip(sentences, disagreeing(sentences, checker), strict=True):
        is_attributed = any(word.key in (*cues.SAYING, ":") for word in sentence.words)
        opening = ANOTHER_REPORT if differs and not is_attributed else []
        yield sentence._replace(words=opening + sentence.words)
