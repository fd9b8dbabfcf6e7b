"""The whole way from posts to a report: order, fold, filter, cluster, select, write, cite."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from numbers import Integral
from typing import Any

import numpy as np

from copydesk.models.rewriter import Rewriter
from copydesk.news.briefing.brief import Brief, Topic
from copydesk.news.briefing.incident import main_incident
from copydesk.news.briefing.ledger import CROWD, Ledger
from copydesk.news.briefing.selection import Selector
from copydesk.news.briefing.statements import Statement, statements_of
from copydesk.news.briefing.topics import Terms, cluster
from copydesk.news.briefing.vocabulary import KINDS
from copydesk.news.briefing.wordings import INFORMS, Screen, Wording
from copydesk.news.briefing.writing import write_report
from copydesk.news.reader import Reader
from copydesk.text.errors import InputError
from copydesk.text.exports import Posted
from copydesk.text.exports.times import oldest_first

PERIODS = 24
# Any large set of posts has a few on some fire or crash. An event has this share of the
# wordings or, in a large set, this many.
EVENT_SHARE, EVENT_WORDINGS = 0.1, 30

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def report(
    model: Rewriter,
    reader: Reader,
    posts: Iterable[Posted],
    ceiling: int = 4,
    about: str | None = None,
    until: datetime | None = None,
    progress: Progress = lambda items, _: items,
) -> Brief:
    if isinstance(ceiling, bool) or not isinstance(ceiling, Integral) or ceiling < 1:
        raise InputError(f"sentences must be a whole number, 1 or more, not {ceiling!r}")
    filled = [post for post in posts if post.text.strip()]
    order, times = oldest_first(filled)
    ordered = [filled[i] for i in order]
    stages = {"posts read": len(ordered)}
    if until is not None:
        if not times and ordered:
            raise InputError("--until needs time stamps, and these posts have none")
        times = [time for time in times if time <= until]
        ordered = ordered[: len(times)]
        stages["posted in time"] = len(ordered)

    screen = Screen(reader)
    english = [
        w for w in screen.fold(progress([p.text for p in ordered], "sorting")) if w.is_english
    ]
    stages["in English"] = sum(len(wording.posts) for wording in english)
    stages["after folding copies"] = len(english)
    if about is not None:
        english = _about(english, about, screen)
        stages["about the subject"] = len(english)
    informative = [wording for wording in english if _may_inform(wording, len(english))]
    stages["informative"] = len(informative)
    # Of few posts, one that gives a place or a toll is as sure a sign as the classifier's word.
    is_few = len(english) <= CROWD
    sure = [w for w in informative if w.chance >= INFORMS or (is_few and (w.counts or w.places))]
    sure = [wording for wording in sure if not wording.is_figurative]
    incident = main_incident(sure)
    kept = list(filter(incident.covers, informative)) if incident else []
    core = sum(incident.kind in wording.roots for wording in sure) if incident else 0
    since, as_of = (times[0], times[-1]) if times else (None, None)
    nothing = f"No disaster was recognised in these {len(ordered):,} posts, so there is no report."
    if incident is None or core < max(min(EVENT_SHARE * len(english), EVENT_WORDINGS), 1):
        return Brief([], stages, [], since, as_of, nothing)
    stages["on the main incident"] = len(kept)

    known: dict[int, list[Statement]] = {}

    def read(wording: Wording) -> list[Statement]:
        if wording.best not in known:
            known[wording.best] = list(statements_of(ordered[wording.best].text, wording, screen))
        return known[wording.best]

    for wording in progress([wording for wording in kept if wording.counts], "tolls"):
        read(wording)
    terms = Terms(kept)
    topics, telling = cluster(terms)
    selector = Selector(Ledger(kept, terms, incident, read), topics)
    sentences = write_report(model, selector, ordered, ceiling)
    stages["cited"] = len({post for sentence in sentences for post in sentence.sources})
    places = [time.timestamp() for time in times] or list(range(len(ordered)))
    timeline = _timeline(kept, topics, telling, np.array(places), ordered, screen)
    if not sentences:
        nothing = "These posts mention a disaster, but none states a fact that is fit to print."
        return Brief([], stages, timeline, since, as_of, nothing)
    return Brief(sentences, stages, timeline, since, as_of)


def _about(wordings: Sequence[Wording], about: str, screen: Screen) -> list[Wording]:
    """Those that have every name of the subject; with no names, every word."""
    roots = set(screen.roots(screen.words(about)[0]))
    if not roots:
        raise InputError(f"--about {about!r} has no word to look for")
    names = roots.intersection(name for wording in wordings for name in wording.names)
    wanted = roots - KINDS if names else roots
    kinds = roots & KINDS
    return [
        w
        for w in wordings
        if wanted.issubset(w.roots) and (not kinds or kinds & {*w.roots} or not KINDS & {*w.roots})
    ]


def _may_inform(wording: Wording, among: int) -> bool:
    """A toll is too precious to leave to the classifier; and of few posts, so is "Bridge shut"."""
    if among <= CROWD:
        return wording.counts or wording.chance >= INFORMS / 4
    return wording.chance >= (INFORMS / 20 if wording.counts else INFORMS)


def _timeline(
    wordings: Sequence[Wording],
    topics: np.ndarray,
    telling: Sequence[Sequence[str]],
    places: np.ndarray,
    posts: Sequence[Posted],
    screen: Screen,
) -> list[Topic]:
    count = min(PERIODS, len(posts))
    periods = ((places - places[0]) / (places[-1] - places[0] + 1e-3) * count).astype(int)
    timeline = []
    for k, roots in enumerate(telling):
        own = [wordings[i] for i in np.flatnonzero(topics == k).tolist()]
        # A root is shown as the posts most often spell it.
        words = (word for w in own[:200] for word in screen.words(posts[w.best].text)[0])
        spelled = Counter(word.text for word in words if screen.root(word.key) in roots)
        usual = {screen.root(text.lower()): text for text, _ in reversed(spelled.most_common())}
        counts = np.bincount(periods[[i for w in own for i in w.posts]], minlength=count)
        timeline.append(Topic([usual[root] for root in roots if root in usual], counts.tolist()))
    return timeline
