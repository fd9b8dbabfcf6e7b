"""A set to evaluate on: in each row a source and its references, and perhaps an id."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from copydesk.text.exports.columns import PROSE_WORDS
from copydesk.text.exports.tables import HEAD_LINES, Row, find_delimiter, table_rows


def text_rows(lines: Sequence[str], name: str, say: Callable[[str], object]) -> list[Row]:
    """The rows without a header, a column of ids or labels, or the quotes around a cell."""
    has_tabs = any("\t" in line for line in lines[:HEAD_LINES])
    delimiter = "\t" if has_tabs else find_delimiter(lines[:HEAD_LINES], None) or "\t"
    rows = list(table_rows(lines, delimiter, name))
    if any("\t" in cell for _, cells in rows for cell in cells):  # A quotation spans two cells.
        rows = list(enumerate((line.split("\t") for line in lines), 1))
    rows = [(line, cells) for line, cells in rows if "".join(cells).strip()]

    # Titles may stand above a header, with one cell each.
    top = next((i for i, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
    if rows[top + 1 :] and _is_header(rows[top][1], rows[top + 1][1]):
        say(f"{name}: line {rows[top][0]} is a header, and is not scored")
        rows = rows[top + 1 :]
    columns = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    ids = [i for i, column in enumerate(columns) if _longest(column) == 1]
    if ids and any(_longest(column) > 1 for column in columns):
        say(f"{name}: column {', '.join(str(i + 1) for i in ids)} holds no text, and is not scored")
        rows = [(line, [c for i, c in enumerate(cells) if i not in ids]) for line, cells in rows]
    return rows


def _is_header(cells: Sequence[str], below: Sequence[str]) -> bool:
    is_short = _longest(cells) < PROSE_WORDS <= _longest(below)
    return is_short and not any(cell.endswith(".") for cell in cells)


def _longest(cells: Sequence[str]) -> int:
    """In words."""
    return max(len(cell.split()) for cell in cells)
