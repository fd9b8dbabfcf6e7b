"""From readings to the parts of a `Brief`: each with its posts and its time."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

import numpy as np

from copydesk.briefing.brief import Cited, Figure, Topic
from copydesk.briefing.desk import Reading
from copydesk.briefing.facts import Facts, may_change
from copydesk.briefing.tolls import Level
from copydesk.briefing.wordings import Wording, roots_of
from copydesk.english.cues import BOUNDS
from copydesk.news.sentence import Sentence
from copydesk.text.exports import Posted

SOURCES, TOPICS, PERIODS = 3, 8, 24

_BOUND = rf"(?i)\b(?:not? )?(?:(?:at|more|fewer|less|to|{'|'.join(sorted(BOUNDS))}) ){{1,2}}$"


def figure(level: Level) -> Figure:
    """One value of a measure, as the report shows it."""
    own = sorted(level.readings, key=lambda r: (not r.speaker, not r.source))
    count = next(c for c in own[0].counts if (c.measure, c.value) == (level.measure, level.value))
    whole_number = rf"(?<![\w.,]){re.escape(count.written)}(?![.,]?\d)"
    before = re.search(_BOUND, re.split(whole_number, own[0].item.text)[0])
    bound = before[0].lower() if before and BOUNDS.intersection(before[0].lower().split()) else ""
    doubt = " feared" if level.feared and not level.given else ""
    posts = [r.wording.post for r in own] + [wording.post for wording in level.echoes]
    return Figure(
        level.measure,
        level.value,
        level.status,
        level.voices,
        first=level.readings[0].wording.post,
        time=own[0].wording.post.time,
        sources=posts[: min(SOURCES, len(own))],
        given_by=level.source,
        written=f"{bound.removeprefix('to ').replace('at over', 'over')}{level.value:,}{doubt}",
        is_rival=level.is_rival,
        agreeing=posts[min(SOURCES, len(own)) :],
    )


def cited(
    told: dict[Reading, str],
    facts: Facts,
    history: Sequence[Figure],
    posts: Sequence[Posted],
    ceiling: int,
) -> Iterator[Cited]:
    """The facts, each with its part. The editor composes those of the body."""
    order = list(told)
    drafts = [Sentence(fact.item.text, (i,)) for i, fact in enumerate(order)]
    start = sum(part != "body" for part in told.values())
    sentences = drafts[:start] + facts.desk.compose(drafts[start:])
    for sentence in sentences if len(sentences) <= ceiling else drafts:
        own = [order[i] for i in sentence.sources]
        alike = _in_order(wording for fact in own for wording in facts.support[fact])
        read = _in_order(r.wording for r in facts.backed if r.wording in alike)
        sources = list(dict.fromkeys([fact.wording for fact in own] + list(read)))
        sources = sources[: max(SOURCES, len(own))]
        agreeing = [wording.post for wording in alike if wording not in sources]
        copies = [posts[i] for i in sorted(i for wording in alike for i in wording.copies)]
        measures = [count.measure for fact in own for count in fact.counts]
        past = [figure for figure in history if figure.measure in measures[:1]]
        first = next(iter(alike)) if own[0].item.kind == "event" else facts.terms.wordings[0]
        yield Cited(
            sentence.text,
            [wording.post for wording in sources],
            len(agreeing) + len(copies),
            past if len(past) > 1 else [],
            told[own[0]],
            _when(own, told[own[0]], first.post.time, past),
            agreeing,
            copies,
        )


def _when(own: Sequence[Reading], part: str, first: datetime | None, past: Sequence[Figure]) -> str:
    notes = []
    if part == "lead" and first:
        notes.append(f"first reported {first.day} {first:%B %Y, %H:%M} UTC")
    times = [fact.wording.post.time for fact in own if may_change(fact) and fact.wording.post.time]
    if times and (part != "lead" or min(times) != first):
        notes.append(f"as of {min(times).day} {min(times):%B, %H:%M} UTC")
    if any(figure.is_rival for figure in past):
        notes.append("a later figure is unconfirmed")
    return "; ".join(notes)


def timeline(
    topics: Sequence[Sequence[Wording]], titles: Sequence[Reading], places: Sequence[float]
) -> list[Topic]:
    """Each topic takes the first title that is its own. `places` has each post's time."""
    count, spread = min(PERIODS, len(places)), np.array(places) - places[0]
    periods = (spread / (spread[-1] + 1e-3) * count).astype(int)
    homes = {wording: k for k, topic in enumerate(topics) for wording in topic}
    named = {homes[r.wording]: r.item.text for r in reversed(titles)}
    shown = {named[k]: list(topics[k]) for k in sorted(named)[:TOPICS]}
    kept = {wording for own in shown.values() for wording in own}
    shown[""] = [wording for wording in homes if wording not in kept]
    found = []
    for text, own in shown.items():
        posts = [i for wording in own for i in (wording.place, *wording.copies)]
        counts = Counter(root for wording in own for root in wording.roots)
        words = [word for word in dict.fromkeys(re.findall(r"\w+", text)) if roots_of(word)]
        words = sorted(words, key=lambda word: -counts[roots_of(word)[0]])[:3]
        found.append(Topic(words, np.bincount(periods[posts], minlength=count).tolist(), text))
    return [topic for topic in found if sum(topic.posts)]


def _in_order(wordings: Iterable[Wording]) -> dict[Wording, None]:
    return dict.fromkeys(sorted(wordings, key=lambda wording: wording.place))
