"""Which posts are English, state a fact, and are about a disaster.

Two logistic regressions over words and pairs of words stand in for Nguyen et al.'s network. Names
are hidden from them, so that what they learn of one event holds for the next. The file is a header,
then a feature and its two weights on each line. The empty feature holds the biases.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from copydesk.english.lexicon import Lexicon
from copydesk.errors import InputError
from copydesk.text.files import stream_lines
from copydesk.text.words import JOINT, TAG, Word

HEADER = "copydesk classifier 1"


class Chances(NamedTuple):
    """The classifier's two probabilities for a text."""

    fact: float  # it informs, where another post would pray, joke or chat
    topic: float  # it is about a disaster


class Classifier:
    """Called on words, it gives their `Chances`."""

    def __init__(self, weights: dict[str, tuple[float, float]], lexicon: Lexicon):
        self.weights, self.lexicon = weights, lexicon

    @staticmethod
    def read(path: Path, lexicon: Lexicon) -> "Classifier":
        """The classifier in a file."""
        lines, weights = stream_lines(path), {}
        if next(lines, "") != HEADER:
            raise InputError(f"{path}: does not start with {HEADER!r}")
        for number, line in enumerate(lines, 2):
            try:
                feature, fact, topic = line.split("\t")
                weights[feature] = float(fact), float(topic)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: not a feature's weights") from error
        return Classifier(weights, lexicon)

    def lines(self) -> Iterator[str]:
        """The lines of its file."""
        yield HEADER
        yield from (f"{f}\t{a:.2f}\t{b:.2f}" for f, (a, b) in sorted(self.weights.items()))

    def __call__(self, words: Sequence[Word]) -> Chances:
        found = features(words, self.lexicon)
        rows = [self.weights[feature] for feature in found if feature in self.weights]
        scale, biases = max(len(found), 1) ** -0.5, self.weights.get("", (0, 0))
        logits = (biases[k] + scale * sum(row[k] for row in rows) for k in range(2))
        return Chances(*((1 + math.tanh(logit / 2)) / 2 for logit in logits))


def features(words: Sequence[Word], lexicon: Lexicon) -> list[str]:
    """The words and pairs of words, with names and numbers hidden. Each comes once."""
    kinds = [_kind(word, lexicon) for word in words if word.key not in (TAG, JOINT, ".")]
    pairs = (f"{a} {b}" for a, b in pairwise(["<start>", *kinds]))
    return list(dict.fromkeys([*kinds, *pairs]))


def _kind(word: Word, lexicon: Lexicon) -> str:
    if any(map(str.isdigit, word.key)):
        return "<number>"
    return "<name>" if word.text[0].isupper() and not lexicon.is_common(word.key) else word.key
