"""Records from a table, with or without a header, or from lines that start with a time."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from statistics import median_low

from copydesk.errors import InputError
from copydesk.text.exports.columns import PROSE_WORDS, TEXT_NAMES
from copydesk.text.exports.fields import Record, is_called, steps_of
from copydesk.text.exports.posted import NoText, Reading
from copydesk.text.exports.times import ZONE, parse_time

HEAD_LINES = 50  # A table shows itself in these, and its header is among them.
ONE_COLUMN = "\x1f"  # a delimiter that no text has

_NUMBER_OR_LINK = re.compile(r"""['"]?(?:[-+]?\d[\d.,:]*|https?://\S+)['"]?""")
_KEY = re.compile(r"\d{6}|\d:\d\d|\d[-/.]\w+[-/.]\d")  # more than "May 2020"
# "1,200 homes" is one cell.
_THOUSANDS = re.compile(r"(?:^|(?<=[\s$£€]))\d{1,3}(?:,\d{3})+(?=[ .])")
# "2031-03-14 10:00 Dam bursts", or as a chat is saved: "[14/03/31, 10:00] Jo Li: Dam bursts".
_ENTRY = re.compile(
    r"\u200e?\[?(?P<time>(?>[\w ,./-]{6,24}?\d:\d\d[\d:.]*(?<=\d)(?:\s?[AaPp]\.?[Mm]\b\.?)?"
    rf"(?: ?(?:{ZONE.pattern})\b)?|\d+[-/.]\d+[-/.]\d+))"
    r"\]?(?: [-–—]|:)? (?![\s,;|])(?P<text>(?:(?P<author>[^:]{1,30}): )?(?P<said>.*))"
)

Cells = list[str]
Row = tuple[int, Cells]  # the cells, after the line on which they start


def line_records(
    head: Sequence[str], lines: Iterable[str], reading: Reading
) -> Iterator[Record] | None:
    """None for plain lines. `head` is the first of `lines`."""
    head, column = list(islice(_cut_at_returns(head), HEAD_LINES)), reading.choices.column
    delimiter, entries = find_delimiter(head, column), list(filter(None, map(_entry, head)))
    if len(entries) > max(_filled(head) / 3, 1) and (not delimiter or "," in entries[0]["time"]):
        is_chat = sum(bool(entry["author"]) for entry in entries) >= 0.7 * len(entries)
        return _entry_records(_cut_at_returns(lines), is_chat)
    if delimiter:
        return table_records(table_rows(_cut_at_returns(lines), delimiter, reading.name), reading)
    if column:
        raise NoText(f"{reading.name}: plain lines have no column {column!r}")
    return None


def find_delimiter(head: Sequence[str], column: str | None) -> str | None:
    """None if these first lines are no table's."""
    lines = [_THOUSANDS.sub("1", line[:4000]) for line in head if line.strip()]
    for delimiter in sorted("\t;|,", key=lambda mark: -sum(mark in line for line in lines)):
        quote = None if _has_bare_quotes(lines, delimiter) else '"'
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quotechar=quote)
        rows = list(filter(_filled, reader))
        unspaced = re.compile(re.escape(delimiter) + r"(?! )")
        is_spaced = 2 * sum(bool(unspaced.search(line)) for line in lines) <= len(lines)
        if any(len(cells) > 1 for cells in rows) and _is_table(rows, delimiter, is_spaced, column):
            return delimiter
    # A post may be the word "Post", so the heading of a single column must stand near the top.
    for rank, line in enumerate(lines[:-1][:4]):
        if _names_text([line], column) and (rank == 0 or re.search(r"(?i)text|tweet", line)):
            return ONE_COLUMN
    return None


def table_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    """The cells of each row. Programs write tabs with no quoting, and spreadsheets with it."""
    if delimiter in ("\t", ONE_COLUMN) and _has_bare_quotes(lines := list(lines), delimiter):
        return enumerate((line.split(delimiter) for line in lines), 1)
    return _quoted_rows(lines, delimiter, name)


def table_records(rows: Iterable[Row], reading: Reading) -> Iterator[Record]:
    """Each row by its headings. A column with none is named by its number, from 1."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    if not (head := list(islice(rows, HEAD_LINES))):
        return
    start, has_header = _top([cells for _, cells in head], reading.choices.column)
    for line, _ in head[:start]:
        reading.count("passed over above the table", line)
    header = head[start][1] if has_header else [""] * len(head[start][1])
    names: list[str] = []
    for number, heading in enumerate(map(str.strip, header), 1):
        names.append(heading if heading and heading not in names else str(number))
    for line, cells in chain(head[start + has_header :], rows):
        if len(cells) > len(names) and _filled(cells[len(names) :]):
            cause = f"{len(cells)} cells under {len(names)} headings; is a text's quoting lost?"
            raise InputError(f"{reading.name}, line {line}: {cause}")
        if cells != header:  # Files that were joined repeat their header.
            yield line, dict(zip(names, cells, strict=False))


def _cut_at_returns(lines: Iterable[str]) -> Iterator[str]:
    """In a table, a carriage return alone ends a line too."""
    return (part for line in lines for part in line.rstrip("\r").split("\r"))


def _entry(line: str) -> re.Match[str] | None:
    entry = _ENTRY.match(line)
    return entry if entry and parse_time(entry["time"]) else None


def _entry_records(lines: Iterable[str], is_chat: bool) -> Iterator[Record]:
    """A line with no time continues the post above it."""
    posts: list[tuple[int, dict[str, str], list[str]]] = []
    for number, line in enumerate(lines, 1):
        if entry := _entry(line):
            fields = {"time": entry["time"], "author": entry["author"] if is_chat else ""}
            posts.append((number, fields, [entry["said" if is_chat else "text"]]))
        elif posts:
            posts[-1][2].append(line)
        else:
            posts.append((number, {}, [line]))
    return ((number, fields | {"text": " ".join(parts)}) for number, fields, parts in posts)


def _is_table(rows: list[Cells], delimiter: str, is_spaced: bool, column: str | None) -> bool:
    """Posts have commas too, "Stay safe, Leeds", but with a space after them and no times."""
    start, has_header = _top(rows, column)
    first, body = rows[start], rows[start + has_header :]
    if len(first) < 2:
        return False
    columns = list(zip(*body[:9], strict=False))
    if len(columns) > 1 and any(map(_holds_keys, columns)):
        return True
    is_even = 2 * sum(len(cells) == len(first) for cells in body) > len(body)
    if has_header and _names_text(first, column):
        return (is_even or not is_spaced) if start == 0 else (is_even and not is_spaced)
    if delimiter == "\t":
        return is_even and len(rows) > 1 and _filled(first) > 1  # A tab may only indent.
    has_bare_words = any(" " not in "".join(cells) for cells in columns)
    return is_even and len(rows) > 1 and (has_header or has_bare_words) and not is_spaced


def _top(rows: list[Cells], column: str | None) -> tuple[int, bool]:
    """The table's first row, below any titles, and whether it is a header."""
    usual = median_low(map(_filled, rows[len(rows) // 3 :]))

    def is_full(cells: Cells) -> bool:
        return _filled(cells) + (cells[0] == "") >= usual  # pandas has no heading for its index.

    def is_above_the_posts(cells: Cells) -> bool:
        return not (is_full(cells) and _has_prose(cells) and any(map(_is_datum, cells)))

    for i, cells in enumerate(takewhile(is_above_the_posts, rows)):
        if _names_text(cells, column) and is_full(cells) and _is_header(cells, rows[i + 1 :]):
            return i, True
    start = next(i for i, cells in enumerate(rows) if is_full(cells))
    return start, _is_header(rows[start], rows[start + 1 :])


def _is_header(cells: Cells, below: list[Cells]) -> bool:
    """A header has no number, time or link. It is short, or stands above a column of such."""
    is_above_data = any(all(map(_is_datum, column)) for column in zip(*below[:9], strict=False))
    return not any(map(_is_datum, cells)) and (is_above_data or not _has_prose(cells))


def _holds_keys(cells: Sequence[str]) -> bool:
    """Times or long ids, which prose does not set apart line after line."""
    keys = [cell for cell in cells if len(cell) > 5 and "//" not in cell and _is_datum(cell)]
    return 2 * sum(bool(_KEY.search(key)) for key in keys) > len(cells)


def _names_text(cells: Cells, column: str | None) -> bool:
    is_usual = any("".join(steps_of(cell)) in TEXT_NAMES for cell in cells)
    return is_usual or any(column and is_called(cell, column) for cell in cells)


def _is_datum(cell: str) -> bool:
    return bool(_NUMBER_OR_LINK.fullmatch(cell.strip()) or parse_time(cell))


def _has_prose(cells: Cells) -> bool:
    return any(len(cell.split()) >= PROSE_WORDS for cell in cells)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_bare_quotes(lines: Sequence[str], delimiter: str) -> bool:
    """Whether a quote in a row parted by tabs is only a character of its text."""
    if delimiter not in ("\t", ONE_COLUMN):
        return False
    try:
        cells = (cell for _, cells in _quoted_rows(lines, delimiter, "") for cell in cells)
        return any("\n" in cell and "\t" in cell for cell in cells)  # It has swallowed a row.
    except InputError:
        return True


def _quoted_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))  # A long post is counted later.
    ended = (line + "\n" for line in lines)
    reader, line = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"a quote is left open or is not doubled ({error})"
        raise InputError(f"{name}, line {line}: {cause}") from error
