"""Which readings have enough support, and which of them others repeat, overtake or debunk."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from copydesk.briefing.desk import Desk, Reading
from copydesk.briefing.topics import Terms, may_agree
from copydesk.briefing.wordings import NOT, roots_of, voices
from copydesk.editor.checks import names
from copydesk.english.sentences import sentence_texts

EARLY, LATE = 0.3, 0.8  # shares of the wordings: the event is told before, the latest news after
NEAR, RIVALS = 8, 2  # Of a fact's nearest others, it is set beside the first and the latest.

# The editor puts what is over in the past tense.
_STATE = re.compile(r"\b(?:is|are|will|remains?|continues?)\b")


def is_state(reading: Reading) -> bool:
    """Whether it tells of something that may soon be otherwise."""
    return reading.item.kind == "warning" or bool(_STATE.search(reading.item.text))


def may_change(reading: Reading) -> bool:
    """Whether later news could make a reading stale."""
    return is_state(reading) or bool(reading.counts) or reading.item.kind == "damage"


def is_toll(fact: Reading) -> bool:
    """Whether its news is a count, which the table tells."""
    return fact.item.kind in ("event", "toll", "damage") and bool(fact.counts)


def place_of(reading: Reading) -> int:
    """The place of a reading's post in time order."""
    return reading.wording.place


class Facts:
    """The readings of an incident that have enough support, and what the editor makes of pairs."""

    def __init__(
        self, desk: Desk, readings: Sequence[Reading], terms: Terms, needed: int, marks: set[str]
    ):
        self.desk, self.terms, self.marks, self.is_crowd = desk, terms, marks, needed > 1
        self.support = {r: {r.wording, *terms.echoes(r.roots)} for r in readings}
        self.voices = {r: voices(list(self.support[r])) + bool(r.source) for r in readings}
        self.backed = [
            r
            for r in readings
            if r.source or self.voices[r] >= max(needed, 1 if self._is_tied(r) else 2)
        ]
        self.fallen: set[Reading] = set()
        self.vectors: dict[Reading, np.ndarray] = {}
        self.verdicts: dict[tuple[Reading, Reading], list[Reading]] = {}

    def is_early(self, fact: Reading) -> bool:
        """Whether a fact was posted as the event broke."""
        return place_of(fact) <= self.terms.wordings[int(EARLY * len(self.terms.wordings))].place

    def is_late(self, fact: Reading) -> bool:
        """Whether a fact is among the latest news."""
        return place_of(fact) >= self.terms.wordings[int(LATE * len(self.terms.wordings))].place

    def victor(self, fact: Reading, among: Sequence[Reading]) -> Reading | None:
        """The latest of its rivals that repeats, overtakes or debunks it."""
        distinct = {f.item.text: f for f in reversed(among) if self._may_end(fact, f)}
        near = self.nearest(fact, distinct.values())[:NEAR]
        rivals = sorted(near[:RIVALS] + sorted(near, key=place_of)[-RIVALS:], key=place_of)
        staying = self.staying(fact, rivals)
        return next((rival for rival in reversed(rivals) if fact not in staying[rival]), None)

    def nearest(self, fact: Reading, among: Iterable[Reading]) -> list[Reading]:
        """The other facts, first those that the encoder finds most like this one."""
        others = [other for other in among if other is not fact]
        if others and (new := [f for f in [fact, *others] if f not in self.vectors]):
            self.vectors.update(
                zip(new, self.desk.vectors([f.item.text for f in new]), strict=True)
            )
        return sorted(others, key=lambda other: -self.vectors[other] @ self.vectors[fact])

    def staying(self, fact: Reading, rivals: Sequence[Reading]) -> dict[Reading, list[Reading]]:
        """By rival, which of the two stay. One that only repeats the other becomes its support."""
        pairs = {r: (r, fact) if place_of(r) < place_of(fact) else (fact, r) for r in rivals}
        new = [pair for pair in pairs.values() if pair not in self.verdicts]
        verdicts = self.desk.staying([(earlier.item, later.item) for earlier, later in new])
        for (earlier, later), kept in zip(new, verdicts, strict=True):
            if kept == [0] and is_state(earlier) and NOT not in earlier.roots:
                kept = [1]  # Of two on one matter, the later state cannot be the stale one.
            self.verdicts[earlier, later] = [(earlier, later)[i] for i in kept]
            self.fallen |= {earlier, later}.difference(self.verdicts[earlier, later])
            if kept == [0] and may_agree(earlier.roots, later.roots):
                self.support[earlier].add(later.wording)
        return {rival: self.verdicts[pair] for rival, pair in pairs.items()}

    def _may_end(self, fact: Reading, rival: Reading) -> bool:
        """Any later news can end a state. What is over yields only to its like, or to a denial."""
        if is_toll(rival):  # Those are settled by their figures.
            return False
        if may_change(fact) and place_of(rival) > place_of(fact):
            return True
        is_related = not self.marks.issuperset(set(fact.roots) & set(rival.roots))
        return rival.item.kind == fact.item.kind or (is_related and NOT in rival.roots)

    def _is_tied(self, reading: Reading) -> bool:
        """Whether each sentence that names anything names something of this incident."""
        own = sentence_texts(reading.item.text)
        return all(not names(text) or self.marks.intersection(roots_of(text)) for text in own)
