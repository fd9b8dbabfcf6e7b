"""What the report says: the event, the toll, and then the best supported facts that still hold."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from copydesk.briefing.desk import Reading
from copydesk.briefing.facts import (
    RIVALS,
    Facts,
    is_state,
    is_toll,
    may_change,
    place_of,
)
from copydesk.briefing.tolls import Level
from copydesk.briefing.topics import Coverage
from copydesk.briefing.wordings import NOT
from copydesk.english.sentences import sentence_texts

KINDS = ("event", "toll", "damage", "cause", "response", "warning", "other")  # as they are printed
MINOR = ("response", "warning", "other")  # Each counts as if the report had one such already.
LEADS = 4  # that are tried
PAIRS = 12  # that the editor may judge for each sentence of the body, and for two more
OPENING = 3  # An early telling of the bare event is worth so many times another lead.
NEW = 0.7  # A second sentence on the event itself needs this share of new words.
DOUBT = 4.0  # So many nats of the editor's doubt divide a sentence's worth by e.


def is_current(reading: Reading, standing: dict[str, Level]) -> bool:
    """Whether every count that a reading asserts is the one that stands."""
    for measure, value, _, marks in reading.counts:
        level = standing.get(measure)
        if "denied" not in marks and ("partial" in marks or value != (level and level.value)):
            return False
    return True


def printable(facts: Facts, standing: dict[str, Level], all_read: bool) -> list[Reading]:
    """The facts fit to print. Where most posts go unread, one may have ended an early state."""
    fit = [f for f in facts.backed if f.item.printed and is_current(f, standing)]
    return [f for f in fit if all_read or not is_state(f) or facts.is_late(f)]


def select(
    facts: Facts, fit: Sequence[Reading], standing: dict[str, Level], ceiling: int
) -> dict[Reading, str]:
    """The report's facts in order, each with its part. If there is room for one, it is the toll."""
    lead, toll = _lead(facts, fit), _toll(standing)
    if lead and _length([lead]) > ceiling:
        lead = None
    if lead and toll and {c[:2] for c in toll.counts} <= {c[:2] for c in lead.counts}:
        toll = None
    told: dict[Reading, str] = {}
    for fact, part in ((toll, "toll"), (lead, "lead")):
        if fact and _length([fact, *told]) <= ceiling:
            told = {fact: part} | told
    told |= dict.fromkeys(_body(facts, fit, list(told), ceiling - _length(told)), "body")
    return told | dict.fromkeys(list(told)[:1], "lead")


def _lead(facts: Facts, fit: Sequence[Reading]) -> Reading | None:
    """The event, in the sentence that tells most of what the posts say."""

    def merit(fact: Reading) -> tuple[bool | float, ...]:
        places = min(len(facts.marks.intersection(fact.roots)), 2)
        is_placed = places > 0 and NOT not in fact.roots
        is_opening = fact.item.kind == "event" and not fact.counts and facts.is_early(fact)
        told = np.square(facts.terms.likeness(fact.roots)).sum() * _sureness(fact) * (1 + places)
        return is_placed, not is_state(fact), told * (OPENING if is_opening else 1)

    telling = [f for f in fit if f.item.kind == "event" or is_toll(f)]
    events = sorted(telling, key=merit, reverse=True)
    # Later news often retells the event in passing, so only a denial displaces one that is over.
    denials = [f for f in facts.backed if NOT in f.roots]
    for fact in events[:LEADS]:
        weighty = [f for f in denials if f.speaker or facts.voices[f] >= facts.voices[fact]]
        if not facts.victor(fact, facts.backed if is_state(fact) else weighty):
            return fact
    return None


def _toll(standing: dict[str, Level]) -> Reading | None:
    """The plainest sentence with the table's first figure: of that kind, sourced, and sure."""
    own = [r for level in list(standing.values())[:1] for r in level.readings]
    fit = [r for r in own if r.item.printed and is_current(r, standing)]
    return min(
        fit, key=lambda r: (r.item.kind != "toll", not r.speaker, r.item.doubt), default=None
    )


def _body(
    facts: Facts, fit: Sequence[Reading], told: Sequence[Reading], room: int
) -> list[Reading]:
    """Each next sentence is worth most, for each sentence that its kind has already."""
    coverage = Coverage(facts.terms)
    for fact in [*told, *filter(is_toll, facts.support)]:  # The table tells the tolls.
        coverage.add(fact.roots)
    waiting = [f for f in fit if f not in told and not is_toll(f)]
    body: list[Reading] = []
    while len(facts.verdicts) < PAIRS * (room + 2):
        left = room - _length(body)
        waiting = [f for f in waiting if _length([f]) <= left and f not in facts.fallen]
        if not (waiting := [f for f in waiting if not _retells(f, [*told, *body], facts)]):
            break
        seats = Counter(fact.item.kind for fact in [*told, *body]) + Counter(MINOR)
        worths = {f: coverage.gain(f.roots) * _sureness(f) for f in waiting}
        fact = max(reversed(waiting), key=lambda f: worths[f] / (1 + seats[f.item.kind]))
        waiting.remove(fact)
        # What is not to be printed may still end a state, or debunk.
        later = [f for f in facts.backed if may_change(fact) and place_of(f) > place_of(fact)]
        rivals = [*fit, *later, *(f for f in facts.backed if NOT in f.roots and f.item.printed)]
        if facts.victor(fact, rivals):
            continue
        staying = facts.staying(fact, facts.nearest(fact, [*told, *body])[: 2 * RIVALS])
        if all(fact in kept for kept in staying.values()):
            body = [f for f in body if f in staying.get(f, [f])] + [fact]
        coverage.add(fact.roots)
    latest = max(body, key=place_of, default=None)
    return sorted(body, key=lambda f: (f is latest, KINDS.index(f.item.kind), place_of(f)))


def _sureness(fact: Reading) -> float:
    return math.exp(-fact.item.doubt / DOUBT)


def _retells(fact: Reading, told: Sequence[Reading], facts: Facts) -> bool:
    """Whether a fact adds nothing, or tells the event again, as a crowd does in a hundred ways."""
    new, weight = set(fact.roots).difference(*(other.roots for other in told)), facts.terms.weight
    share = sum(map(weight, sorted(new))) / (sum(map(weight, fact.roots)) or 1)
    return not new or (fact.item.kind == "event" and (facts.is_crowd or share < NEW))


def _length(facts: Iterable[Reading]) -> int:
    return sum(len(sentence_texts(fact.item.text)) for fact in facts)
