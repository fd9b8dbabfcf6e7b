"""Topics by k-means over TF-IDF vectors (section IV-A), and who else has a sentence's words."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property

import numpy as np

from copydesk.briefing.wordings import NOT, Wording
from copydesk.news.sources import unit

MAX_TOPICS, TERMS, SAMPLE, ROUNDS = 32, 600, 4000, 12
EVERYWHERE = 0.15  # A root in this share of the wordings names the event.
ECHOES = 0.6  # A post echoes a sentence if it has this share of its words, by their weight.


class Terms:
    """The wordings that hold each root."""

    def __init__(self, wordings: Sequence[Wording]):
        holders = defaultdict(list)
        for i, wording in enumerate(wordings):
            for root in wording.roots:
                holders[root].append(i)
        self.wordings, self.holders = wordings, {r: np.array(h) for r, h in holders.items()}

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.sqrt(self._held(self.holders, power=2)).clip(1e-9)

    def count(self, root: str) -> int:
        """How many wordings hold a root."""
        return len(self.holders.get(root, ()))

    def weight(self, root: str) -> float:
        """A root's inverse document frequency."""
        return math.log(1 + len(self.wordings) / max(self.count(root), 1))

    def likeness(self, roots: Collection[str]) -> np.ndarray:
        """For each wording, the cosine between its TF-IDF vector and that of the roots."""
        length = math.hypot(*map(self.weight, roots)) or 1
        return self._held(roots, power=2) / self._lengths / length

    def sharing(self, roots: Collection[str], share: float) -> list[Wording]:
        """The wordings that hold this share of the roots, by their weight."""
        enough = share * sum(map(self.weight, roots)) or math.inf
        return [self.wordings[i] for i in np.flatnonzero(self._held(roots) >= enough).tolist()]

    def _held(self, roots: Collection[str], power: int = 1) -> np.ndarray:
        held = np.zeros(len(self.wordings))
        for root in roots:
            held[self.holders.get(root, [])] += self.weight(root) ** power
        return held

    def echoes(self, roots: Collection[str]) -> list[Wording]:
        """The wordings that say much the same as a sentence with these roots."""
        return [w for w in self.sharing(roots, ECHOES) if may_agree(roots, w.roots)]


class Coverage:
    """How much of each wording has been told so far, from 0 to 1.

    The words that name the event itself are in so many posts that they tell nothing of any one.
    """

    def __init__(self, terms: Terms):
        self.terms, self.told = terms, np.zeros(len(terms.wordings), np.float32)
        self.tells = cache(self._tells)

    def _tells(self, roots: tuple[str, ...]) -> np.ndarray:
        most = max(EVERYWHERE * len(self.told), 20)
        likeness = self.terms.likeness([root for root in roots if self.terms.count(root) <= most])
        return np.square(likeness, dtype=np.float32)

    def add(self, roots: tuple[str, ...]) -> None:
        """Count a sentence with these roots as told."""
        self.told = np.maximum(self.told, self.tells(roots))

    def gain(self, roots: tuple[str, ...]) -> float:
        """What a sentence would add, over all the wordings: most, if many of them tell it."""
        return float((self.tells(roots) - self.told).clip(0).sum())


def may_agree(roots: Collection[str], others: Collection[str]) -> bool:
    """Whether the others hold every number among the roots, and deny only if those do."""
    has_numbers = all(root in others for root in roots if root[0].isdigit())
    return has_numbers and (NOT in roots) == (NOT in others)


def cluster(terms: Terms) -> list[list[Wording]]:
    """The topics, largest first, each with its most typical and informative wordings first.

    This is k-means on the unit sphere. It is written out because importing scikit-learn would
    take a tenth of the time of a whole report.
    """
    size, roots = len(terms.wordings), sorted(terms.holders, key=terms.count, reverse=True)[:TERMS]
    step = -(-size // SAMPLE)
    sample = np.zeros((len(range(0, size, step)), len(roots)), np.float32)
    for column, root in enumerate(roots):
        held = terms.holders[root]
        sample[held[held % step == 0] // step, column] = terms.weight(root)
    sample = unit(sample)

    # Each new centre is the post that most others are like, among those unlike the centres so far.
    typical, nearest, chosen = sample @ sample.mean(axis=0), np.zeros(len(sample)), []
    for _ in range(min(MAX_TOPICS, math.isqrt(2 * size))):
        chosen.append(int(np.argmax(typical * (1 - nearest).clip(0) ** 4)))
        nearest = np.maximum(nearest, sample @ sample[chosen[-1]])
    centres = sample[chosen]
    for _ in range(ROUNDS):
        members = (sample @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        centres = unit(members.astype(np.float32) @ sample)

    scores = np.zeros((size, len(centres)), np.float32)
    for column, root in enumerate(roots):
        scores[terms.holders[root]] += terms.weight(root) * centres[:, column]
    merits = scores.max(axis=1) * [w.chance / math.sqrt(len(w.roots) + 1) for w in terms.wordings]
    topics = defaultdict(list)
    for i in np.argsort(-merits, kind="stable"):
        topics[scores[i].argmax()].append(terms.wordings[i])
    return sorted(topics.values(), key=len, reverse=True)
