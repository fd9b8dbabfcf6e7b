"""A report as one page, with no script and nothing to fetch. Every text on it is escaped."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from copydesk.briefing.brief import Brief, Cited, Figure, OtherIncident
from copydesk.pages import brief_text as phrases
from copydesk.pages.brief_charts import toll_chart, topic_chart
from copydesk.pages.frame import as_html, page
from copydesk.text.exports import Posted

LISTED = 30  # posts behind a count, at most

_STYLE = """
h3 { font-size: 1rem; margin: 1.4rem 0 .3rem }
blockquote { margin: .6rem 0; padding-left: .7rem; border-left: 3px solid var(--rule);
  font-size: .9rem; break-inside: avoid }
blockquote small { display: block }
details { border: 0; padding: .2rem 0 } summary { color: var(--bar); font-size: .9rem }
.entry, tbody { border-top: 1px solid var(--rule) } .entry { padding: .5rem 0 }
.entry > p { margin: 0 } td { overflow-wrap: anywhere } thead th { white-space: normal }
tbody th, td b { font-weight: 600 } th, td b { overflow-wrap: normal }
svg { display: block; width: 100%; fill: var(--bar); break-inside: avoid }
.bars { height: 2.2rem; border-bottom: 1px solid var(--soft) }
.ends { display: flex; justify-content: space-between; font-size: .85rem }
.toll { max-width: 28rem } .toll path { fill: none; stroke: var(--bar); stroke-width: 2 }
.toll .axis { stroke: var(--rule) } .toll text { fill: var(--soft); font-size: 12px }
.toll text.latest { fill: var(--ink); font-weight: 600 }
circle:not(.latest, .earlier) { fill: var(--paper); stroke: var(--soft); stroke-width: 1.5 }
.printed { display: none }
@media print { .printed { display: block } details > :not(summary) { display: none }
  summary { list-style: none; color: var(--soft) } h2, h3 { break-after: avoid } }
"""


def brief_page(brief: Brief, inputs: Sequence[str] = (), filters: Sequence[str] = ()) -> str:
    """The report's HTML. `inputs` are the files' names, `filters` the options that narrowed it."""
    title = as_html(f"Situation report: {', '.join(inputs)}" if inputs else "Situation report")
    head = _paragraph(f"Filters: {'; '.join(filters) or 'none'}.", "soft")
    if brief.sentences or brief.figures:
        head += _paragraph(f"{phrases.as_of_line(brief)} {brief.notice}", "soft")
    else:
        head += _paragraph(brief.notice, "report")
    parts = [
        head,
        _paragraph(phrases.paragraph(brief, "lead", "toll"), "report"),
        _table(brief.figures),
        *map(_paragraph, phrases.conflicts(brief)),
        _paragraph(phrases.paragraph(brief, "body"), "report"),
        _section("Other incidents in these posts", map(_other_incident, brief.other_incidents)),
        _section("Sources of each sentence", map(_sentence, brief.sentences)),
        _section("How the figures changed", (_history(brief, f) for f in brief.figures)),
        _section("What was posted, and when", _topics(brief)),
        _section("Which posts were left out", _stages(brief)),
    ]
    return page(title, _STYLE, "\n".join(filter(None, parts)))


def _paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{as_html(text)}</p>' if text else ""


def _section(heading: str, parts: Iterable[str]) -> str:
    body = "".join(parts)
    return f"<h2>{heading}</h2>{body}" if body else ""


def _entry(text: str, *rest: str) -> str:
    return f'<div class="entry">{_paragraph(text)}{"".join(rest)}</div>'


def _quote(post: Posted) -> str:
    where = as_html(phrases.place_of(post))
    if re.fullmatch(r"https?://[^\s<>\"']+", post.link):
        where += f', <a href="{escape(post.link)}" rel="noreferrer">{as_html(post.link)}</a>'
    return f'<blockquote dir="auto">{as_html(post.text)}<small>{where}</small></blockquote>'


def _expandable(label: str, cited: Sequence[Posted], more: Sequence[Posted] = ()) -> str:
    """A label that opens its posts. A closed one does not print, so the cited ones stand twice."""
    if not (cited or more):
        return ""
    quotes, others = "".join(map(_quote, cited)), "".join(map(_quote, more[:LISTED]))
    rest = _paragraph(f"And {len(more) - LISTED:,} more.", "soft") if len(more) > LISTED else ""
    return (
        f"<details><summary>{as_html(label)}</summary>{quotes}{others}{rest}</details>"
        f'<div class="printed">{quotes}</div>'
    )


def _support(figure: Figure) -> str:
    count = len(figure.sources) + len(figure.agreeing)
    independent = f", {figure.wordings:,} independent" if figure.wordings < count else ""
    return _expandable(f"From {phrases.posts(count)}{independent}", figure.sources, figure.agreeing)


def _table(figures: Sequence[Figure]) -> str:
    """The support has a line to itself, so that its posts open at full width."""
    rows = []
    for figure in figures:
        measure, value, time, given_by, _ = map(as_html, phrases.cells(figure))
        rows.append(
            f"<tbody><tr><th>{measure}</th><td><b>{value}</b></td><td>{time}</td>"
            f'<td>{given_by}</td></tr><tr><td colspan="4">{_support(figure)}</td></tr></tbody>'
        )
    head = "".join(f"<th>{name}</th>" for name in phrases.COLUMNS[:-1])
    return f"<table><thead><tr>{head}</tr></thead>{''.join(rows)}</table>" if rows else ""


def _other_incident(other: OtherIncident) -> str:
    return _entry(other.text, _expandable(phrases.how_to_get(other), other.sources, other.rest))


def _sentence(sentence: Cited) -> str:
    agreeing, copies = sentence.agreeing, sentence.copies
    return _entry(
        sentence.text,
        _expandable(f"From {phrases.posts(len(sentence.sources))}", sentence.sources),
        _expandable(f"Also told in {phrases.posts(len(agreeing))}", [], agreeing),
        _expandable(f"Retweeted or copied in {phrases.posts(len(copies))}", [], copies),
    )


def _history(brief: Brief, standing: Figure) -> str:
    history = [figure for figure in brief.history if figure.measure == standing.measure]
    if len(history) < 2:
        return ""
    rows = []
    for figure in history:
        time = f"first at {figure.first.time:%d %b %H:%M} UTC" if figure.first.time else ""
        given_by = f"given by {figure.given_by}" if figure.given_by else ""
        notes = ", ".join(filter(None, [phrases.STANDINGS[figure.status], time, given_by]))
        rows.append(_entry(f"{figure.value:,} {figure.measure}: {notes}", _support(figure)))
    return f"<h3>{standing.measure.capitalize()}</h3>{toll_chart(history, standing)}{''.join(rows)}"


def _topics(brief: Brief) -> Iterable[str]:
    if brief.topics:
        most = phrases.posts(max(max(topic.posts) for topic in brief.topics))
        axis = "a period, in UTC" if brief.as_of else "an equal part of the file"
        yield _paragraph(f"A bar counts a topic's posts in {axis}. The tallest is {most}.", "soft")
    for topic in brief.topics:
        name = f"{topic.text or 'Other posts on the incident.'} ({phrases.posts(sum(topic.posts))})"
        yield _entry(name, topic_chart(topic, brief))


def _stages(brief: Brief) -> Iterable[str]:
    left = brief.stages["posts read"]
    for stage in brief.left_out:
        text = f"{stage.reason}: {stage.posts:,} of {phrases.posts(left)}."
        left -= stage.posts
        yield _entry(text, _expandable("Examples", [], stage.examples))
