"""Charts, with matplotlib: the benchmark's rows, and what training runs have logged."""

import importlib.util
import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copydesk.errors import InputError
from copydesk.text.files import write_atomically
from copydesk.text.visible import visible
from copydesk.train.metrics import Rows, latest

if TYPE_CHECKING:
    from copydesk.study.arena import Row

FORMATS = (".png", ".svg", ".pdf")
CURVES = {"Loss": "loss", "Held-out loss": "held_out_loss", "Copy rate": "held_out_copy_rate"}


def check_drawable(out: Path) -> None:
    """Refuse a chart that could not be written, before the work and not after it."""
    if out.suffix.lower() not in FORMATS:
        raise InputError(f"{out}: a chart's name must end in {', '.join(FORMATS)}")
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError("charts need matplotlib: pip install '.[plot]'")


def _figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def _save(figure: Any, out: Path) -> None:
    figure.savefig(drawn := io.BytesIO(), format=out.suffix[1:], dpi=120)
    write_atomically(out, drawn.getvalue())


def draw_speedups(rows: Sequence["Row"], out: Path) -> None:
    """Write a bar chart of the benchmark's speed-ups."""
    axes = _figure(10, 1.2 + 0.3 * len(rows)).subplots()
    spread = [[r.speedup - r.least for r in rows], [r.most - r.speedup for r in rows]]
    axes.barh(range(len(rows)), [r.speedup for r in rows], xerr=spread if rows else None)
    axes.set_yticks(range(len(rows)), [f"{r.name}: {r.size}" for r in rows])
    axes.invert_yaxis()
    axes.axvline(1, color="black")
    axes.axvline(2, color="grey", linestyle=":")
    axes.set_xlabel("Times the speed of the fastest peer, with the range of the rounds")
    _save(axes.figure, out)


def sample_lines(logs: Mapping[str, Rows]) -> list[str]:
    """The latest samples: each source, then what each run made of it."""
    outputs: dict[str, list[str]] = {}
    for name, rows in logs.items():
        for source, output in latest(rows).get("samples", []):
            outputs.setdefault(source, []).append(f"  {name}: {output}")
    return [visible(line) for source, own in outputs.items() for line in ("", source, *own)]


def draw_runs(logs: Mapping[str, Rows], out: Path) -> None:
    """Write each run's curves, above the latest samples."""
    lines = [part for line in sample_lines(logs) for part in textwrap.wrap(line, 130) or [""]][:60]
    text_height = 0.1 + 0.17 * len(lines)
    figure = _figure(12, 3.6 + text_height)
    above, below = figure.subfigures(2, height_ratios=[3.6, text_height])
    for axes, (title, key) in zip(above.subplots(1, len(CURVES)), CURVES.items(), strict=True):
        curves = [[(row["step"], row[key]) for row in rows if key in row] for rows in logs.values()]
        for points in curves:
            marker = "." if len(points) < 30 else ""
            axes.plot([x for x, _ in points], [y for _, y in points], marker=marker)
        axes.set(title=title, xlabel="Step")
        if "loss" not in key:
            axes.set_ylim(-0.02, 1.02)
        elif min((y for points in curves for _, y in points), default=0) > 0:
            axes.set_yscale("log")
    for label in axes.legend(axes.lines, [visible(f" {name}") for name in logs]).get_texts():
        label.set_parse_math(False)
    below.text(0.01, 1, "\n".join(lines), va="top", family="monospace", size=9, parse_math=False)
    with warnings.catch_warnings(action="ignore"):  # That the font lacks a sample's script.
        _save(figure, out)
