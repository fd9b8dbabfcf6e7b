"""What the report says: the event, the toll, and then the best supported facts that still hold."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from copydesk.models.editor.checks import names
from copydesk.news.briefing.desk import Desk, Reading
from copydesk.news.briefing.tolls import Level
from copydesk.news.briefing.topics import ECHOES, Terms, may_agree
from copydesk.news.briefing.wordings import NOT, roots_of, voices
from copydesk.text.sentences import split_sentences
from copydesk.text.tokens import detokenize, tokenize

KINDS = ("event", "toll", "damage", "cause", "response", "warning", "other")  # as they are printed
LATE = 0.8  # The latest news is in the wordings after this share of them.
NEAR, RIVALS = 8, 2  # Of a fact's nearest others, it is set beside the first and the latest.
RARE = 0.04  # A word that fewer of the wordings have counts against a lead.
LEADS = 4  # that are tried
PAIRS = 12  # that the editor may judge for each sentence of the body, and for two more

# The editor puts what is over in the past tense.
_STATE = re.compile(r"\b(?:is|are|will|remains?|continues?)\b")


def is_state(reading: Reading) -> bool:
    """Whether it tells of something that may soon be otherwise."""
    return reading.item.kind == "warning" or bool(_STATE.search(reading.item.text))


def may_change(reading: Reading) -> bool:
    return is_state(reading) or bool(reading.counts) or reading.item.kind == "damage"


def sentences_of(text: str) -> list[str]:
    return [detokenize(tokens) for tokens in split_sentences(tokenize(text))]


class Facts:
    """The readings of an incident that have enough support, and what the editor makes of pairs."""

    def __init__(
        self, desk: Desk, readings: Sequence[Reading], terms: Terms, needed: int, marks: set[str]
    ):
        self.desk, self.terms, self.marks = desk, terms, marks
        self.support = {r: {r.wording, *terms.echoes(r.roots)} for r in readings}
        self.voices = {r: voices(list(self.support[r])) + bool(r.source) for r in readings}
        self.backed = [
            r
            for r in readings
            if r.source or self.voices[r] >= max(needed, 1 if self._is_tied(r) else 2)
        ]
        self.late = terms.wordings[int(LATE * len(terms.wordings))].place
        self.fallen: set[Reading] = set()
        self.vectors: dict[Reading, np.ndarray] = {}
        self.verdicts: dict[tuple[Reading, Reading], list[Reading]] = {}

    def is_late(self, fact: Reading) -> bool:
        return max(wording.place for wording in self.support[fact]) >= self.late

    def victor(self, fact: Reading, among: Sequence[Reading]) -> Reading | None:
        """The latest of its rivals that repeats, overtakes or debunks it."""
        distinct = {f.item.text: f for f in reversed(among) if self._may_end(fact, f)}
        near = self.nearest(fact, distinct.values())[:NEAR]
        rivals = sorted(near[:RIVALS] + sorted(near, key=_place)[-RIVALS:], key=_place)
        staying = self.staying(fact, rivals)
        return next((rival for rival in reversed(rivals) if fact not in staying[rival]), None)

    def nearest(self, fact: Reading, among: Iterable[Reading]) -> list[Reading]:
        others = [other for other in among if other is not fact]
        if others and (new := [f for f in [fact, *others] if f not in self.vectors]):
            self.vectors.update(
                zip(new, self.desk.vectors([f.item.text for f in new]), strict=True)
            )
        return sorted(others, key=lambda other: -self.vectors[other] @ self.vectors[fact])

    def staying(self, fact: Reading, rivals: Sequence[Reading]) -> dict[Reading, list[Reading]]:
        """By rival, which of the two stay. One that only repeats the other becomes its support."""
        pairs = {r: (r, fact) if _place(r) < _place(fact) else (fact, r) for r in rivals}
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
        if _is_toll(rival):  # Those are settled by their figures.
            return False
        if may_change(fact) and _place(rival) > _place(fact):
            return True
        is_related = not self.marks.issuperset(set(fact.roots) & set(rival.roots))
        return rival.item.kind == fact.item.kind or (is_related and NOT in rival.roots)

    def _is_tied(self, reading: Reading) -> bool:
        """Whether each sentence that names anything names something of this incident."""
        own = sentences_of(reading.item.text)
        return all(not names(text) or self.marks.intersection(roots_of(text)) for text in own)


def is_current(reading: Reading, standing: dict[str, Level]) -> bool:
    """Whether every count that it asserts is the one that stands."""
    for measure, value, _, marks in reading.counts:
        level = standing.get(measure)
        if "denied" not in marks and ("partial" in marks or value != (level and level.value)):
            return False
    return True


def printable(facts: Facts, standing: dict[str, Level], all_read: bool) -> list[Reading]:
    """Where most posts go unread, one of them may have ended an early state."""
    fit = [f for f in facts.backed if f.item.printed and is_current(f, standing)]
    return [f for f in fit if all_read or not is_state(f) or facts.is_late(f)]


def select(
    facts: Facts, fit: Sequence[Reading], standing: dict[str, Level], ceiling: int
) -> dict[Reading, str]:
    """The report's facts in order, each with its part. If there is room for one, it is the toll."""
    lead, toll = _lead(facts, fit), _toll(standing)
    if lead and toll and {c[:2] for c in toll.counts} <= {c[:2] for c in lead.counts}:
        toll = None
    told: dict[Reading, str] = {}
    for fact, part in ((toll, "toll"), (lead, "lead")):
        if fact and _length([fact, *told]) <= ceiling:
            told = {fact: part} | told
    told |= dict.fromkeys(_body(facts, fit, list(told), ceiling - _length(told)), "body")
    return told | dict.fromkeys(list(told)[:1], "lead")


def _lead(facts: Facts, fit: Sequence[Reading]) -> Reading | None:
    """The event, in the sentence that has most of the words that its posts have in common."""

    rare = max(RARE * len(facts.terms.wordings), 1)

    def merit(fact: Reading) -> tuple[bool, bool, bool, float]:
        is_placed = not facts.marks.isdisjoint(fact.roots) and NOT not in fact.roots
        common = sum(math.log(facts.terms.count(root) / rare) for root in fact.roots)
        return is_placed, not is_state(fact), not fact.counts, common

    events = sorted((f for f in fit if f.item.kind == "event"), key=merit, reverse=True)
    # Later news often retells the event in passing, so only a denial displaces one that is over.
    denials = [f for f in facts.backed if NOT in f.roots]
    for fact in events[:LEADS]:
        if not facts.victor(fact, facts.backed if is_state(fact) else denials):
            return fact
    return None


def _toll(standing: dict[str, Level]) -> Reading | None:
    """The plainest sentence with the table's first figure: of that kind, sourced, and short."""
    own = [r for level in list(standing.values())[:1] for r in level.readings]
    fit = [r for r in own if r.item.printed and is_current(r, standing)]
    return min(
        fit, key=lambda r: (r.item.kind != "toll", not r.speaker, len(r.roots)), default=None
    )


def _body(
    facts: Facts, fit: Sequence[Reading], told: Sequence[Reading], room: int
) -> list[Reading]:
    """Each next sentence goes to the most voices for each sentence that its kind has already.

    The last goes to the latest news, if none of the others is late.
    """
    waiting = [f for f in fit if f not in told and not _is_toll(f)]
    body: list[Reading] = []
    votes = dict(facts.voices)
    while len(facts.verdicts) < PAIRS * (room + 2):
        left = room - _length(body)
        waiting = [f for f in waiting if _length([f]) <= left and f not in facts.fallen]
        waiting = [f for f in waiting if not _retells(f, [*told, *body], facts.terms)]
        if not waiting:
            break
        wants_late = left == 1 and not any(map(facts.is_late, body))
        seats = Counter(fact.item.kind for fact in [*told, *body])
        fact = max(
            reversed(waiting),
            key=lambda f: (wants_late and facts.is_late(f), votes[f] / (1 + seats[f.item.kind])),
        )
        waiting.remove(fact)
        # What cannot be printed may still overtake or debunk, but is no loss as a repeat.
        rivals = [f for f in facts.backed if f in fit or _place(f) > _place(fact) or NOT in f.roots]
        if victor := facts.victor(fact, rivals):
            votes[victor] = max(votes[victor], votes[fact] + 1)  # It goes next in the fact's place.
            continue
        staying = facts.staying(fact, facts.nearest(fact, [*told, *body])[: 2 * RIVALS])
        if all(fact in kept for kept in staying.values()):
            body = [f for f in body if f in staying.get(f, [f])] + [fact]
    latest = max(body, key=_place, default=None)
    return sorted(body, key=lambda f: (f is latest, KINDS.index(f.item.kind), _place(f)))


def _retells(fact: Reading, told: Sequence[Reading], terms: Terms) -> bool:
    """Whether it tells the event again, with little that the report lacks."""
    new = set(fact.roots).difference(*(other.roots for other in told))
    share = sum(map(terms.weight, sorted(new))) / (sum(map(terms.weight, fact.roots)) or 1)
    return not new or (fact.item.kind == "event" and share < ECHOES)


def _is_toll(fact: Reading) -> bool:
    return fact.item.kind == "toll" and bool(fact.counts)


def _length(facts: Iterable[Reading]) -> int:
    return sum(len(sentences_of(fact.item.text)) for fact in facts)


def _place(reading: Reading) -> int:
    return reading.wording.place
