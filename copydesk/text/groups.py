"""Groups of lines: parted by blank lines, or one JSON object a line with a `tweets` list."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from copydesk.errors import InputError

_JSON_START = re.compile(r'\s*(?:\{\s*(?:"|\}|$)|\[\s*(?:[{"\[]|$))')


class Group(NamedTuple):
    """The texts that make one paragraph."""

    line: int  # where it starts, from 1
    texts: list[str]
    fields: dict[str, Any]  # the whole JSON object, if it was one
    places: Sequence[int] = ()  # if the texts were sorted, where each stood before

    def place_of(self, number: int) -> int:
        """A text's number in the file's own order, from 0."""
        return self.places[number] if self.places else number


def is_json(line: str) -> bool:
    """Whether the line starts as a JSON object or list does."""
    return _JSON_START.match(line) is not None


def without_json(lines: Iterable[str], name: str) -> Iterator[str]:
    """The lines, as long as none is a JSON object, which would be rewritten as if it were prose."""
    for number, line in enumerate(lines, 1):
        if is_json(line) and line.rstrip().endswith("}"):
            raise InputError(
                f"{name}, line {number}: JSON among plain text. JSON Lines are read "
                "only if the file has nothing else"
            )
        yield line


def blank_line_groups(lines: Iterable[str]) -> Iterator[Group]:
    """Each run of lines between blank ones."""
    for has_text, run in groupby(enumerate(lines, 1), key=lambda pair: bool(pair[1].strip())):
        if has_text:
            numbers, texts = zip(*run, strict=True)
            yield Group(numbers[0], list(texts), {})


def json_groups(lines: Iterable[str], name: str) -> Iterator[Group]:
    """The `tweets` of each line of JSON."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _json_group(line, number, name)


def _json_group(line: str, number: int, name: str) -> Group:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}, line {number}: not one whole JSON object") from error
    tweets = fields.get("tweets") if isinstance(fields, dict) else None
    if not isinstance(tweets, list) or not all(isinstance(t, str | None) for t in tweets):
        raise InputError(f'{name}, line {number}: needs an object with "tweets", a list of texts')
    return Group(number, [tweet or "" for tweet in tweets], fields)
