"""The fields of records, by their paths. A table's row is a record too, one level deep."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from copydesk.errors import InputError

T = TypeVar("T")
Keys = tuple[str, ...]
Record = tuple[int, Any]  # a row or a JSON value, after the line on which it starts

SAMPLE = 500  # the records from which columns are chosen
MAX_DEPTH = 100  # of the lists and objects around a field


class Field(NamedTuple):
    """A column of a table, or a path into JSON records."""

    path: Keys
    values: list[str]  # those in the sample that are not blank

    @property
    def name(self) -> str:
        """Its dotted path."""
        return ".".join(self.path)

    @property
    def steps(self) -> list[str]:
        """The parts of its name, in lower case and without marks."""
        return steps_of(self.name)

    def of(self, row: Any) -> str | None:
        """Its value, or None if the row has no such field."""
        for key in self.path:
            if not isinstance(row, dict) or key not in row:
                return None
            row = row[key]
        return _as_text(row)


def steps_of(name: str) -> list[str]:
    """A table's heading may be a dotted path too: "User.Created At" -> ["user", "createdat"]."""
    return re.sub(r"[^\w.]|_", "", name.lower()).split(".")


def is_called(path: str, name: str) -> bool:
    """Whether the name is the dotted path or the end of it, in any case and spacing."""
    steps = steps_of(name)
    return steps_of(path)[-len(steps) :] == steps


def fields_of(records: list[Any], name: str, into_lists: bool) -> list[Field]:
    """Every field that holds a string or a number, in the order first met."""
    found: dict[Keys, list[str]] = defaultdict(list)

    def visit(value: Any, path: Keys, room: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"{name}: JSON nested more than {MAX_DEPTH} deep")
        if isinstance(value, dict):
            for key, item in value.items():
                visit(item, (*path, key), room, depth + 1)
        elif not isinstance(value, list):
            found[path] += filter(None, [_as_text(value)])
        elif into_lists:
            for item in (items := value[:room]):
                visit(_as_row(item), path, max(room // len(items), 5), depth + 1)

    for record in records:
        visit(record, (), max(SAMPLE // len(records), 5), 0)
    return [Field(path, values) for path, values in found.items()]


def rows_along(value: Any, path: Keys) -> Iterator[Any]:
    """A copy of the value for each item of the lists on the path, with that item alone.

    {"at": 1, "posts": [a, b]} -> {"at": 1, "posts": a}, {"at": 1, "posts": b}
    """
    if isinstance(value, list):
        for item in value:
            yield from rows_along(_as_row(item), path)
    elif path and isinstance(value, dict) and isinstance(value.get(path[0]), dict | list):
        for inner in rows_along(value[path[0]], path[1:]):
            yield value | {path[0]: inner}
    else:
        yield value


def narrowed(candidates: Sequence[T], *scores: Callable[[T], Any]) -> list[T]:
    """Those with the highest first score; of them, those with the highest second; and so on."""
    for score in scores:
        scored = [(score(candidate), candidate) for candidate in candidates]
        best = max((points for points, _ in scored), default=None)
        candidates = [candidate for points, candidate in scored if points == best]
    return list(candidates)


def listed(fields: Iterable[Field]) -> str:
    """The fields' names, for a message."""
    return ", ".join(repr(field.name[:200]) for field in list(fields)[:20])


def _as_text(value: Any) -> str:
    """Anything but a string or a number is blank, and so is NaN."""
    return str(value).strip() if type(value) in (str, int, float) and value == value else ""


def _as_row(item: Any) -> Any:
    """A list of plain values within a list is a row, and its fields are named 1, 2, 3..."""
    if isinstance(item, list) and not any(isinstance(cell, dict | list) for cell in item):
        return {str(number): cell for number, cell in enumerate(item, 1)}
    return item
