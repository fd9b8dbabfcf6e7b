"""News on its way into a paragraph, with where it came from."""

from typing import Literal, NamedTuple

from copydesk.editor.posts import Figure

Outcome = Literal["first candidate", "later candidate"]
Reason = Literal["", "empty", "not English", "no fact", "unclear", "overtaken"]


class Sentence(NamedTuple):
    """A sentence of a paragraph, and the posts behind it."""

    text: str
    sources: tuple[int, ...]  # the numbers of its tweets, from 0
    outcome: Outcome = "first candidate"
    faults: tuple[str, ...] = ()  # why the first candidate gave way


class Item(NamedTuple):
    """What one post says."""

    text: str
    kind: str = "other"
    figures: tuple[Figure, ...] = ()
    faults: tuple[str, ...] = ()  # of the first candidate
    doubt: float = 0
    left_out: Reason = ""  # An unclear item has a text, which is not fit to print.

    @property
    def printed(self) -> str:
        """Its text, unless it is left out."""
        return "" if self.left_out else self.text

    @property
    def outcome(self) -> Outcome:
        """Whether the decoder's first candidate passed the checks."""
        return "later candidate" if self.faults else "first candidate"


class Paragraph(NamedTuple):
    """The sentences that a group of posts gives, and why other posts gave none."""

    sentences: list[Sentence]
    left_out: dict[int, Reason]  # by the tweet's number

    @property
    def text(self) -> str:
        """The sentences, joined."""
        return " ".join(sentence.text for sentence in self.sentences)
