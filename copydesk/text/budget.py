"""What `compress` is asked for, and what it answers."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, NamedTuple

from copydesk.errors import InputError
from copydesk.text.tokens import count_words, first_words

STYLES = ("sentence", "headline")
MAX_BEAM, MAX_RATIO = 256, 100
HALF = 0.5  # the ratio of a model that needs a budget, if it is given none

Outcome = Literal["shortened", "unchanged", "phrase"]


class Compressed(NamedTuple):
    """A line and its shortened text."""

    source: str
    text: str
    is_phrase: bool = False  # no true sentence fitted a hard limit, so the text claims nothing

    @property
    def outcome(self) -> Outcome:
        """What became of the line, as `compress --json` reports it."""
        if self.is_phrase:
            return "phrase"
        return "unchanged" if self.text.strip() == self.source.strip() else "shortened"


@dataclass(frozen=True)
class Settings:
    """The length and style that `compress` is asked for."""

    words: int | None = None
    ratio: float | None = None  # used when `words` is None
    style: str = "sentence"
    beam: int | None = None  # None is the model's own
    constrained: bool = True  # false only to measure the countdown: budgets may then be passed
    chars: int | None = None  # in place of `words` and `ratio`
    keep: tuple[str, ...] = ()  # words and phrases that must stay

    def __post_init__(self) -> None:
        for name, value in (("words", self.words), ("chars", self.chars), ("beam", self.beam)):
            if value is not None and not (isinstance(value, Integral) and value >= 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}")
        ratio = self.ratio
        if ratio is not None and not (isinstance(ratio, Real) and 0 < ratio <= MAX_RATIO):
            raise InputError(f"ratio must be above 0 and at most {MAX_RATIO}, not {self.ratio!r}")
        if self.words and self.chars:
            raise InputError("give words or chars, not both")
        if self.style not in STYLES:
            raise InputError(f"style must be {' or '.join(STYLES)}, not {self.style!r}")
        if (self.beam or 1) > MAX_BEAM:
            raise InputError(f"beam must be at most {MAX_BEAM}, not {self.beam}")
        if not all(map(count_words, self.keep)):
            raise InputError("each text to keep needs a word")

    @property
    def is_limited(self) -> bool:
        """Whether a hard limit was given."""
        return bool(self.words or self.chars or self.ratio)

    def budget(self, line: str) -> int:
        """A line's budget in words. For one in characters, the most that are worth trying."""
        if self.chars:
            fits = len(line) <= self.chars
            return count_words(line) if fits else max(1, fewer_words(line, self.chars + 12))
        return self.words or max(1, round((self.ratio or HALF) * count_words(line)))

    def truncated(self, text: str, source: str) -> str:
        """The whole words at the start of `text` that fit the budget of `source`."""
        if self.chars:
            return text if len(text) <= self.chars else text[: self.chars + 1].rpartition(" ")[0]
        budget = self.budget(source)
        return text if count_words(text) <= budget else first_words(text, budget)


def fewer_words(text: str, chars: int) -> int:
    """Fewer words than the text has, and about as many as would fill so many characters."""
    words = count_words(text)
    return min(words - 1, words * chars // len(text) + 1)
