"""The paper's source and target texts, made from parsed news alone."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.random import Generator

from copydesk import noise
from copydesk.english.lexicon import Lexicon
from copydesk.noise.debris import Debris
from copydesk.noise.propositions import propositions
from copydesk.text.tree import Tree

Pair = tuple[list[str], list[str]]  # a source's words and its target's
TRIES = 20  # trees to draw in search of a suitable one


@dataclass(frozen=True)
class Draw:
    """What one pair is made from: a source of parsed news, and what the noises need."""

    tree: Callable[[], Tree]  # draws a random news sentence
    rng: Generator
    lexicon: Lexicon
    debris: Debris  # hashtags and other pieces of real tweets

    def chance(self, probability: float) -> bool:
        """True with this probability."""
        return self.rng.random() < probability


def synthetic(draw: Draw) -> Pair:
    """The paper's H(y), a synthetic tweet, and its news sentence y."""
    tree = draw.tree()
    return noise.synthetic_tweet(tree, draw.debris.hashtags, draw.rng), tree.words


def merge(draw: Draw) -> Pair:
    """The paper's P(y) and y, for a sentence with two propositions or more if one turns up."""
    for _ in range(TRIES):
        if len(propositions(tree := draw.tree())) > 1:
            break
    return noise.proposition_paragraph(tree), tree.words
