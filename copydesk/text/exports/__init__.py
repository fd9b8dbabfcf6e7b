"""Reading posts from whatever holds them: plain lines, a table, JSON, a workbook or an archive.

The form is told from the content, never from the file's name. `tables` and `feeds` turn lines into
records, `columns` finds the text and the time among their fields, and `records` makes the posts.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from copydesk.text.errors import InputError
from copydesk.text.exports.archives import MAX_BYTES, Part, parts_of
from copydesk.text.exports.columns import NoText
from copydesk.text.exports.feeds import feed_records, is_feed
from copydesk.text.exports.fields import SAMPLE, Record, narrowed
from copydesk.text.exports.posted import Account, Posted
from copydesk.text.exports.records import Choices, record_posts
from copydesk.text.exports.tables import HEAD_LINES, find_delimiter, table_records, table_rows
from copydesk.text.exports.times import oldest_first
from copydesk.text.files import MAX_LINE_BYTES, Source, name_of, read_lines
from copydesk.text.groups import Group, blank_line_groups, json_groups, without_json
from copydesk.text.wrapping import unwrapped

__all__ = ["Choices", "Export", "Posted", "read_export", "read_groups", "read_texts"]

_GROUP = re.compile(r'\s*\{.*"tweets"\s*:(?!\s*\[\s*\{)(?!\s*\{)')

T = TypeVar("T")
Say = Callable[[str], object]


class Export(NamedTuple):
    posts: list[Posted]  # in the order of the files
    notes: list[str]  # the columns that were used, and the rows that were passed over


def read_export(
    paths: str | Path | Iterable[str | Path],
    column: str | None = None,
    time_column: str | None = None,
    date_order: str | None = None,
) -> Export:
    """The posts in a file, or in several as one event. The options are those of `brief`."""
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"date_order must be dmy or mdy, not {date_order!r}")
    choices, notes = Choices(column, time_column, date_order), list[str]()
    files: list[tuple[str, list[Posted]]] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        parts = parts_of(path)
        files += _read_parts(
            [(name_of(path), path)] if parts is None else parts, path, choices, notes.append
        )
    if len(files) > 1:
        files = [(name, [post._replace(file=name) for post in posts]) for name, posts in files]
    return Export([post for _, posts in files for post in posts if post.text.strip()], notes)


def read_texts(
    path: str | Path, column: str | None, typed: bool, say: Say, any_length: bool = False
) -> Iterator[Posted]:
    """A text for each line or row, with no time, as a stream. One that is passed over is blank.

    What is `typed` is told from its first line. `say` gets the notes at the end.
    """
    choices, account = Choices(column, "none"), Account(name_of(path), any_length)
    if (parts := parts_of(path)) is not None:
        return (post for _, posts in _read_parts(parts, path, choices, say) for post in posts)
    lines = read_lines(path, MAX_LINE_BYTES if any_length else MAX_BYTES)
    return _then_say(line_posts(lines, choices, account, typed), account, say)


def read_groups(path: str | Path, choices: Choices, typed: bool, say: Say) -> Iterator[Group]:
    """Blank-line groups, JSON Lines with a `tweets` list in each, or an export, oldest first."""
    if parts_of(path) is not None:
        export = read_export(path, *choices)
        for note in export.notes:
            say(note)
        return _by_time(export.posts)
    account = Account(name_of(path))
    head, lines = _peeked(read_lines(path, MAX_BYTES), typed)
    first = next((line for line in head if line.strip()), "")
    if not choices.column and _GROUP.match(first) and first.rstrip().endswith("}"):
        groups = (
            group._replace(texts=[account.within_limit(text, group.line) for text in group.texts])
            for group in json_groups(lines, account.name)
        )
    elif records := _records(head, lines, choices.column, account):
        return _by_time(list(_then_say(record_posts(records, choices, account), account, say)))
    else:
        groups = (
            group._replace(texts=[post.text for post in _plain(group.texts, group.line, account)])
            for group in blank_line_groups(without_json(lines, account.name))
        )
    return _then_say(groups, account, say)


def line_posts(
    lines: Iterator[str], choices: Choices, account: Account, typed: bool = False
) -> Iterator[Posted]:
    """The posts in lines of any form."""
    head, lines = _peeked(lines, typed)
    if records := _records(head, lines, choices.column, account):
        yield from record_posts(records, choices, account, 1 if typed else SAMPLE)
    else:
        lines = lines if account.any_length else without_json(lines, account.name)
        yield from _plain(lines, 1, account, typed)


def _peeked(lines: Iterator[str], typed: bool) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all of them. Files that were joined may each bring their BOM."""
    lines = (line.removeprefix("\ufeff") for line in lines)
    head = list(islice(lines, 1 if typed else HEAD_LINES))
    return head, chain(head, lines)


def _records(
    head: Sequence[str], lines: Iterator[str], column: str | None, account: Account
) -> Iterator[Record] | None:
    """None for plain lines."""
    name = account.name
    if is_feed(head, name):
        return feed_records(lines, name)
    if delimiter := find_delimiter(list(islice(_cut_at_returns(head), HEAD_LINES)), column):
        return table_records(table_rows(_cut_at_returns(lines), delimiter, name), column, account)
    if column:
        raise NoText(f"{name}: plain lines have no column {column!r}")
    return None


def _cut_at_returns(lines: Iterable[str]) -> Iterator[str]:
    """In a table, a carriage return alone ends a line too."""
    return (part for line in lines for part in line.rstrip("\r").split("\r"))


def _plain(
    lines: Iterable[str], start: int, account: Account, typed: bool = False
) -> Iterator[Posted]:
    for number, text in enumerate(lines if typed else unwrapped(lines), start):
        if text is None:
            account.count("joined to the line before, which stops in mid-sentence", number)
        yield Posted(account.within_limit(text or "", number), number)


def _read_parts(
    parts: Sequence[Part], path: Source, choices: Choices, say: Say
) -> list[tuple[str, list[Posted]]]:
    """Each part's posts. Beside those of an export, a cover sheet or a README is passed over."""
    read, failure = [], NoText(f"{path}: it holds no table or text")
    for name, part in parts:
        account = Account(name)
        try:
            if isinstance(part, list):
                posts = record_posts(table_records(part, choices.column, account), choices, account)
            else:
                posts = line_posts(read_lines(part, MAX_BYTES), choices, account)
            read.append((account, list(posts)))
        except NoText as error:
            failure = error
    if not read:
        raise failure
    kept = narrowed(
        read,
        lambda part: any(post.time for post in part[1]),
        lambda part: part[0].column is not None,
    )
    if len(names := {account.column for account, _ in kept}) > 1:
        fix = f"give --column, one of {', '.join(sorted(map(repr, names)))}"
        raise InputError(f"{path}: its parts are of different kinds; {fix}")
    accounts = {account.name: account for account, _ in kept}
    for name, _ in parts:
        for note in accounts[name].notes() if name in accounts else [f"{name}: passed over"]:
            say(note)
    return [(account.name, posts) for account, posts in kept]


def _by_time(posts: Sequence[Posted]) -> Iterator[Group]:
    order, _ = oldest_first(posts)
    return iter([Group(post.row, [posts[i].text for i in order], {}, order) for post in posts[:1]])


def _then_say(items: Iterator[T], account: Account, say: Say) -> Iterator[T]:
    yield from items
    for note in account.notes():
        say(note)
