"""What the Python functions take for texts or posts: strings, a path, a DataFrame, an export."""

import io
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from copydesk.errors import InputError
from copydesk.text.exports import Choices, Export, Posted, line_posts, read_export, read_texts
from copydesk.text.exports.fields import Record
from copydesk.text.exports.posted import Reading
from copydesk.text.exports.records import record_posts
from copydesk.text.exports.times import in_utc, oldest_first, read_time

_FILE_NAME = re.compile(r"(?i)(?!https?:)\S+\.(?:csv|tsv|txt|jsonl?|ndjson|xlsx|zip|gz)")
_MISSING = ("None", "nan", "NaT", "<NA>")  # as pandas and numpy print it

# With no logging set up, Python prints these on standard error, as the commands do.
_say = logging.getLogger("copydesk").warning


class NotText(InputError, TypeError):
    """Something else stands where a string should."""


def as_texts(given: Any, name: str) -> list[str]:
    """The texts, in the order given. Messages call the argument `name`."""
    if isinstance(given, os.PathLike):
        return [post.text for post in read_texts(Path(given), None, False, _say, any_length=True)]
    return [post.text for post in as_posts(given, name, timed=False)]


def texts_by_time(given: Any, name: str) -> list[str]:
    """The texts, oldest first if they have times."""
    posts = as_posts(given, name)
    return [posts[i].text for i in oldest_first(posts)[0]]


def as_posts(given: Any, name: str, timed: bool = True) -> list[Posted]:
    """The posts, in the order given, with their times in UTC."""
    reading = Reading(name, Choices(time_column=None if timed else "none"), any_length=not timed)
    if isinstance(given, Export):
        return given.posts
    if isinstance(given, os.PathLike):
        export = read_export(Path(given))
        for note in export.notes:
            _say(note)
        return export.posts
    if hasattr(given, "columns"):
        return list(reading.told(record_posts(_frame_rows(given), reading), _say))
    if isinstance(given, io.TextIOBase):
        lines = (line.rstrip("\r\n") for line in given)
        return list(reading.told(line_posts(lines, reading), _say))
    if not isinstance(given, Iterable) or isinstance(given, Mapping | bytes):
        raise NotText(f"{name} is {type(given).__name__}; give strings, a Path or a DataFrame")
    items = [given] if isinstance(given, str) else list(given)
    if items and all(isinstance(item, str) and _FILE_NAME.fullmatch(item) for item in items):
        raise InputError(f"{name}: to read the file {items[0]!r}, give Path({items[0]!r})")
    return [_post(item, index, name) for index, item in enumerate(items)]


def _post(item: Any, index: int, name: str) -> Posted:
    post = item if isinstance(item, Posted) else Posted(item, index + 1)
    if not isinstance(post.text, str):
        raise NotText(f"{name}[{index}] is {type(post.text).__name__}, not str")
    if post.time is None or str(post.time) in _MISSING:
        return post._replace(row=int(post.row), time=None)
    time = (
        post.time if type(post.time) is datetime else read_time(str(post.time), f"{name}[{index}]")
    )
    return post._replace(row=int(post.row), time=in_utc(time))


def _frame_rows(frame: Any) -> Iterator[Record]:
    """Of pandas or the like. The times may be its index."""
    columns = {str(name): frame[name] for name in frame.columns}
    if hasattr(frame, "index"):
        columns.setdefault(str(frame.index.name or "index"), frame.index)
    for number, cells in enumerate(zip(*columns.values(), strict=True), 1):
        texts = ("" if text in _MISSING else text for text in map(str, cells))
        yield number, dict(zip(columns, texts, strict=True))
