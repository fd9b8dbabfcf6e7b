"""A sentence whose brackets say what may go, and the shortenings that follow from them.

    Tenants {on the ground floor} must leave <by noon>[, the council said].

`[ ]` goes by default, `< >` under a tight budget, and `{ }` only at the price of the truth.
"""

from collections.abc import Collection, Iterator
from random import Random
from typing import NamedTuple

DETAIL, SPARE, TRAP = "[", "<", "{"
_OPENER = {"]": DETAIL, ">": SPARE, "}": TRAP}


class Span(NamedTuple):
    """A bracketed part, by its offsets in the plain sentence."""

    start: int
    end: int
    kind: str

    def holds(self, other: "Span") -> bool:
        """Whether the other span lies within this one."""
        return self.start <= other.start and other.end <= self.end


class Bracketed:
    """A marked sentence, as its plain text and its spans."""

    def __init__(self, marked: str):
        """Raises ValueError if the brackets do not pair."""
        self.plain = ""
        self.spans: list[Span] = []
        opened: list[tuple[int, str]] = []
        for character in marked:
            if character in _OPENER.values():
                opened.append((len(self.plain), character))
            elif character not in _OPENER:
                self.plain += character
            elif opened and opened[-1][1] == _OPENER[character]:
                self.spans.append(Span(opened.pop()[0], len(self.plain), _OPENER[character]))
            else:
                raise ValueError(f"a {character} closes nothing")
        if opened:
            raise ValueError(f"a {opened[-1][1]} is not closed")

    def without(self, spans: Collection[Span]) -> str:
        """The sentence with these spans deleted."""
        gone = {i for span in spans for i in range(span.start, span.end)}
        return " ".join("".join(c for i, c in enumerate(self.plain) if i not in gone).split())

    def of_kind(self, kind: str) -> list[Span]:
        """The spans that open with this bracket."""
        return [span for span in self.spans if span.kind == kind]

    def shortenings(self, rng: Random) -> Iterator[tuple[str, str]]:
        """Each with its mark: the default, a ladder of others, and a false one for each trap."""
        details, spares = self.of_kind(DETAIL), self.of_kind(SPARE)
        yield self.without(details), "best"
        order = rng.sample(details, len(details)) + rng.sample(spares, len(spares))
        rungs = [order[:n] for n in range(1, len(order) + 1)]
        yield from ((self.without(rung), "good") for rung in rungs)
        for trap in self.of_kind(TRAP):
            # A true twin differs from the false one in the trap alone.
            others = [span for span in rng.choice([details, *rungs]) if not span.holds(trap)]
            yield self.without(others), "good"
            yield self.without([*others, trap]), "false"
