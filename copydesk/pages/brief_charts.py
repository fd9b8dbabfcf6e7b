"""A report's two charts, as SVG: a toll over time, and a topic's posts over time."""

from collections.abc import Sequence

from copydesk.briefing.brief import Brief, Figure, Topic
from copydesk.pages.brief_text import STANDINGS, posts

WIDTH, HEIGHT = 320, 150  # so that its text is full size on the narrowest screen
LEFT, RIGHT, TOP, BOTTOM = 8, 312, 22, 128


def toll_chart(history: Sequence[Figure], standing: Figure) -> str:
    """A line through the figures that have stood. Others are rings, unless they would dwarf it."""
    line = [figure for figure in history if figure.status in ("earlier", "latest")]
    limit = 3 * max(figure.value for figure in line)
    shown = [figure for figure in history if figure.value <= limit]
    if len(shown) < 2:
        return ""
    line.sort(key=lambda figure: figure is standing)
    times = [figure.first.time for figure in shown if figure.first.time]
    is_timed = len(times) == len(shown) and min(times) < max(times)
    places = [time.timestamp() for time in times] if is_timed else list(range(len(shown)))
    start, span, most = min(places), max(places) - min(places), max(f.value for f in shown) or 1
    points = {
        figure.value: (
            round(LEFT + (RIGHT - LEFT) * (place - start) / span),
            round(BOTTOM - (BOTTOM - TOP) * figure.value / most),
        )
        for figure, place in zip(shown, places, strict=True)
    }
    steps = "".join("H{}V{}".format(*points[figure.value]) for figure in line)
    marks = "".join(_mark(f, *points[f.value], is_labelled=len(shown) < 6) for f in shown)
    first, last = "first", "last"
    if is_timed:
        first, last = f"{min(times):%d %b %H:%M}", f"{max(times):%d %b %H:%M}"
    x, y = points[line[0].value]
    return f"""<svg class="toll" viewBox="0 0 {WIDTH} {HEIGHT}" role="img"
aria-label="Figures for {standing.measure} over time; {standing.value:,} stands">
<path class="axis" d="M0 {BOTTOM}H{WIDTH}"/><path d="M{x} {y}{steps}H{WIDTH}"/>{marks}
<text y="{HEIGHT - 4}">{first}</text>
<text x="{WIDTH}" y="{HEIGHT - 4}" text-anchor="end">{last}</text></svg>
<p><small>The line joins the figures that have stood. A ring is one that never did.</small></p>"""


def _mark(figure: Figure, x: int, y: int, is_labelled: bool) -> str:
    title = f"{figure.value:,} {STANDINGS[figure.status]}"
    stands = figure.status == "latest"
    mark = f'<circle class="{figure.status}" cx="{x}" cy="{y}" r="{6 if stands else 3.5}">'
    mark += f"<title>{title}</title></circle>"
    if not (stands or is_labelled):
        return mark
    anchor, label = "end" if x > WIDTH / 2 else "start", title if stands else f"{figure.value:,}"
    place = f'x="{x}" y="{y - 10}" text-anchor="{anchor}"'
    return f'{mark}<text class="{figure.status}" {place}>{label}</text>'


def topic_chart(topic: Topic, brief: Brief) -> str:
    """Bars of a topic's posts over time. Every topic has the same scale."""
    most, count = max(max(other.posts) for other in brief.topics), len(topic.posts)
    starts = [f"Part {i + 1} of {count}" for i in range(count + 1)]
    ends = ["first post", "", "last post"]
    if brief.since and brief.as_of:
        step = (brief.as_of - brief.since) / count
        starts = [f"{brief.since + i * step:%d %b %H:%M}" for i in range(count + 1)]
        ends = [starts[0], f"{brief.since + count * step / 2:%d %b %H:%M}", starts[-1]]
    bars = "".join(
        f'<rect x="{i}" y="{most - n}" width=".85" height="{n}">'
        f"<title>{starts[i]}: {posts(n)}</title></rect>"
        for i, n in enumerate(topic.posts)
        if n
    )
    frame = f'viewBox="0 0 {count} {most}" preserveAspectRatio="none"'
    axis = "".join(f"<small>{end}</small>" for end in ends)
    return (
        f'<svg class="bars" {frame} role="img" aria-label="Posts over time">{bars}</svg>'
        f'<div class="ends">{axis}</div>'
    )
