"""Records from JSON: one document, a value a line, or values one after another."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from copydesk.errors import InputError
from copydesk.text.exports.fields import Record
from copydesk.text.exports.services import mended
from copydesk.text.groups import is_json

_ASSIGNMENT = re.compile(r"\s*window\.[\w.]+\s*=\s*")  # as in Twitter's archive
_STRING = re.compile(r'"(?:[^"\\]|\\["\\/nrt]|\\u[0-9a-f]{4})*"')
_FIELD = re.compile(r'\s+"\w+": ["\d{[]')
_VALUE = re.compile(r"[^\s,;\x1e\ufeff]")  # not what may stand between two
_DIGIT = re.compile(r"\d")


def is_feed(head: Sequence[str], name: str) -> bool:
    """Whether these first lines are JSON. A post may open with a bracket too: '["Dam"] says Li'."""
    filled = [line.strip() for line in head if line.strip()] or [""]
    if len(filled) > 1 and all(map(_STRING.fullmatch, filled)):
        return any("\\" in line for line in filled)  # Quotations, or strings with escapes.
    first = filled[0]
    is_prose = first[:2] in ('["', "[[") and first[-1] not in '[],"'
    if (is_json(first) and not is_prose) or first == "[]" or _ASSIGNMENT.match(first):
        return True
    fields = [number for number, line in enumerate(head, 1) if _FIELD.match(line)]
    if len(fields) > 1:
        raise InputError(f"{name}, line {fields[0]}: JSON, with something before its first bracket")
    return False


def feed_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    """JSON Lines are read a line at a time, and anything else whole."""
    numbered = enumerate(lines, 1)
    start, first = next((number, line) for number, line in numbered if line.strip())
    first = first[match.end() :] if (match := _ASSIGNMENT.match(first)) else first
    try:
        yield from list(_values(first, start, name))
    except InputError:
        yield from _values("\n".join(chain([first], lines)), start, name)
    for number, line in numbered:
        yield from _values(line, number, name)


def _values(text: str, line: int, name: str) -> Iterator[Record]:
    counted = end = 0
    while found := _VALUE.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line += text.count("\n", start, error.pos)
            raise InputError(f"{name}, line {line}: bad JSON: {error.msg}") from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{name}, line {line}: JSON too deep, or a number too long") from error
        yield line, _as_rows(value)


def _object(value: dict[str, Any]) -> Any:
    """An object whose keys are ids or row numbers is a list."""
    items = list(value.values())
    is_repeated = len(items) > 3 and all(
        isinstance(item, dict) and len(item) > 1 and item.keys() == items[0].keys()
        for item in items
    )
    return items if is_repeated or (value and all(map(_DIGIT.search, value))) else mended(value)


def _as_rows(value: Any) -> Any:
    """pandas keeps a table as its columns, or as rows apart from their headings."""
    if not isinstance(value, dict) or not all(isinstance(c, list) and c for c in value.values()):
        return value
    if "columns" in value and all(isinstance(row, list) for row in value.get("data", [None])):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    is_even = len(value) > 1 and len(set(map(len, value.values()))) == 1
    if is_even and any(isinstance(column[0], str) for column in value.values()):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    return value


_DECODER = json.JSONDecoder(object_hook=_object, strict=False)
