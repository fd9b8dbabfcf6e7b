"""A report as plain text, and the phrases that it shares with the page."""

import shlex
from collections.abc import Iterator

from copydesk.briefing.brief import Brief, Cited, Figure, OtherIncident
from copydesk.text.exports import Posted
from copydesk.text.visible import visible

COLUMNS = ("Measure", "Figure", "Time (UTC)", "Given by", "Support")
STANDINGS = {
    "latest": "stands",
    "earlier": "earlier",
    "feared": "feared",
    "denied": "denied",
    "unsupported": "unconfirmed",
}


def brief_text(brief: Brief) -> str:
    """The lead, the table, the paragraph and other incidents; then the sources."""
    is_empty = not (brief.sentences or brief.figures)
    blocks = [
        [paragraph(brief, "lead", "toll")],
        _table(brief),
        conflicts(brief),
        [paragraph(brief, "body")],
        [f"Another incident: {o.text} ({how_to_get(o)})" for o in brief.other_incidents],
        [brief.notice if is_empty else f"{as_of_line(brief)} {brief.notice}"],
        *(list(_sources(n, sentence)) for n, sentence in enumerate(brief.sentences, 1)),
        *(list(_history(brief, figure)) for figure in brief.figures),
    ]
    shown = ("\n".join(visible(line).rstrip() for line in block) for block in blocks)
    return "\n\n".join(filter(None, shown))


def paragraph(brief: Brief, *parts: str) -> str:
    """The report's sentences that belong to these parts, such as "lead", as one text."""
    return " ".join(sentence.dated for sentence in brief.sentences if sentence.part in parts)


def cells(figure: Figure) -> list[str]:
    """A figure's row in the table: one text for each of COLUMNS."""
    time = f"{figure.time:%d %b %H:%M}" if figure.time else "no stamp"
    given_by = figure.given_by or "no named source"
    return [figure.measure.capitalize(), figure.written, time, given_by, posts(figure.wordings)]


def conflicts(brief: Brief) -> list[str]:
    """One line for each measure for which later posts give another, unconfirmed figure."""
    lines = []
    for figure in brief.figures:
        rivals = [f for f in brief.history if f.measure == figure.measure and f.is_rival]
        listed = ", ".join(f"{f.written} ({f.given_by or posts(f.wordings)})" for f in rivals)
        if rivals:
            lines.append(f"{figure.measure.capitalize()}, later but unconfirmed: {listed}.")
    return lines


def how_to_get(other: OtherIncident) -> str:
    """Another incident's size, and the option that reports on it: "12 posts; --about ferry"."""
    return f"{posts(other.posts)}; --about {shlex.quote(other.about)}"


def as_of_line(brief: Brief) -> str:
    """The sentence that says up to when the report holds."""
    if brief.as_of:
        return f"As of {brief.as_of:%Y-%m-%d %H:%M} UTC."
    return f"As of the last of {posts(brief.stages['posts read'])}, with no time stamps."


def place_of(post: Posted) -> str:
    """Where a post is from: "day1.csv, row 7, 2031-03-14 18:41, harbourdesk"."""
    time = f"{post.time:%Y-%m-%d %H:%M}" if post.time else ""
    return ", ".join(filter(None, [post.file, f"row {post.row}", time, post.author]))


def posts(count: int) -> str:
    """A count with its noun: "1 post", "1,200 posts"."""
    return "1 post" if count == 1 else f"{count:,} posts"


def _table(brief: Brief) -> list[str]:
    rows = [list(COLUMNS), *map(cells, brief.figures)] if brief.figures else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)) for row in rows]


def _sources(number: int, sentence: Cited) -> Iterator[str]:
    yield f"Sentence {number}: {sentence.support}"
    yield from map(_quoted, sentence.sources)


def _history(brief: Brief, figure: Figure) -> Iterator[str]:
    yield f"{figure.measure.capitalize()}: {figure.written}"
    yield from map(_quoted, figure.sources)
    for status, name in STANDINGS.items():
        own = [f for f in brief.history if (f.measure, f.status) == (figure.measure, status)]
        if own and status != "latest":
            yield f"  {name} figures: {', '.join(f'{f.value:,} (row {f.first.row})' for f in own)}"


def _quoted(post: Posted) -> str:
    return f"  {place_of(post)}: {post.text} {post.link}"
