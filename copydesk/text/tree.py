"""A parsed sentence, with the labels of spaCy's English models. It needs no parser to be read."""

import json
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property

from copydesk.english.function_words import RELATIVE_SUBJECTS
from copydesk.errors import InputError

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
AUXILIARIES = ("aux", "auxpass")


@dataclass(frozen=True)
class Tree:
    """A dependency tree. Each list has one entry for each word."""

    words: list[str]
    tags: list[str]  # Penn Treebank's parts of speech
    heads: list[int]  # the root is its own head
    labels: list[str]  # the relation to the head
    lemmas: list[str]
    entities: list[tuple[int, int, str]]  # start, end and kind; not one for each word
    paraphrase: str = ""
    salience: list[float] = field(default_factory=list)  # from `prepare salience`, or empty

    def json(self) -> str:
        """The tree as one line of JSON."""
        columns = {column.name: getattr(self, column.name) for column in fields(self)}
        return json.dumps(columns, ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def of(line: str | bytes) -> "Tree":
        """The tree in a line of JSON."""
        columns = json.loads(line)
        return Tree(**columns | {"entities": [tuple(entity) for entity in columns["entities"]]})

    @cached_property
    def root(self) -> int:
        """The position of the word that is its own head."""
        return next(i for i, head in enumerate(self.heads) if head == i)

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.words]
        for i, head in enumerate(self.heads):
            if head != i:
                children[head].append(i)
        return children

    def children(self, i: int, *labels: str) -> list[int]:
        """Word i's dependents with any of these labels, or all of them."""
        return [c for c in self._children[i] if not labels or self.labels[c] in labels]

    def below(self, i: int, without: Container[str] = ()) -> list[int]:
        """The phrase that word i heads, in order, less the branches with these labels."""
        found = [i]
        for word in found:
            found += [c for c in self._children[word] if self.labels[c] not in without]
        return sorted(found)

    def text(self, positions: Iterable[int]) -> list[str]:
        """The words at these positions."""
        return [self.words[i] for i in positions]

    def only(self, positions: Iterable[int]) -> "Tree":
        """The tree of these words, in order. One whose head is left out becomes a root."""
        new = {old: i for i, old in enumerate(sorted(positions))}
        return Tree(
            self.text(new),
            [self.tags[i] for i in new],
            [new.get(self.heads[i], new[i]) for i in new],
            [self.labels[i] if self.heads[i] in new else "ROOT" for i in new],
            [self.lemmas[i] for i in new],
            [
                (new[start], new[end - 1] + 1, kind)
                for start, end, kind in self.entities
                if all(i in new for i in range(start, end))
            ],
        )

    def subject(self, verb: int) -> int | None:
        """A verb's subject: its own, or that of the verb that it is coordinated with."""
        while not (found := self.children(verb, *SUBJECTS)):
            if self.labels[verb] != "conj":
                return None
            verb = self.heads[verb]
        return found[-1]

    def is_plural(self, noun: int) -> bool:
        """Whether a noun or pronoun takes a plural verb."""
        word = self.words[noun].lower()
        if word in RELATIVE_SUBJECTS and self.labels[self.heads[noun]] == "relcl":
            return self.is_plural(self.heads[self.heads[noun]])
        return (
            self.tags[noun] in ("NNS", "NNPS")
            or word in ("i", "we", "you", "they", "many", "several", "some", "both", "these")
            or (self.tags[noun] == "CD" and word not in ("1", "one"))
            or bool(self.children(noun, "conj"))
        )


def read_trees(lines: Iterable[str], name: str) -> Iterator[Tree]:
    """The trees in a file of `copydesk prepare parse`. Blank lines give empty ones."""
    for number, line in enumerate(lines, 1):
        try:
            tree = Tree.of(line) if line.strip() else Tree([], [], [], [], [], [])
            n, columns = len(tree.words), (tree.tags, tree.heads, tree.labels, tree.lemmas)
            roots = [i for i, head in enumerate(tree.heads) if head == i]
            if len(tree.salience) not in (0, n):
                raise ValueError
            if any(len(c) != n for c in columns) or sum(len(tree.below(r)) for r in roots) != n:
                raise ValueError
        except (ValueError, TypeError, KeyError, IndexError) as error:
            raise InputError(
                f"{name}, line {number}: not a tree from `copydesk prepare parse`"
            ) from error
        yield tree
