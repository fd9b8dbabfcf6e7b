"""A report, as data."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from copydesk.text.exports import Posted

NOTICE = "This report summarises unverified social media posts."


@dataclass(frozen=True)
class Figure:
    """A figure that some post gave for a toll."""

    measure: str  # "dead", "injured", "missing", "displaced", "evacuated" or "homes"
    value: int | float
    status: str  # "latest", "earlier", "feared", "denied" or "unsupported"
    wordings: int  # the independent ones
    first: Posted


@dataclass(frozen=True)
class Cited:
    text: str
    sources: list[Posted]
    others: int  # further posts that say the same, retweets included
    history: list[Figure]  # if it gives a toll that has had other figures

    @property
    def support(self) -> str:
        posts = f"{len(self.sources)} post{'s' * (len(self.sources) > 1)}"
        few = {0: "no other says", 1: "1 other says"}
        others = few.get(self.others, f"{self.others:,} others say")
        return f"from {posts}; {others} the same"


@dataclass(frozen=True)
class Topic:
    words: list[str]
    posts: list[int]  # in each of the equal periods from `Brief.since` to `Brief.as_of`


@dataclass(frozen=True)
class Brief:
    sentences: list[Cited]
    stages: dict[str, int]  # what each kept
    topics: list[Topic] = field(default_factory=list)
    since: datetime | None = None  # Without time stamps, the periods hold equally many posts.
    as_of: datetime | None = None
    notice: str = NOTICE  # or why there are no sentences

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def __str__(self) -> str:
        return f"{self.text}\n\n{self.notice}".lstrip()

    def as_json(self) -> dict[str, Any]:
        return {"text": self.text} | _plain(asdict(self))


def as_of_line(brief: Brief) -> str:
    if brief.as_of:
        return f"As of {brief.as_of:%Y-%m-%d %H:%M} UTC."
    return f"As of the last of {brief.stages['posts read']:,} posts, which have no time stamps."


def place_of(post: Posted) -> str:
    row = f"{post.file}, row {post.row}" if post.file else f"row {post.row}"
    return f"{row}, {post.time:%Y-%m-%d %H:%M}" if post.time else row


def _plain(value: Any) -> Any:
    if isinstance(value, Posted):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.isoformat() if isinstance(value, datetime) else value
