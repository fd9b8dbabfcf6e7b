"""The three kinds of batch that a rewriter learns from."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from copydesk.nn.loss import IGNORED
from copydesk.nn.ragged import Ragged
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.model import Rewriter


class Cloze(NamedTuple):
    """Text, and the tokens to be predicted at some of its rows."""

    text: Ragged
    rows: Tensor  # [P]
    targets: Tensor  # [P] IGNORED for filler
    causal: bool

    @property
    def tokens(self) -> int:
        """The number of tokens to predict, and at least 1."""
        return max(int((self.targets != IGNORED).sum()), 1)


class Pairs(NamedTuple):
    """Sentences to be turned into others."""

    sources: Sequence[Sequence[int]]
    source_styles: Sequence[int]
    targets: Sequence[Sequence[int]]
    target_styles: Sequence[int]
    budgeted: Sequence[bool]  # whether the countdown tells the target's length

    @property
    def tokens(self) -> int:
        """The number of target tokens, each END included."""
        return sum(len(target) + 1 for target in self.targets)

    def rewritten(self, model: Rewriter) -> list[tuple[str, str]]:
        """Each source, and what the model makes of it."""
        outputs = generate_ids(model, self.sources, self.source_styles, self.target_styles)
        decode = model.subwords.decode
        return list(zip(map(decode, self.sources), map(decode, outputs), strict=True))


class Unpaired(NamedTuple):
    """Sentences of the two styles that have nothing to do with each other."""

    news: Sequence[Sequence[int]]
    tweets: Sequence[Sequence[int]]

    @property
    def tokens(self) -> int:
        """The number of tokens in both styles, each END included."""
        return sum(len(sentence) + 1 for side in self for sentence in side)

    def across(self, model: Rewriter) -> Pairs:
        """Pairs from each sentence's style to the other. The sentence stands in as its target."""
        news, tweet = model.style("news"), model.style("tweet")
        sentences = [*self.news, *self.tweets]
        own = [news] * len(self.news) + [tweet] * len(self.tweets)
        other = [tweet] * len(self.news) + [news] * len(self.tweets)
        return Pairs(sentences, own, sentences, other, [False] * len(own))
