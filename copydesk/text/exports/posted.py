"""A post, and where it was found."""

from datetime import datetime
from typing import NamedTuple


class Posted(NamedTuple):
    text: str
    row: int  # the line on which it starts; in one JSON document, its number. Both from 1.
    time: datetime | None = None  # in UTC
    link: str = ""
