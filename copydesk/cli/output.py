"""What commands print: progress, users' text and tables."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from copydesk.text.visible import visible

T = TypeVar("T")

_SPELLED_OUT = {c: f"\\x{c:02x}" for c in (*range(9), *range(10, 32), *range(127, 160))}


def say(message: str) -> None:
    """Progress goes to standard error, above any progress bar."""
    from tqdm import tqdm

    tqdm.write(message, sys.stderr)


def note(message: str) -> None:
    """How a file was read. It may quote the file, so control characters are spelled out."""
    say(visible(message))


def progress(lines: Iterable[T], name: str) -> Iterable[T]:
    """The lines, counted on standard error if that is a terminal and they take a while."""
    from tqdm import tqdm

    return tqdm(lines, name, unit=" lines", disable=None, leave=False, delay=1)


def print_text(line: str) -> None:
    """Print a user's text. A terminal gets its control characters spelled out, not obeyed."""
    print(line.translate(_SPELLED_OUT) if sys.stdout.isatty() else line)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column flush left, the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        print_text("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))
