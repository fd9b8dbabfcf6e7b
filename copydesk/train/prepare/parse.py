"""Dependency trees and named entities, from spaCy, over our own tokens."""

from collections.abc import Iterator, Sequence

from copydesk.text.errors import InputError
from copydesk.text.tokens import tokenize
from copydesk.text.tree import Tree

MAX_TOKENS = 1000


class Parser:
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
        for line in lines:
            words = [token.text.replace("’", "'") for token in tokenize(line)]
            if len(words) > MAX_TOKENS:
                raise InputError(f"{line[:40]!r}...: over {MAX_TOKENS} tokens in one sentence")
            starts: list[bool | int | None] = [i == 0 for i in range(len(words))]
            documents.append(Doc(self.pipeline.vocab, words, sent_starts=starts))
        for document in self.pipeline.pipe(documents, batch_size=64):
            yield Tree(
                [word.text for word in document],
                [word.tag_ for word in document],
                [word.head.i for word in document],
                [word.dep_ for word in document],
                [word.lemma_.lower() for word in document],
                [(entity.start, entity.end, entity.label_) for entity in document.ents],
            )
