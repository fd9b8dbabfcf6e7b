"""The pruner's corpus: each sentence's pieces and its outlines, worked out once.

A sentence of S tokens is stored as S, then columns of S numbers, then the pieces. The columns are
each token's count of pieces, its case, and each style's `Outline`, with chances in 1/SCALE.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np
from tqdm import tqdm

from copydesk.data.parser import Parser
from copydesk.data.spool import Spool
from copydesk.data.store import by_style
from copydesk.english.sentences import split_sentences, without_dateline
from copydesk.errors import InputError
from copydesk.nn.subwords import Subwords
from copydesk.pruner.model import SentencePieces, cases_of
from copydesk.pruner.outline import Outline
from copydesk.pruner.recipes import PrunerRecipe
from copydesk.pruner.teacher.outlines import outline_of
from copydesk.pruner.teacher.salience import Weigher
from copydesk.pruner.teacher.usage import Usage
from copydesk.text.budget import STYLES
from copydesk.text.files import name_of
from copydesk.text.groups import is_json
from copydesk.text.tokens import detokenize, key_of, tokenize
from copydesk.text.tree import Tree, read_trees

# Only the first is trained on. The others are counted, for `Usage`.
KINDS = ("news", "usage", "headline", "lead")
SCALE = 10_000
_SCALES = np.array([1, SCALE, SCALE, SCALE, 1])[:, None]
_COLUMNS = 2 + len(STYLES) * len(Outline._fields)


def unpack(numbers: Sequence[int]) -> tuple[SentencePieces, np.ndarray]:
    """A stored sentence, and its outlines [style, field, S]."""
    n = numbers[0]
    columns, pieces = (
        np.reshape(numbers[1 : 1 + _COLUMNS * n], (-1, n)),
        numbers[1 + _COLUMNS * n :],
    )
    tokens = [pieces[start:end] for start, end in pairwise([0, *columns[0].cumsum()])]
    return SentencePieces(tokens, columns[1].tolist()), columns[2:].reshape(
        len(STYLES), -1, n
    ) / _SCALES


class TreeSpool(Spool):
    """The user's text as trees, kept in the corpus's folder while its words are counted."""

    def __init__(
        self, data: Sequence[str], folder: Path, recipe: PrunerRecipe, sentence_model: str | None
    ):
        files = by_style(data, KINDS)
        if not any(kind == "news" for kind, _ in files):
            raise InputError("--data needs sentences to prune, as FILE or news=FILE")
        super().__init__(folder)
        self.recipe, self.usage, self.count = recipe, Usage(), 0
        self.parser: Callable[[], Parser] = cache(lambda: Parser(recipe.parser))
        self.weigher = Weigher(sentence_model) if sentence_model else None
        self.add("sentences", self._news(files))
        self.usage.close()

    def texts_in(self, line: str) -> list[str]:
        """The words of a line's tree, in lower case."""
        return [" ".join(map(key_of, Tree.of(line).words))]

    def examples(
        self, group: str, lines: Iterator[str], subwords: Subwords
    ) -> Iterator[list[list[int]]]:
        """Each tree as one row: its sizes, cases, the teacher's outlines and its subwords."""
        spell = lru_cache(1 << 17)(lambda word: subwords.encode([key_of(word)])[0])
        shown = tqdm(lines, "outlines", self.count, leave=False, disable=None, unit=" sentences")
        for tree in map(Tree.of, shown):
            pieces = [spell(word) for word in tree.words]
            outlines = np.array([outline_of(tree, self.usage, style) for style in STYLES])
            columns = (outlines * _SCALES).round().astype(int).ravel().tolist()
            cases = cases_of(tree.words)
            yield [[len(pieces), *map(len, pieces), *cases, *columns, *chain(*pieces)]]

    def _news(self, files: Iterable[tuple[str, str]]) -> Iterator[str]:
        """The trees to train on, as JSON. The words of every file are counted on the way."""
        for kind, path in files:
            lines = self.reading.lines(path, style=kind)
            if kind in ("headline", "lead"):
                self.usage.count_lines(lines, headlines=kind == "headline")
                continue
            for tree in self._trees(lines, name_of(path)):
                self.usage.count_tree(tree)
                if kind == "news":
                    self.count += 1
                    yield tree.json()

    def _trees(self, lines: Iterator[str], name: str) -> Iterator[Tree]:
        """From text, or from the output of `prepare parse` or `prepare salience`."""
        first = list(islice(lines, 1))
        lines = chain(first, lines)
        is_parsed = first and is_json(first[0])
        trees = read_trees(lines, name) if is_parsed else self._parse(lines)
        trees = (tree for tree in trees if self._fits(len(tree.words)))
        while block := list(islice(trees, 1000)):
            yield from self.weigher(block) if self.weigher and not block[0].salience else block

    def _parse(self, lines: Iterable[str]) -> Iterator[Tree]:
        found = (s for line in lines for s in split_sentences(tokenize(without_dateline(line))))
        texts = (detokenize(sentence) for sentence in found if self._fits(len(sentence)))
        while block := list(islice(texts, 1000)):
            yield from self.parser()(block)

    def _fits(self, tokens: int) -> bool:
        if not (fits := 3 <= tokens <= self.recipe.max_tokens):
            self.reading.skipped["sentence", f"outside 3 to {self.recipe.max_tokens} tokens"] += 1
        return fits
