"""A post, and the account of how a file was read."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

MAX_POST_CHARACTERS = 10_000


class Posted(NamedTuple):
    text: str
    row: int  # the line on which it starts; in one JSON document, its number. Both from 1.
    time: datetime | None = None  # in UTC
    link: str = ""
    file: str = ""  # if the event has several
    author: str = ""


@dataclass
class Account:
    """What was chosen in a file, and which rows were not taken as they stand."""

    name: str
    any_length: bool = False  # for texts that are not posts
    column: str | None = None  # the text's; None for plain lines
    choices: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # by what happened to the row
    first_rows: dict[str, int] = field(default_factory=dict)

    def count(self, what: str, row: int) -> None:
        self.counts[what] += 1
        self.first_rows.setdefault(what, row)

    def within_limit(self, text: str, row: int) -> str:
        """The text, or "" if it is too long for a post."""
        if self.any_length or len(text) <= MAX_POST_CHARACTERS:
            return text
        self.count(f"passed over for more than {MAX_POST_CHARACTERS:,} characters", row)
        return ""

    def notes(self) -> list[str]:
        """For standard error: "a.csv: 2 rows passed over for no text, first at row 7"."""
        notes = ["; ".join(self.choices)] if self.choices else []
        for what, n in self.counts.items():
            rows = "1 row" if n == 1 else f"{n:,} rows"
            notes.append(f"{rows} {what}, first at row {self.first_rows[what]}")
        return [f"{self.name}: {note}" for note in notes]
