"""A post, and the state of reading a file."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeVar

from copydesk.errors import InputError

MAX_POST_CHARACTERS = 10_000

T = TypeVar("T")


class Posted(NamedTuple):
    """A post as an export gives it."""

    text: str
    row: int  # the line on which it starts; in one JSON document, its number. Both from 1.
    time: datetime | None = None  # in UTC
    link: str = ""
    file: str = ""  # if the event has several
    author: str = ""  # a screen name, else a name or an id


class Choices(NamedTuple):
    """What the user settles. None is left to the file's structure."""

    column: str | None = None
    time_column: str | None = None  # "none" keeps the order of the file
    date_order: str | None = None  # "dmy" or "mdy"


class NoText(InputError):
    """Nothing in it can be a post's text, as on a workbook's cover sheet."""


@dataclass
class Reading:
    """How a file is to be read, what was found in it, and the rows not taken as they stand."""

    name: str
    choices: Choices
    typed: bool = False  # Someone is waiting after each line, so the first one settles the form.
    any_length: bool = False  # for texts that are not posts
    column: str | None = None  # the text's; None for plain lines
    findings: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # by what happened to the row
    first_rows: dict[str, int] = field(default_factory=dict)

    def count(self, what: str, row: int) -> None:
        """Note one more row that was not taken as it stands."""
        self.counts[what] += 1
        self.first_rows.setdefault(what, row)

    def limited(self, text: str, row: int) -> str:
        """The text, or "" if it is too long for a post."""
        if self.any_length or len(text) <= MAX_POST_CHARACTERS:
            return text
        self.count(f"passed over for more than {MAX_POST_CHARACTERS:,} characters", row)
        return ""

    def notes(self) -> list[str]:
        """For standard error: "a.csv: 2 rows passed over for no text, first at row 7"."""
        notes = ["; ".join(self.findings)] if self.findings else []
        for what, n in self.counts.items():
            rows = "1 row" if n == 1 else f"{n:,} rows"
            notes.append(f"{rows} {what}, first at row {self.first_rows[what]}")
        return [f"{self.name}: {note}" for note in notes]

    def told(self, items: Iterator[T], say: Callable[[str], object]) -> Iterator[T]:
        """The items. When they run out, `say` gets the notes."""
        yield from items
        for note in self.notes():
            say(note)
