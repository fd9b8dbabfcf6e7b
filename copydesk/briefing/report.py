"""The whole way from posts to a report: order, fold, filter, read, count, select, cite."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from numbers import Integral

from copydesk.briefing import citing, sampling, selection
from copydesk.briefing.brief import Brief, LeftOut, OtherIncident
from copydesk.briefing.desk import Desk, Progress, Readings
from copydesk.briefing.facts import Facts
from copydesk.briefing.incidents import Group, grouped
from copydesk.briefing.tolls import Level, follow
from copydesk.briefing.topics import Terms, cluster
from copydesk.briefing.wordings import NOT, Wording, fold, roots_of, voices
from copydesk.english.posts.classifier import Classifier
from copydesk.errors import InputError
from copydesk.text.exports import Posted
from copydesk.text.exports.times import oldest_first

INFORMS = 0.5
# A claim with no source needs one more independent post each time the wordings grow this many fold.
CROWD = 50
EXAMPLES = 3


class Stages:
    """How many posts each stage kept, and which it left out."""

    def __init__(self, posts: Sequence[Posted]):
        self.posts, self.counts = posts, {"posts read": len(posts)}
        self.left_out: list[LeftOut] = []

    def keep(self, name: str, posts: Sequence[Posted], reason: str) -> None:
        """End a stage, which left out the other posts for this reason."""
        kept = set(map(id, posts))
        if gone := [post for post in self.posts if id(post) not in kept]:
            examples = gone[:: -(-len(gone) // EXAMPLES)]
            self.left_out.append(LeftOut(reason, len(self.posts) - len(posts), examples))
        self.posts, self.counts[name] = posts, len(posts)

    def keep_wordings(self, name: str, wordings: Sequence[Wording], reason: str) -> None:
        """`keep`, for the wordings' own posts."""
        self.keep(name, [wording.post for wording in wordings], reason)


def report(
    desk: Desk,
    classifier: Classifier,
    posts: Iterable[Posted],
    ceiling: int = 4,
    about: str | None = None,
    until: datetime | None = None,
    progress: Progress = lambda items, _: items,
) -> Brief:
    """The report on some posts, in at most `ceiling` sentences."""
    if isinstance(ceiling, bool) or not isinstance(ceiling, Integral) or ceiling < 1:
        raise InputError(f"sentences must be a whole number, 1 or more, not {ceiling!r}")
    filled = [post for post in posts if post.text.strip()]
    order, times = oldest_first(filled)
    stages = Stages(ordered := [filled[i] for i in order])
    if until is not None and ordered:
        if not times:
            raise InputError("--until needs time stamps, and these posts have none")
        if until < times[0]:
            notice = f"No post is that early: the first is from {times[0]:%Y-%m-%d %H:%M} UTC."
            return Brief([], stages.counts | {"posted in time": 0}, notice=notice)
        times = [time for time in times if time <= until]
        stages.keep("posted in time", ordered := ordered[: len(times)], "Posted too late")

    wordings = [w for w in fold(progress(ordered, "sorting"), classifier) if w.is_english]
    english = [ordered[i] for w in wordings for i in (w.place, *w.copies)]
    stages.keep("in English", english, "Not in English")
    stages.keep_wordings("after folding copies", wordings, "A retweet or a copy")
    if about is not None:
        wordings = _about(wordings, about)
        stages.keep_wordings("about the subject", wordings, "Not on the subject")
    readings = Readings(desk, progress)
    needed = 1 + int(math.log(len(wordings) or 1, CROWD))
    wordings = _informative(wordings, readings)
    stages.keep_wordings("informative", wordings, "Chatter, or other news")

    notice = f"No disaster was recognised in these {len(ordered):,} posts, so there is no report."
    if about is not None and not stages.counts["about the subject"]:
        notice = "No post in English has all the words of the subject, so there is no report."
    brief = Brief([], {}, notice=notice)
    if wordings:
        places = [time.timestamp() for time in times] or list(range(len(ordered)))
        brief = _brief(wordings, readings, needed, stages, ordered, places, ceiling)
    since, as_of = (times[0], times[-1]) if times else (None, None)
    return replace(brief, stages=stages.counts, left_out=stages.left_out, since=since, as_of=as_of)


def _about(wordings: Sequence[Wording], about: str) -> list[Wording]:
    """Those with every word of the subject. A word may end a longer one: "quake", "earthquake"."""
    if not (wanted := roots_of(about)):
        raise InputError(f"--about {about!r} has no word to look for")

    def is_form(a: str, b: str) -> bool:
        return a == b or (min(len(a), len(b)) > 3 and (a.endswith(b) or b.endswith(a)))

    return [w for w in wordings if all(any(is_form(a, b) for b in w.roots) for a in wanted)]


def _informative(wordings: Sequence[Wording], readings: Readings) -> list[Wording]:
    """Of few, the editor reads all. Of many, the classifier keeps a third at least.

    It has not met every kind of emergency, and a figure is too precious to leave to it.
    """
    if len(wordings) <= sampling.BUDGET:
        readings.read(wordings, sampling.BUDGET)
        return [reading.wording for reading in readings.of(wordings)]
    bar = min(INFORMS, sorted(w.chance for w in wordings)[2 * len(wordings) // 3])
    return [w for w in wordings if w.chance >= (bar / 5 if w.numbers else bar)]


def _brief(
    wordings: Sequence[Wording],
    readings: Readings,
    needed: int,
    stages: Stages,
    posts: Sequence[Posted],
    places: Sequence[float],
    ceiling: int,
) -> Brief:
    main, *others = grouped(wordings)

    def here() -> list[Wording]:
        """Any reading may show that a group is another incident. In a crowd, its size does."""
        apart = (g for g in others if len(g.wordings) >= needed > 1 or g.news(readings))
        elsewhere = {wording for group in apart for wording in group.wordings}
        return [wording for wording in wordings if wording not in elsewhere]

    topics = cluster(terms := Terms(here()))
    readings.read(sampling.leads(terms), sampling.LEADS)
    for _ in range(2):  # The first round shows which topics hold news, and which words a figure.
        readings.read(sampling.elsewhere((g.wordings for g in others), readings), sampling.OTHERS)
        readings.read(sampling.telling(topics, terms, readings), sampling.TYPICAL)
        readings.read(sampling.with_figures(here(), readings, needed), sampling.FIGURES)
    marks = {root for root in main.roots if terms.count(root) > 1 or root == main.roots[0]}
    facts = Facts(readings.desk, readings.of(here()), terms, needed, marks)
    likely = [f for f in facts.backed if not f.counts and f.item.kind != "event"]
    likely.sort(key=facts.voices.__getitem__, reverse=True)
    readings.read(sampling.sequels(likely, terms), sampling.SEQUELS)
    stages.keep_wordings("on the main incident", own := here(), "About another incident")

    facts = Facts(readings.desk, readings.of(own), Terms(own), needed, marks)
    levels = _levels(own, readings, facts, needed)
    standing = {level.measure: level for level in levels if level.status == "latest"}
    fit = selection.printable(facts, standing, all(w in readings.done for w in own))
    told = selection.select(facts, fit, standing, ceiling)
    incidents = [found for g in others if (found := _other_incident(g, readings, needed, posts))]
    if not told and not standing:
        notice = "These posts state no fact about an emergency that has enough support to print."
        return Brief([], {}, notice=notice, other_incidents=incidents)
    history = list(map(citing.figure, levels))
    sentences = list(citing.cited(told, facts, history, posts, ceiling))
    figures = [figure for figure in history if figure.status == "latest"]
    cited = [part.sources for part in sentences] + [part.sources for part in figures]
    sources = {id(post): post for part in cited for post in part}
    stages.keep(
        "cited", list(sources.values()), "Repeated, overtaken or of less weight, so not cited"
    )
    judged = {fact for pair in facts.verdicts for fact in pair} - facts.fallen
    titles = [*told, *(fact for fact in fit if fact in judged)]
    timeline = citing.timeline(topics, titles, places)
    return Brief(
        sentences, {}, timeline, figures=figures, history=history, other_incidents=incidents
    )


def _levels(own: Sequence[Wording], readings: Readings, facts: Facts, needed: int) -> list[Level]:
    levels = []
    for measure, values in sampling.counting(own, readings).items():
        unread = {
            value: [w for w in wordings if w not in readings.done and NOT not in w.roots]
            for value, wordings in values.items()
        }
        levels += follow(readings.of(own), measure, needed, unread)
    # Of the measures, only this one is a state, which news with no figure can end.
    for level in (v for v in levels if (v.measure, v.status) == ("missing", "latest")):
        last = level.readings[-1]
        later = [f for f in facts.backed if f.wording.place > last.wording.place and not f.counts]
        if facts.victor(last, later):
            level.status = "earlier"
    return levels


def _other_incident(
    group: Group, readings: Readings, needed: int, posts: Sequence[Posted]
) -> OtherIncident | None:
    """It is named by its toll, if it has one."""
    news = [reading for reading in group.news(readings) if reading.item.printed]
    if not news or not (voices(group.wordings) >= needed or any(r.source for r in news)):
        return None
    levels = follow(readings.of(group.wordings), "dead", 1, {})
    tolls = [r for v in levels if v.status == "latest" for r in v.readings if r.item.printed]
    best = (tolls or news)[0]
    places = sorted(i for wording in group.wordings for i in (wording.place, *wording.copies))
    rest = [posts[i] for i in places if i != best.wording.place]
    return OtherIncident(best.item.text, len(places), group.name, [best.wording.post], rest)
