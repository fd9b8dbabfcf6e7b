"""Which posts the editor reads, since it has time for about a hundred.

The functions give wordings, the most wanted first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from copydesk.briefing.desk import MEASURES, Reading, Readings
from copydesk.briefing.facts import EARLY
from copydesk.briefing.topics import Coverage, Terms
from copydesk.briefing.wordings import NOT, Wording, roots_of
from copydesk.news.sources import speakers

# How many are read. Those of other groups, of the topics and for figures are read in two rounds.
OTHERS, LEADS, TYPICAL, FIGURES, SEQUELS = 4, 8, 26, 16, 10
BUDGET = LEADS + 2 * (OTHERS + TYPICAL + FIGURES) + SEQUELS
PER_TOPIC = 12  # the most typical wordings of a topic, which alone may be picked
RELATED = 0.5  # A sequel has this share of a sentence's words, by their weight.

T = TypeVar("T")


def telling(
    topics: Sequence[Sequence[Wording]], terms: Terms, readings: Readings
) -> Iterator[Wording]:
    """Of each topic's typical wordings, always that which adds most to what has been read."""
    coverage = Coverage(terms)
    for wording, reading in readings.done.items():
        if reading is None or reading.item.printed:  # Else its matter deserves another try.
            coverage.add(wording.roots)
    values = counting(terms.wordings, readings).values()
    spoken_for = {*readings.done, *(w for own in values for w in chain(*own.values()))}
    waiting = [w for topic in topics for w in [w for w in topic if w not in spoken_for][:PER_TOPIC]]
    while waiting:
        waiting.remove(best := max(waiting, key=lambda w: w.chance * coverage.gain(w.roots)))
        coverage.add(best.roots)
        yield best


def leads(terms: Terms) -> list[Wording]:
    """Early wordings with no number, first those that are most like all the others."""
    early = terms.wordings[: int(EARLY * len(terms.wordings)) + 1]
    typical = {w: sum(terms.count(root) for root in w.roots) / (len(w.roots) + 6) for w in early}
    return sorted(early, key=lambda w: ("#" in w.post.text, bool(w.numbers), -typical[w]))


def elsewhere(groups: Iterable[Sequence[Wording]], readings: Readings) -> Iterator[Wording]:
    """Of each other group that has no sentence yet: what happened, and its last number."""
    for own in sorted(groups, key=len, reverse=True):
        unread = [wording for wording in own if wording not in readings.done]
        if unread and not any(reading.item.printed for reading in readings.of(own)):
            yield leads(Terms(unread))[0]
            yield from [wording for wording in unread if wording.numbers][-1:]


def counting(
    wordings: Sequence[Wording], readings: Readings
) -> dict[str, dict[int, list[Wording]]]:
    """By measure and value, those whose number stands near a word that goes with the measure.

    Such words are the measure's own name, and any that the readings have often had near it.
    """
    near: dict[str, Counter[str]] = defaultdict(Counter)
    for reading in readings.of(wordings):
        measures = {count.value: count.measure for count in reading.counts}
        for value, roots in reading.wording.numbers:
            for root in set(roots) - {name for name, _ in reading.wording.names}:
                near[root][measures.get(value, "")] += 1
    cues = {root: m for root, own in near.items() for m in own if own[m] >= max(own.total() / 2, 2)}
    cues |= {roots_of(measure)[0]: measure for measure in MEASURES}
    found: dict[str, dict[int, list[Wording]]] = {m: defaultdict(list) for m in MEASURES}
    for wording in wordings:
        given = {(cues.get(root), value) for value, roots in wording.numbers for root in roots}
        for measure, value in sorted(pair for pair in given if pair[0]):
            found[measure or ""][value].append(wording)
    return found


def with_figures(wordings: Sequence[Wording], readings: Readings, needed: int) -> Iterator[Wording]:
    """In turn for each measure, and every other time for the dead."""
    by_measure = counting(wordings, readings)
    dead, *others = (_telling(by_measure[m], readings, needed) for m in MEASURES)
    return _in_turn([dead, _in_turn(others)])


def _telling(
    values: dict[int, list[Wording]], readings: Readings, needed: int
) -> Iterator[Wording]:
    """The figure that stands is among the last to appear, or among the most posted."""
    newest = list(reversed(values.values()))
    most = sorted(newest, key=len, reverse=True)
    for own in _in_turn([[own for own in newest if len(own) >= needed], newest, most]):
        # Its first post dates it. One that names a source, or enough others, bear it out.
        wanted = own[:1]
        if not any(reading.source for reading in readings.of(own)):
            unread = [wording for wording in own[1:200] if wording not in readings.done]
            named = [w for w in unread if readings.credit(w) or speakers(w.post.text)]
            wanted = named[:1] + wanted + unread[: 0 if named else needed - 1]
        yield from (wording for wording in wanted if wording not in readings.done)


def sequels(facts: Sequence[Reading], terms: Terms) -> Iterator[Wording]:
    """For each fact, the last related post that denies something, and the last that is no echo."""
    for fact in facts:
        echoes, related = set(terms.echoes(fact.roots)), terms.sharing(fact.roots, RELATED)
        yield from [wording for wording in related if NOT in wording.roots][-1:]
        later = [w for w in related if w.place > fact.wording.place]
        yield from ([w for w in later if w not in echoes] or later)[-1:]


def _in_turn(lists: Iterable[Iterable[T]]) -> Iterator[T]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))
