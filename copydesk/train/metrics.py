"""A run's log, `metrics.jsonl`: one JSON object a line."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from copydesk.errors import InputError
from copydesk.text.files import write_atomically
from copydesk.text.tokens import key_of

METRICS = "metrics.jsonl"
SHOWN = 3  # of the samples, in each row

Rows = list[dict[str, Any]]


def append(folder: Path, row: dict[str, Any]) -> None:
    """Add a row to the log."""
    with (folder / METRICS).open("a") as file:
        file.write(json.dumps(row) + "\n")


def read(folder: Path) -> Rows:
    """The log's rows. A last line with no end is still being written, or was cut off."""
    if not (path := folder / METRICS).is_file():
        raise InputError(f"{folder}: not the folder of a run, since it has no {METRICS}")
    rows = []
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
        try:
            rows += [_checked(json.loads(line))] if line.strip() else []
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: not a row that `train` wrote; delete it"
            ) from error
    return rows


def _checked(row: Any) -> dict[str, Any]:
    numbers = [
        row["step"],
        *(row[k] for k in row if k == "seconds" or k.endswith(("loss", "rate"))),
    ]
    texts = [text for source, output in row.get("samples", []) for text in (source, output)]
    if not {*map(type, numbers)} <= {int, float} or not {*map(type, texts)} <= {str}:
        raise TypeError(row)
    return row


def latest(rows: Rows) -> dict[str, Any]:
    """The last value of each field."""
    return {"step": 0} | {key: value for row in rows for key, value in row.items()}


def forget_after(folder: Path, step: int) -> None:
    """Drop the rows after this step: a killed run logged steps that will be run again."""
    rows = read(folder) if step and (folder / METRICS).exists() else []
    kept = (json.dumps(row) + "\n" for row in rows if row["step"] <= step)
    write_atomically(folder / METRICS, "".join(kept).encode())


def of_samples(samples: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """A few sources with their outputs, and the share of all outputs that merely copy.

    A rewriter tends to collapse into repeating its source, and a compressor into cutting it off.
    No loss would show either.
    """
    if not samples:
        return {}
    copies = 0
    for source, output in samples:
        given, written = (key_of(text).rstrip(" .").split() for text in (source, output))
        copies += bool(written) and written == given[: len(written)]
    return {"held_out_copy_rate": copies / len(samples), "samples": samples[:SHOWN]}
