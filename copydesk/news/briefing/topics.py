"""Topics by k-means over TF-IDF vectors (section IV-A), and who else says what a sentence says."""

import math
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from copydesk.news.briefing.wordings import Wording

MAX_TOPICS, TERMS, SAMPLE, ROUNDS = 8, 600, 4000, 12
# A post agrees with a sentence if it has this share of its words, by their weight.
AGREES = 0.75


class Terms:
    """The wordings that hold each root."""

    def __init__(self, wordings: Sequence[Wording]):
        holders: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        for i, wording in enumerate(wordings):
            for root in wording.roots:
                holders[root].append(i)
        self.size, self.holders = len(wordings), {r: np.asarray(h) for r, h in holders.items()}

    def count(self, root: str) -> int:
        return len(self.holders.get(root, ()))

    def weight(self, root: str) -> float:
        return math.log(1 + self.size / max(self.count(root), 1))

    def agreeing(self, roots: Collection[str]) -> list[int]:
        """Those with most of these roots, all of the figures among them, and the same "not"."""
        shares, total = np.zeros(self.size), sum(map(self.weight, roots))
        for root in roots:
            weight = 2 * total if root[0].isdigit() or root == "not" else self.weight(root)
            shares -= weight
            shares[self.holders.get(root, [])] += weight
        if "not" not in roots:
            shares[self.holders.get("not", [])] -= total
        return np.flatnonzero(shares >= (AGREES - 1) * total).tolist()


def cluster(terms: Terms) -> tuple[np.ndarray, list[list[str]]]:
    """Each wording's topic, largest first, and each topic's most telling roots.

    This is k-means on the unit sphere. It is written out because importing scikit-learn would
    take a third of the time of a whole report.
    """
    roots = sorted(terms.holders, key=lambda root: -terms.count(root))[:TERMS]
    step = -(-terms.size // SAMPLE)
    sample = np.zeros((len(range(0, terms.size, step)), len(roots)), np.float32)
    for column, root in enumerate(roots):
        held = terms.holders[root]
        sample[held[held % step == 0] // step, column] = terms.weight(root)
    sample = _unit(sample)

    # Each new centre is the post that most others are like, among those unlike the centres so far.
    typical, nearest, chosen = sample @ sample.mean(axis=0), np.zeros(len(sample)), []
    for _ in range(min(MAX_TOPICS, math.isqrt(terms.size))):
        chosen.append(int(np.argmax(typical * (1 - nearest).clip(0) ** 4)))
        nearest = np.maximum(nearest, sample @ sample[chosen[-1]])
    centres = sample[chosen]
    for _ in range(ROUNDS):
        members = (sample @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        centres = _unit(members.astype(np.float32) @ sample)

    scores = np.zeros((terms.size, len(centres)), np.float32)
    for column, root in enumerate(roots):
        scores[terms.holders[root]] += terms.weight(root) * centres[:, column]
    topics = scores.argmax(axis=1)
    sizes = np.bincount(topics, minlength=len(centres))
    order = np.argsort(-sizes, kind="stable")
    telling = np.argsort(sample.mean(axis=0) - centres, axis=1, kind="stable")[:, :3]
    return np.argsort(order)[topics], [[roots[c] for c in telling[k]] for k in order if sizes[k]]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
