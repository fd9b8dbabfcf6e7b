"""Reading posts from whatever holds them: plain lines, a table, JSON, a workbook or an archive.

The form is told from the content, never from the file's name. `tables` and `feeds` turn lines into
records, `columns` finds the text and the time among their fields, and `records` makes the posts.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from copydesk.errors import InputError
from copydesk.text.exports.archives import MAX_BYTES, Part, parts_of
from copydesk.text.exports.feeds import feed_records, is_feed
from copydesk.text.exports.fields import Record, narrowed
from copydesk.text.exports.posted import Choices, NoText, Posted, Reading
from copydesk.text.exports.records import record_posts
from copydesk.text.exports.tables import HEAD_LINES, line_records, table_records
from copydesk.text.exports.times import oldest_first
from copydesk.text.files import MAX_LINE_BYTES, name_of, read_lines
from copydesk.text.groups import Group, blank_line_groups, json_groups, without_json
from copydesk.text.wrapping import unwrapped

__all__ = ["Choices", "Export", "Posted", "read_export", "read_groups", "read_texts"]

_GROUP = re.compile(r'\s*\{.*"tweets"\s*:(?!\s*\[\s*\{)(?!\s*\{)')
_OTHER_FORM = re.compile(r"(?i)\s*(?:<\?xml|<!doctype|<html|\[?\{'\w+': )")

Say = Callable[[str], object]  # takes the notes


class Export(NamedTuple):
    """The posts that were read from files, with notes for the user."""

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
    files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    posts = [
        post._replace(file=post.file or name_of(path)) if len(files) > 1 else post
        for path in files
        for post in _posts(path, Reading(name_of(path), choices), notes.append)
        if post.text.strip()
    ]
    return Export(posts, notes)


def read_texts(
    path: str | Path, column: str | None, typed: bool, say: Say, any_length: bool = False
) -> Iterator[Posted]:
    """A text for each line or row, with no time, as a stream. One that is passed over is blank."""
    return _posts(path, Reading(name_of(path), Choices(column, "none"), typed, any_length), say)


def read_groups(path: str | Path, choices: Choices, typed: bool, say: Say) -> Iterator[Group]:
    """Blank-line groups, JSON Lines with a `tweets` list in each, or an export, oldest first."""
    reading = Reading(name_of(path), choices, typed)
    if parts := parts_of(path):
        return _by_time(_part_posts(parts, reading, say))
    head, lines = _peeked(read_lines(path, MAX_BYTES), typed)
    first = next((line for line in head if line.strip()), "")
    if not choices.column and _GROUP.match(first) and first.rstrip().endswith("}"):
        groups = json_groups(lines, reading.name)
        groups = (g._replace(texts=[reading.limited(t, g.line) for t in g.texts]) for g in groups)
    elif records := _records(head, lines, reading):
        return _by_time(list(reading.told(record_posts(records, reading), say)))
    else:
        groups = (
            group._replace(texts=[post.text for post in _plain(group.texts, group.line, reading)])
            for group in blank_line_groups(without_json(lines, reading.name))
        )
    return reading.told(groups, say)


def line_posts(lines: Iterator[str], reading: Reading) -> Iterator[Posted]:
    """The posts in lines of any form."""
    head, lines = _peeked(lines, reading.typed)
    if records := _records(head, lines, reading):
        yield from record_posts(records, reading)
    else:
        lines = lines if reading.any_length else without_json(lines, reading.name)
        yield from _plain(lines, 1, reading)


def _posts(path: str | Path, reading: Reading, say: Say) -> Iterator[Posted]:
    if parts := parts_of(path):
        return iter(_part_posts(parts, reading, say))
    lines = read_lines(path, MAX_LINE_BYTES if reading.any_length else MAX_BYTES)
    return reading.told(line_posts(lines, reading), say)


def _peeked(lines: Iterator[str], typed: bool) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all of them. Files that were joined may each bring their BOM."""
    lines = (line.removeprefix("\ufeff") for line in lines)
    head = list(islice(lines, 1 if typed else HEAD_LINES))
    return head, chain(head, lines)


def _records(
    head: Sequence[str], lines: Iterator[str], reading: Reading
) -> Iterator[Record] | None:
    """None for plain lines."""
    if head and _OTHER_FORM.match(head[0]):
        raise NoText(f"{reading.name}: XML, HTML or Python's notation; save it as CSV or JSON")
    if is_feed(head, reading.name):
        return feed_records(lines, reading.name)
    return line_records(head, lines, reading)


def _plain(lines: Iterable[str], start: int, reading: Reading) -> Iterator[Posted]:
    for number, text in enumerate(lines if reading.typed else unwrapped(lines), start):
        if text is None:
            reading.count("joined to the line before, which stops in mid-sentence", number)
        yield Posted(reading.limited(text or "", number), number)


def _part_posts(parts: Sequence[Part], whole: Reading, say: Say) -> list[Posted]:
    """Beside the parts of an export, a cover sheet or a list of accounts is passed over."""
    readings, posts, failure = {}, {}, None
    for name, part in parts:
        reading = readings[name] = Reading(name, whole.choices, any_length=whole.any_length)
        try:
            if not isinstance(part, list):
                posts[name] = list(line_posts(read_lines(part, MAX_BYTES), reading))
            elif part:
                posts[name] = list(record_posts(table_records(part, reading), reading))
        except NoText as error:
            failure = error
    kept = narrowed(
        list(posts),
        lambda name: any(post.time for post in posts[name]),
        lambda name: readings[name].column is not None,
    )
    kinds = {readings[name].column for name in kept}
    if not kept or (failure and kinds == {None}):
        raise failure or InputError(f"{whole.name}: it holds no table or text")
    if len(kinds) > 1:
        fix = f"give --column, one of {', '.join(sorted(map(repr, kinds)))}"
        raise InputError(f"{whole.name}: its parts are of different kinds; {fix}")
    for name in kept:
        for note in readings[name].notes():
            say(note)
    if others := sorted(readings.keys() - kept):
        say(f"{len(others):,} of {len(parts):,} parts passed over: {'; '.join(others[:5])}")
    if len(kept) == 1:
        return posts[kept[0]]
    return [post._replace(file=name) for name in kept for post in posts[name]]


def _by_time(posts: Sequence[Posted]) -> Iterator[Group]:
    order, _ = oldest_first(posts)
    return iter([Group(post.row, [posts[i].text for i in order], {}, order) for post in posts[:1]])
