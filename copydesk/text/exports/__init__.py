"""Reading posts from whatever holds them: plain lines, a table, or a service's JSON.

The form is told from the content, never from the file's name.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from copydesk.text.errors import InputError
from copydesk.text.exports.feeds import feed_posts, is_feed
from copydesk.text.exports.headers import HEAD_LINES, find_header
from copydesk.text.exports.posted import Posted
from copydesk.text.exports.tables import table_posts
from copydesk.text.files import name_of, read_lines
from copydesk.text.groups import Group, blank_line_groups, json_groups, without_json

__all__ = ["Export", "Posted", "read_export", "read_groups"]

# A JSON document may be one line.
MAX_LINE_BYTES = 1 << 30
_JSON_FIELD = re.compile(r'\s+"\w+": ["\d{[]')
_GROUP = re.compile(r'\s*\{.*"tweets"\s*:(?!\s*\[\s*\{)')
_AFTER_A_BARE_RETURN = re.compile(r"\r(?!\Z)")


class Export(NamedTuple):
    posts: Iterator[Posted]
    is_plain: bool  # Then each line is a post, and blank lines are among them.


def read_export(path: str | Path, column: str | None = None, typed: bool = False) -> Export:
    """`column` names the text's column or field. What is `typed` is told from its first line."""
    return _export(*_opened(path, typed), name_of(path), column)


def read_groups(path: str | Path, column: str | None, typed: bool) -> Iterator[Group]:
    """Blank-line groups, JSON Lines with a `tweets` list in each, or a whole export as one."""
    (head, lines), name = _opened(path, typed), name_of(path)
    first = next((line for line in head if line.strip()), "")
    if not column and _GROUP.match(first) and first.rstrip().endswith("}"):
        return json_groups(lines, name)
    export = _export(head, lines, name, column)
    if export.is_plain:
        return blank_line_groups(post.text for post in export.posts)
    posts = list(export.posts)
    return iter([Group(post.row, [p.text for p in posts], {"export": True}) for post in posts[:1]])


def _opened(path: str | Path, typed: bool) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all of them."""
    lines = read_lines(path, MAX_LINE_BYTES)
    head = list(islice(lines, 1 if typed else HEAD_LINES))
    return head, chain(head, lines)


def _export(head: list[str], lines: Iterator[str], name: str, column: str | None) -> Export:
    if is_feed(head):
        return Export(feed_posts(lines, name, column), False)
    fields = [number for number, line in enumerate(head, 1) if _JSON_FIELD.match(line)]
    if len(fields) > 1:
        raise InputError(f"{name}, line {fields[0]}: JSON, with something before its first bracket")
    if header := find_header(list(islice(_rows(iter(head)), HEAD_LINES)), name, column):
        return Export(table_posts(_rows(lines), header, name), False)
    if column:
        raise InputError(f"{name}: no header row has a column {column!r}")
    numbered = enumerate(without_json(lines, name), 1)
    return Export((Posted(text, line) for line, text in numbered), True)


def _rows(lines: Iterator[str]) -> Iterator[str]:
    """In a table, a carriage return alone ends a line too."""
    return (part for line in lines for part in _AFTER_A_BARE_RETURN.split(line))
