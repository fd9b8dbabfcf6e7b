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
    width = max([2, *(len(cells) for _, cells in rows)])
    if any(len(cells) < width and "\t" in "".join(cells) for _, cells in rows):
        # These quotes are the text's own: a quotation opens in one cell and closes in the next.
        rows = list(enumerate((line.split("\t") for line in lines), 1))
    rows = [(line, cells) for line, cells in rows if "".join(cells).strip()]

    # Titles may stand above a header, with one cell each.
    top = next((i for i, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
    has_header = len(rows) > top + 1 and _is_header(rows[top][1], rows[top + 1][1])
    if has_header:
        say(f"{name}: line {rows[top][0]} is a header, and is not scored")
        rows = rows[top + 1 :]
    columns = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    ids = [i for i, column in enumerate(columns) if _longest(column) == 1]
    if ids and any(_longest(column) > 1 for column in columns):
        say(f"{name}: column {', '.join(str(i + 1) for i in ids)} holds no text, and is not scored")
        rows = [(line, [c for i, c in enumerate(cells) if i not in ids]) for line, cells in rows]
    return _source_first(rows, name, say) if has_header else rows


def _source_first(rows: list[Row], name: str, say: Callable[[str], object]) -> list[Row]:
    """Columns with headings may stand in any order. A source is longer than its references."""
    sizes = [len("".join(column)) for column in zip(*(cells for _, cells in rows), strict=False)]
    if not sizes or sizes[0] >= 0.8 * max(sizes):
        return rows
    say(f"{name}: the longest column is taken for the source")
    i = sizes.index(max(sizes))
    return [(line, [cells[i], *cells[:i], *cells[i + 1 :]]) for line, cells in rows]


def _is_header(cells: Sequence[str], below: Sequence[str]) -> bool:
    is_short = _longest(cells) < PROSE_WORDS <= _longest(below)
    return is_short and not any(cell.endswith(".") for cell in cells)


def _longest(cells: Sequence[str]) -> int:
    """In words."""
    return max(len(cell.split()) for cell in cells)
