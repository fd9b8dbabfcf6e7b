"""Posts in a table: commas, semicolons, tabs or bars, under a header that need not come first."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from copydesk.text.errors import InputError
from copydesk.text.exports.posted import Posted
from copydesk.text.exports.times import day_comes_first, parse_time

HEAD_LINES = 30  # The header is among these.

# By `plain_name`. Of the text's, the first group wins; two of the second are ambiguous.
_WHOLE_TEXT = ("fulltext", "tweettext", "posttext", "rawcontent")
TEXTS = (*_WHOLE_TEXT, *"text tweet tweets content message body post posts tweetcontent".split())
TIMES = "createdat timestamp datetime created postedat tweetcreatedat published date time".split()
LINKS = "permalink tweeturl posturl url link".split()

_DELIMITERS = "\t,;|"
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_LABEL = re.compile(r"[^\W\d][\w.()#/-]{0,30}(?: [\w.()#/-]{1,20}){0,2}|")

Row = tuple[int, list[str]]


class Header(NamedTuple):
    line: int  # from 1
    delimiter: str
    names: list[str]
    text: int


def plain_name(name: str) -> str:
    """ " Tweet_Text" -> "tweettext" """
    return re.sub(r"[\W_]", "", name.lower())


def find_header(head: Sequence[str], name: str, column: str | None) -> Header | None:
    """None if these first lines are no table's."""
    wanted, filled = [plain_name(column)] if column else TEXTS, [x for x in head if x.strip()]
    for number, line in enumerate(head, 1):
        delimiter = max(_DELIMITERS, key=line.count) if set(line) & set(_DELIMITERS) else ","
        cells = _cells(line, delimiter)
        names = list(map(plain_name, cells))
        found = [i for i, one in enumerate(names) if one in wanted]
        if not found or not _is_header(cells, head[number:], delimiter, line == filled[0]):
            continue
        found = [i for i in found if names[i] in _WHOLE_TEXT] or found
        if len(found) > 1:
            choices = " or ".join(repr(cells[i].strip()) for i in found)
            raise InputError(f"{name}, line {number}: the text may be {choices}; give --column")
        return Header(number, delimiter, names, found[0])
    _refuse_other_tables(head, name, column)
    return None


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

    stamps = column(TIMES)
    if {"date", "time"} <= set(header.names) and not any(":" in stamp for stamp in stamps):
        stamps = [f"{date} {time}" for date, time in zip(stamps, column(["time"]), strict=True)]
    day_first = day_comes_first(stamps)
    for (number, cells), stamp, link in zip(rows, stamps, column(LINKS), strict=True):
        time = parse_time(stamp, f"{name}, line {number}", day_first)
        yield Posted(cells[header.text], number, time, link)


def _cells(line: str, delimiter: str) -> list[str]:
    reader = csv.reader(
        [line[:10_000].replace("\r", " ")], delimiter=delimiter, skipinitialspace=True
    )
    return next(reader, [])


def _is_header(cells: list[str], below: Sequence[str], delimiter: str, is_first: bool) -> bool:
    """A post may be the word "text", or "Help, post, share"."""
    if len(cells) == 1:
        return is_first and any(line.strip() for line in below)
    rows = [line for line in below if line.strip()]
    is_short = all(len(cell.split()) < 8 for cell in cells)
    return is_short and (delimiter in rows[0] if rows else all(map(_is_label, cells)))


def _is_label(cell: str) -> bool:
    return _LABEL.fullmatch(cell.strip()) is not None


def _refuse_other_tables(head: Sequence[str], name: str, column: str | None) -> None:
    """Read as plain lines, its ids and labels would pass for the posts' words."""
    numbered = [(number, line) for number, line in enumerate(head, 1) if line.strip()]
    for delimiter in _DELIMITERS:
        rows = [(number, _cells(line, delimiter)) for number, line in numbered]
        for at, (number, cells) in enumerate(rows[:5]):
            below = [len(row) == len(cells) for _, row in rows[at + 1 :]]
            if len(cells) < 2 or len(below) < 2 or sum(below) < 0.8 * len(below):
                continue
            if all(map(_is_label, cells)) and not any(len(c.split()) > 2 for c in cells):
                cause = f"no column {column!r}" if column else "no column is known to hold the text"
                choices = ", ".join(repr(cell.strip()) for cell in cells)
                raise InputError(f"{name}, line {number}: {cause}; give --column, one of {choices}")
            is_keyed = all(
                " " not in row[0].strip() and row[0][:1].isdigit() for _, row in rows if row
            )
            if at == 0 and is_keyed and len(below) > 3:
                raise InputError(f"{name}: a table needs a header row, with a column named text")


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
