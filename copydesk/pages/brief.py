"""A report as one page, with no script and nothing to fetch. Every text on it is escaped."""

import re
from html import escape

from copydesk.news.briefing.brief import Brief, Cited, Topic, as_of_line, place_of
from copydesk.pages.frame import as_html, page
from copydesk.text.exports import Posted

_STYLE = """
summary small { white-space: nowrap }
blockquote { margin: .7rem 0 .7rem 1rem; padding-left: .7rem; border-left: 3px solid var(--rule) }
blockquote small { display: block }
.chart { width: 55%; padding-right: 0 } .chart div { display: flex; justify-content: space-between }
svg { display: block; width: 100%; height: 2rem; fill: var(--bar);
  border-bottom: 1px solid var(--rule) }
svg.stage { height: .7rem; border: 0 }
"""


def brief_page(brief: Brief) -> str:
    report = f'<p class="report">{as_html(brief.text)}</p>' * bool(brief.sentences)
    sources = "".join(map(_sources, brief.sentences))
    body = f"""<p class="soft">{as_of_line(brief)} {as_html(brief.notice)}</p>
{report}
{"<h2>Sources</h2>" * bool(sources)}{sources}
<h2>Posts that each stage kept</h2>{_stages(brief)}
{_topics(brief)}"""
    return page("Brief", _STYLE, body)


def _where(post: Posted) -> str:
    place = as_html(place_of(post))
    if not re.fullmatch(r"https?://[^\s<>\"']+", post.link):
        return place
    return f'{place}, <a href="{escape(post.link)}" rel="noreferrer">open the post</a>'


def _sources(sentence: Cited) -> str:
    quotes = "".join(
        f'<blockquote dir="auto">{as_html(post.text)}<small>{_where(post)}</small></blockquote>'
        for post in sentence.sources
    )
    rows = "".join(
        f'<tr><td class="count">{f.value:,} {f.measure}</td><td>{f.status}</td>'
        f'<td class="count">{f.wordings:,}</td><td>{_where(f.first)}</td></tr>'
        for f in sentence.history
    )
    head = (
        "<tr><th>Figure</th><th>Standing</th><th class='count'>Wordings</th><th>First in</th></tr>"
    )
    table = f"<table><thead>{head}</thead>{rows}</table>" * bool(rows)
    return (
        f"<details><summary>{as_html(sentence.text)} <small>{sentence.support}</small></summary>"
        f"{quotes}{table}</details>"
    )


def _row(label: str, count: int, chart: str) -> str:
    return (
        f'<tr><th>{label}</th><td class="count">{count:,}</td><td class="chart">{chart}</td></tr>'
    )


def _stages(brief: Brief) -> str:
    most = max(*brief.stages.values(), 1)
    bar = '<svg class="stage" aria-hidden="true"><rect width="{:.1f}%" height="100%"/></svg>'
    rows = (
        _row(name.capitalize().replace("english", "English"), n, bar.format(100 * n / most))
        for name, n in brief.stages.items()
    )
    return f"<table>{''.join(rows)}</table>"


def _topics(brief: Brief) -> str:
    if not brief.topics:
        return ""
    most = max(max(topic.posts) for topic in brief.topics)
    rows = (_row(as_html(", ".join(t.words)), sum(t.posts), _bars(t, most)) for t in brief.topics)
    ends = ["first post", "last post"]
    if brief.since and brief.as_of:
        ends = [f"{time:%d %b %H:%M}" for time in (brief.since, brief.as_of)]
    axis = "".join(f"<small>{end}</small>" for end in ends)
    return (
        f"<h2>Posts by topic over time</h2><table>{''.join(rows)}"
        f'<tr><td></td><td></td><td class="chart"><div>{axis}</div></td></tr></table>'
        f'<p class="soft"><small>One scale for all topics: the tallest bar is {most:,}.</small></p>'
    )


def _bars(topic: Topic, most: int) -> str:
    bars = "".join(
        f'<rect x="{i}" y="{most - n}" width=".85" height="{n}"><title>{n:,}</title></rect>'
        for i, n in enumerate(topic.posts)
        if n
    )
    frame = f'viewBox="0 0 {len(topic.posts)} {most}" preserveAspectRatio="none"'
    return f'<svg {frame} role="img" aria-label="Posts over time">{bars}</svg>'
