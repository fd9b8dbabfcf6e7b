"""Traces of one text as one page. Its only script moves between the budgets."""

from collections.abc import Iterator, Mapping, Sequence

from copydesk.pages.frame import as_html, page
from copydesk.study import views
from copydesk.study.recorder import Pass
from copydesk.study.tracing import Trace

_STYLE = """
body { max-width: 62rem } h3 { font-size: .95rem; margin: 1.2rem 0 .3rem }
.slider { position: sticky; top: 0; z-index: 1; display: flex; gap: 1rem; padding: .6rem 0;
  background: var(--paper); border-bottom: 1px solid var(--rule); white-space: nowrap }
.slider input { flex: 1; min-width: 0 } .slider output { width: 2ch; font-weight: bold }
.report { min-height: 3.1em } .wide { overflow-x: auto }
.token { display: inline-block; margin: 0 .2rem .25rem 0; padding: 0 .35rem; border-radius: 3px;
  border: 1px solid var(--rule) }
.new, tr.chosen { background: color-mix(in srgb, var(--bar) 22%, transparent) }
svg { font-size: 12px; fill: var(--ink) } .cells { fill: var(--bar) }
.frame { fill: none; stroke: var(--rule) } polyline { fill: none; stroke-width: 2 }
.pair { display: flex; flex-wrap: wrap; gap: 0 2rem } .pair svg { max-width: 100%; height: auto }
.steps { white-space: nowrap } th[scope=row] { color: var(--soft); vertical-align: top }
"""
_SCRIPT = """
const slider = document.querySelector("input"), sections = document.querySelectorAll("section");
function show() {
  sections.forEach((section, i) => { section.hidden = i != slider.value; });
  document.querySelectorAll("#budgets tbody tr").forEach((row, i) => {
    row.classList.toggle("chosen", i == slider.value);
  });
  document.querySelector("output").value = sections[slider.value].dataset.words;
}
slider.addEventListener("input", show);
show();
"""
_CELL = 17  # a cell's side in pixels
_LABEL = 14  # a label's most characters
_COLOURS = ("#2a7fc1", "#d9711c", "#3d9a50")

Noise = Sequence[tuple[str, Sequence[tuple[str, bool]]]]


def trace_page(
    text: str, traces: Mapping[int, Trace], chosen: int, style: str, noise: Noise
) -> str:
    """The HTML of `traces`, which are by budget, in order. With only one there is no slider."""
    body = [f'<p dir="auto">{as_html(text)}</p>']
    if has_slider := len(traces) > 1:
        at = f'max="{len(traces) - 1}" value="{list(traces).index(chosen)}"'
        body.append(
            f'<div class="slider"><label for="budget">Budget in words</label>'
            f'<input id="budget" type="range" {at}><output>{chosen}</output></div>'
        )
    for words, trace in traces.items():
        hidden = "" if words == chosen else " hidden"
        body.append(f'<section data-words="{words}"{hidden}>')
        body.append(f'<p class="report" dir="auto">{as_html(trace.output)}</p>')
        if not trace.passes:
            body.append('<p class="soft">The model was not needed.</p>')
        for number, pass_ in enumerate(trace.passes, 1):
            if len(trace.passes) > 1:
                body.append(f"<h2>Pass {number}</h2>")
            body += _pass(pass_, style)
        body.append("</section>")
    if has_slider:
        rows = (
            f'<tr><td class="count">{words}</td><td dir="auto">{as_html(trace.output)}</td></tr>'
            for words, trace in traces.items()
        )
        body.append(f'<h2>At each budget</h2><table id="budgets">{"".join(rows)}</table>')
    if noise:
        rows = (f'<tr><th scope="row">{step}</th><td>{_tokens(t)}</td></tr>' for step, t in noise)
        body.append(f"<h2>As noise would show it in training</h2><table>{''.join(rows)}</table>")
    return page("Trace", _STYLE, "\n".join(body), _SCRIPT if has_slider else "")


def _tokens(tokens: Sequence[tuple[str, bool]]) -> str:
    styled = ((text, "token new" if is_new else "token") for text, is_new in tokens)
    return "".join(f'<span class="{style}">{as_html(text)}</span>' for text, style in styled)


def _pass(pass_: Pass, style: str) -> Iterator[str]:
    yield f"<h3>Tokens read</h3>{_tokens(views.with_slots(pass_))}"
    for number, heat in enumerate(views.heat_maps(pass_, style)):
        summary = f"<summary>{as_html(heat.title)}</summary>"
        picture = f'<div class="wide">{_heat_map(heat)}</div>'
        yield f"<details{' open' if number < 2 else ''}>{summary}{picture}</details>"
    if gates := views.mean_gates(pass_):
        countdown = pass_.activations["decoder.countdown"].int().tolist()
        means = _chart("Mean of each gate", gates, countdown)
        units = _chart("The gates that follow it most", views.counting_units(pass_), countdown)
        yield f'<h3>Gates against the countdown</h3><div class="pair">{means}{units}</div>'
    if pass_.written:
        rows = (
            f"<tr><th><b>{as_html(written)}</b></th>"
            + "".join(f"<td>{as_html(t)} <small>{chance:.0%}</small></td>" for t, chance in step)
            + "</tr>"
            for written, step in zip(pass_.written, pass_.candidates, strict=True)
        )
        table = f'<table class="steps">{"".join(rows)}</table>'
        yield f'<h3>Each token written, and the top candidates</h3><div class="wide">{table}</div>'


def _heat_map(heat: views.HeatMap) -> str:
    left, top = (10 + 7 * min(max(map(len, side)), _LABEL) for side in (heat.rows, heat.columns))
    width, height = _CELL * len(heat.columns), _CELL * len(heat.rows)
    labels = [
        f'<text x="-5" y="{_CELL * i + 13}" text-anchor="end">{as_html(row[:_LABEL])}</text>'
        for i, row in enumerate(heat.rows)
    ] + [
        f'<text transform="translate({_CELL * j + 12} -5) rotate(-70)">{as_html(c[:_LABEL])}</text>'
        for j, c in enumerate(heat.columns)
    ]
    cells = "".join(
        f'<rect x="{j}" y="{i}" width="1" height="1" opacity="{share**0.5:.2f}">'
        f"<title>{share:.0%}</title></rect>"
        for i, row in enumerate(heat.shares)
        for j, share in enumerate(row)
        if share >= 0.01
    )
    return (
        f'<svg width="{left + width + 40}" height="{top + height + 2}" role="img" '
        f'aria-label="{as_html(heat.title)}"><g transform="translate({left} {top})">'
        f'<rect class="frame" width="{width}" height="{height}"/>{"".join(labels)}'
        f'<g class="cells" transform="scale({_CELL})">{cells}</g></g></svg>'
    )


def _chart(title: str, series: Mapping[str, Sequence[float]], countdown: Sequence[int]) -> str:
    """Values from 0 to 1, one for each step. A step is labelled with its countdown."""
    width, height, gap = 400, 140, 400 / max(len(countdown) - 1, 1)
    parts = [f'<text y="-10">{title}</text><rect class="frame" width="{width}" height="{height}"/>']
    parts += [
        f'<text x="-6" y="{height * (1 - y) + 4}" text-anchor="end">{y}</text>' for y in (0, 1)
    ]
    for t in range(0, len(countdown), 1 + len(countdown) // 20):
        place = f'x="{gap * t:.0f}" y="{height + 15}"'
        parts.append(f'<text {place} text-anchor="middle">{countdown[t]}</text>')
    parts.append(f'<text x="{width}" y="{height + 34}" text-anchor="end">words left</text>')
    for n, ((name, values), colour) in enumerate(zip(series.items(), _COLOURS, strict=True)):
        points = " ".join(f"{gap * t:.0f},{height * (1 - y):.0f}" for t, y in enumerate(values))
        parts.append(f'<polyline points="{points}" stroke="{colour}"/>')
        parts.append(f'<text y="{height + 34 + 15 * n}" fill="{colour}">{name}</text>')
    frame = 'width="440" height="240" viewBox="-22 -26 440 240"'
    return f'<svg {frame} role="img" aria-label="{title}">{"".join(parts)}</svg>'
