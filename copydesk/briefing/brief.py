"""A report, as data. Fields that are left out of the repr are left out of the JSON too."""

from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from typing import Any

from copydesk.text.exports import Posted

NOTICE = "This report summarises unverified social media posts."


@dataclass(frozen=True)
class Figure:
    """A figure that some post gave for a toll."""

    measure: str  # "dead", "injured", "missing", "displaced", "evacuated" or "homes"
    value: int
    status: str  # "latest", "earlier", "feared", "denied" or "unsupported"
    wordings: int  # the independent ones
    first: Posted
    time: datetime | None
    sources: list[Posted]
    given_by: str  # an authority or a news outlet, if one did
    written: str  # with its bound and its doubt: "at least 1,200 feared"
    is_rival: bool  # It came after the figure that stands, and the two cannot be settled.
    agreeing: list[Posted] = field(repr=False)


@dataclass(frozen=True)
class Cited:
    """A sentence of the report, with its posts."""

    text: str
    sources: list[Posted]
    others: int  # further posts that say the same, retweets included
    history: list[Figure]  # if it gives a toll that has had other figures
    part: str  # "lead", "toll" or "body"
    when: str  # to be printed after it: "as of 14 March, 19:05 UTC"
    agreeing: list[Posted] = field(repr=False)  # the others, in their own words
    copies: list[Posted] = field(repr=False)  # the rest of the others

    @property
    def support(self) -> str:
        """How many posts stand behind it, in words."""
        cited = "1 post" if len(self.sources) == 1 else f"{len(self.sources)} posts"
        return f"from {cited}; told in {len(self.agreeing):,} more, copied in {len(self.copies):,}"

    @property
    def dated(self) -> str:
        """Its text with its date."""
        return f"{self.text.removesuffix('.')} ({self.when})." if self.when else self.text


@dataclass(frozen=True)
class OtherIncident:
    """An incident that the file holds besides the main one."""

    text: str
    posts: int
    about: str  # gives its own report
    sources: list[Posted]
    rest: list[Posted] = field(repr=False)


@dataclass(frozen=True)
class Topic:
    """A cluster of posts, and when they were posted."""

    words: list[str]
    posts: list[int]  # in each of the equal periods from `Brief.since` to `Brief.as_of`
    text: str  # empty for all the topics that have no sentence fit to print, together


@dataclass(frozen=True)
class LeftOut:
    """The posts that one stage left out."""

    reason: str
    posts: int
    examples: list[Posted]


@dataclass(frozen=True)
class Brief:
    """A situation report."""

    sentences: list[Cited]
    stages: dict[str, int]  # what each kept
    topics: list[Topic] = field(default_factory=list)
    since: datetime | None = None  # Without time stamps, the periods hold equally many posts.
    as_of: datetime | None = None
    notice: str = NOTICE  # or why there are no sentences
    figures: list[Figure] = field(default_factory=list)  # those that stand
    history: list[Figure] = field(default_factory=list)  # all, by measure and then by time
    other_incidents: list[OtherIncident] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The sentences, without their dates."""
        return " ".join(sentence.text for sentence in self.sentences)

    def __str__(self) -> str:
        return f"{' '.join(s.dated for s in self.sentences)}\n\n{self.notice}".lstrip()

    def as_json(self) -> dict[str, Any]:
        """The report as plain dicts and lists."""
        return {"text": self.text} | _plain(self)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value) if f.repr}
    if isinstance(value, Posted):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.isoformat() if isinstance(value, datetime) else value
