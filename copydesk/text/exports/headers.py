"""Telling a table from lines of prose, by a header that need not come first."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from copydesk.text.errors import InputError

HEAD_LINES = 30  # The header is among these.

# By `plain_name`. Of the text's, the first group wins; two of the second are ambiguous.
_WHOLE_TEXT = ("fulltext", "tweettext", "posttext", "rawcontent")
TEXTS = (*_WHOLE_TEXT, *"text tweet tweets content message body post posts tweetcontent".split())
LINKS = "permalink tweeturl posturl url link".split()
_TIMES = "createdat timestamp datetime date time".split()
_ANY_TIME = re.compile(
    r"(?:tweet|post|pub)?(?:created|published|posted|date|time|timestamp)(?:at|on|date|time)?(?:utc|gmt|ms)?"
)

_DELIMITERS = "\t,;|"
_COLUMN = re.compile(
    r"(?i)(?<![a-z])(?:id|date|time|timestamp|created|user|username|author|label|url|lang|source)(?![a-z])"
)
_KEY = re.compile(r"\d{6,}|\d{4}-\d\d-\d\d.{0,22}")


class Header(NamedTuple):
    line: int  # from 1
    delimiter: str
    names: list[str]
    text: int


def plain_name(name: str) -> str:
    """ " Tweet_Text" -> "tweettext" """
    return re.sub(r"[\W_]", "", name.lower())


def time_names(names: Iterable[str]) -> list[str]:
    """The names that a post's time may have, best first."""
    return [*_TIMES[:3], *(n for n in names if n not in _TIMES and _ANY_TIME.fullmatch(n)), *_TIMES]


def find_header(head: Sequence[str], name: str, column: str | None) -> Header | None:
    """None if these first lines are no table's."""
    wanted = [plain_name(column)] if column else TEXTS
    filled = [(number, line) for number, line in enumerate(head, 1) if line.strip()]
    for rank, (number, line) in enumerate(filled):
        delimiter = max(_DELIMITERS, key=line.count) if set(line) & set(_DELIMITERS) else ","
        cells, *below = _cells(head[number - 1 :], delimiter)
        names = list(map(plain_name, cells))
        found = [i for i, one in enumerate(names) if one in wanted]
        found = [i for i in found if names[i] in _WHOLE_TEXT] or found
        if len(cells) == 1:  # A post may be the word "Post".
            if (
                found
                and below
                and (rank == 0 or (rank < 4 and names[0].endswith(("text", "tweet"))))
            ):
                return Header(number, delimiter, names, 0)
        elif _is_header(cells, below, bool(found), rank):
            if len(found) == 1:
                return Header(number, delimiter, names, found[0])
            choices = ", ".join(repr(cells[i].strip()) for i in found or range(len(cells)))
            cause = "several columns may hold the text" if found else "no column for the text"
            raise InputError(f"{name}, line {number}: {cause}; give --column, one of {choices}")
    # Read as plain lines, its ids would pass for the posts' words.
    keys = [re.split(r"[\t,;|]", line, maxsplit=1) for _, line in filled]
    if len(keys) > 2 and all(key[1:] and _KEY.fullmatch(key[0].strip("\"'")) for key in keys):
        raise InputError(f"{name}: a table needs a header row, with a column named text")
    return None


def _cells(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    """The first line's, then those of the rows that hold anything."""
    cut = [line[:4000].replace("\r", " ") + "\n" for line in lines]
    first, rest = (
        csv.reader(x, delimiter=delimiter, skipinitialspace=True) for x in (cut[:1], cut[1:])
    )
    return [next(first), *(row for row in rest if any(row))]


def _is_header(cells: list[str], below: Sequence[list[str]], has_text: bool, rank: int) -> bool:
    """A post may be "If you need help, text, call or write", or "Stay safe, Leeds"."""
    known = sum(_COLUMN.search(cell) is not None for cell in cells)
    sizes = [len(cell.split()) for cell in cells]
    is_even = 2 * sum(len(row) == len(cells) for row in below) >= max(len(below), 1)
    if has_text and known:
        return max(sizes) < 8 and (is_even or (rank == 0 and max(sizes) < 4))
    is_terse = all(
        size < 2 or (size < 4 and _COLUMN.search(c)) for size, c in zip(sizes, cells, strict=True)
    )
    if has_text:
        return is_even and (is_terse or (rank == 0 and len(below) > 3 and max(sizes) < 4))
    return (
        is_even
        and rank < 5
        and max(sizes) < 4
        and 2 * known >= len(cells)
        and not any(c[:1].isdigit() for c in cells)
    )
