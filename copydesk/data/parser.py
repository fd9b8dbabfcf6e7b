"""Dependency trees and named entities, from spaCy, over our own tokens."""

import re
from collections.abc import Iterator, Sequence

from copydesk.english.case import true_case
from copydesk.english.lexicon import shipped_lexicon
from copydesk.errors import InputError
from copydesk.text.tokens import fold, tokenize
from copydesk.text.tree import Tree
from copydesk.text.words import Word

MAX_TOKENS = 1000
_MASKED_DIGITS = re.compile(r"#+(?![^\W\d]{3})")
_TREEBANK_MARKS = ("``", "''", "`", "-lrb-", "-rrb-")


class Parser:
    """A spaCy pipeline, by name: sentences in, trees out."""

    def __init__(self, name: str):
        try:
            import spacy
        except ImportError as error:
            raise InputError(
                'parsing needs the extra `prepare`: pip install ".[prepare]"'
            ) from error
        try:
            self.pipeline = spacy.load(name)
        except OSError as error:
            raise InputError(f"no such parser; try: python -m spacy download {name}") from error

    def __call__(self, lines: Sequence[str]) -> Iterator[Tree]:
        """Each line is taken for one sentence."""
        from spacy.tokens import Doc

        documents = []
        sentences = [[token.text.replace("’", "'") for token in tokenize(line)] for line in lines]
        for line, words in zip(lines, sentences, strict=True):
            if len(words) > MAX_TOKENS:
                raise InputError(f"{line[:40]!r}...: over {MAX_TOKENS} tokens in one sentence")
            starts: list[bool | int | None] = [i == 0 for i in range(len(words))]
            documents.append(Doc(self.pipeline.vocab, as_printed(words), sent_starts=starts))
        parsed = self.pipeline.pipe(documents, batch_size=64)
        for words, document in zip(sentences, parsed, strict=True):
            yield Tree(
                words,
                [word.tag_ for word in document],
                [word.head.i for word in document],
                [word.dep_ for word in document],
                [word.lemma_.lower() for word in document],
                [(entity.start, entity.end, entity.label_) for entity in document.ents],
            )


def as_printed(words: Sequence[str]) -> list[str]:
    """Research corpora lose the case and digits that a parser leans on. This guesses them back.

    "floods kill ## in peru" -> "Floods kill 15 in Peru"
    """
    words = [fold(word) if word in _TREEBANK_MARKS else word for word in words]
    if not " ".join(words).islower():
        return words
    words = [_MASKED_DIGITS.sub(lambda m: "2015"[-len(m[0]) :], word) for word in words]
    # In a title every capital is in doubt, so the lexicon decides them all.
    cased = true_case([Word(word.capitalize(), fold(word)) for word in words], shipped_lexicon())
    texts = [w.key if "-" in w.key and w.text.capitalize() == w.text else w.text for w in cased]
    return [texts[0][0].upper() + texts[0][1:], *texts[1:]]
