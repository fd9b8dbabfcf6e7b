"""Posts in a table's rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

from copydesk.text.errors import InputError
from copydesk.text.exports.headers import LINKS, Header, plain_name, time_names
from copydesk.text.exports.posted import Posted
from copydesk.text.exports.times import day_comes_first, parse_time

_QUOTED = re.compile(r'"(?:[^"]|"")*"')

Row = tuple[int, list[str]]


def table_posts(lines: Iterable[str], header: Header, name: str) -> Iterator[Posted]:
    body, width = list(lines)[header.line :], len(header.names)
    rows = []
    for number, cells in _rows(body, header, name):
        if (
            not any(cell.strip() for cell in cells)
            or list(map(plain_name, cells[:width])) == header.names
        ):
            continue  # Files that were joined repeat their header.
        if any(cell.strip() for cell in cells[width:]) or len(cells) <= header.text:
            raise InputError(f"{name}, line {number}: {len(cells)} cells under {width} headings")
        rows.append((number, cells + [""] * (width - len(cells))))

    def column(names: Sequence[str]) -> list[str]:
        i = next((header.names.index(one) for one in names if one in header.names), None)
        return ["" if i is None else cells[i].strip() for _, cells in rows]

    stamps = column(time_names(header.names))
    if {"date", "time"} <= set(header.names) and not any(":" in stamp for stamp in stamps):
        stamps = [f"{date} {time}" for date, time in zip(stamps, column(["time"]), strict=True)]
    day_first = day_comes_first(stamps)
    for (number, cells), stamp, link in zip(rows, stamps, column(LINKS), strict=True):
        time = parse_time(stamp, f"{name}, line {number}", day_first)
        yield Posted(cells[header.text], number, time, link)


def _rows(body: Sequence[str], header: Header, name: str) -> Iterator[Row]:
    if header.delimiter == "\t" or len(header.names) == 1:
        # Programs write these with no quoting, and spreadsheets with it.
        rows = [line.split("\t") if len(header.names) > 1 else [line] for line in body]
        is_whole = all(len(cells) >= len(header.names) or not any(cells) for cells in rows)
        quoted = [_QUOTED.fullmatch(cell) for cells in rows for cell in cells if '"' in cell]
        if not (quoted and all(quoted)) and (is_whole and not _is_quoted(body, header)):
            yield from enumerate(rows, header.line + 1)
            return
    yield from _quoted_rows(body, header, name)


def _is_quoted(body: Sequence[str], header: Header) -> bool:
    """Whether a spreadsheet wrote it, with line breaks in quoted cells."""
    try:
        rows = [cells for _, cells in _quoted_rows(body, header, "")]
    except InputError:
        return False
    cells = [cell for row in rows for cell in row]
    swallows_rows = any("\t" in cell.partition("\n")[2] for cell in cells)
    is_even = all(len(row) == len(header.names) or not any(row) for row in rows)
    return is_even and not swallows_rows and any("\n" in cell for cell in cells)


def _quoted_rows(body: Sequence[str], header: Header, name: str) -> Iterator[Row]:
    lines, number = (line + "\n" for line in body), header.line + 1
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield number, cells
            number = header.line + 1 + reader.line_num
    except csv.Error as error:
        cause = f"a quote is left open or is not doubled ({error})"
        raise InputError(f"{name}, line {number}: {cause}") from error
