"""Charts, with matplotlib: the benchmark's rows, and what training runs have logged."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copydesk.text.errors import InputError

if TYPE_CHECKING:
    from copydesk.study.race import Row

FORMATS = (".png", ".svg", ".pdf")
_PANELS = {
    "Training loss": "loss",
    "Held-out loss": "held_out_loss",
    "Copy rate: outputs equal to their source": "copy_rate",
}


def check(out: Path) -> None:
    """Refuse before the work, not after it."""
    if out.suffix.lower() not in FORMATS:
        raise InputError(f"{out}: a chart's name must end in {', '.join(FORMATS)}")
    if not out.parent.is_dir():
        raise InputError(f"{out}: there is no folder {out.parent}")
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError("charts need matplotlib: pip install '.[plot]'")


def _figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def speedups(rows: Sequence["Row"], out: Path) -> None:
    axes = _figure(10, 1.2 + 0.3 * len(rows)).subplots()
    spread = [[r.speedup - r.least for r in rows], [r.most - r.speedup for r in rows]]
    axes.barh(range(len(rows)), [r.speedup for r in rows], xerr=spread if rows else None)
    axes.set_yticks(range(len(rows)), [f"{r.name}: {r.size}" for r in rows])
    axes.invert_yaxis()
    axes.axvline(1, color="black")
    axes.axvline(2, color="grey", linestyle=":")
    axes.set_xlabel("Times the speed of the fastest peer, with the range of the rounds")
    axes.figure.savefig(out, dpi=120)
