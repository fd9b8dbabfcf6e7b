"""The cuts that have been proposed for one sentence, and the choice among them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from copydesk.editor.checks import cuts_a_quotation, deletion_faults
from copydesk.editor.deletion import Cut, Spelled
from copydesk.editor.rendering import rendered, with_paired_marks
from copydesk.text.tokens import count_words, is_word, words_in

# Hazards and doubts are in nats. These were chosen on marked outputs for held-out sentences.
TRAP_WEIGHT = 0.3  # of the chance that a deleted word is a trap, within the hazard of false
FALSE_WEIGHT = 3  # A cut's risk is its hazard of being unprintable, plus this times that of false,
DOUBT_WEIGHT = 0.02  # plus this times the decoder's own doubt.
SURE = 0.45  # A greedy cut with less risk is taken at once.
AIM, AIM_RISK = 0.5, 1.5  # With no limit: the share to delete, and the risk that this is worth.
MOST_FALSE, MOST_RISK = 0.55, 3.0  # Past either, a cut is never printed.


class Limit(NamedTuple):
    """The most words or characters that a shortening may have."""

    words: int  # with `chars`, only a guess at how many will fit
    chars: int | None = None

    def holds(self, text: str) -> bool:
        """Whether a text fits."""
        return count_words(text) <= self.words if self.chars is None else len(text) <= self.chars

    def size(self, unit: str) -> int:
        """What a unit takes of `room`. In characters, a word brings its space."""
        return is_word(unit) + (0 if self.chars is None else len(unit))

    @property
    def room(self) -> int:
        """The limit, in the measure of `size`."""
        return self.words if self.chars is None else self.chars + 1


class Job(NamedTuple):
    """One sentence to shorten, and how."""

    sentence: Spelled
    style: str
    limit: Limit | None
    keep: frozenset[int] = frozenset()  # the places of units that must stay
    is_english: bool = True


@dataclass
class Proposal:
    """A cut's text, and what the decoder and the critic make of it."""

    text: str
    doubt: float  # the decoder's: -log of its probability
    false: float = 0  # the critic's hazards
    unprintable: float = 0

    @property
    def risk(self) -> float:
        """The weighted sum of its hazards and its doubt."""
        return self.unprintable + FALSE_WEIGHT * self.false + DOUBT_WEIGHT * self.doubt


@dataclass
class Case:
    """A job, and the cuts that have been proposed for it."""

    job: Job
    number: int  # in its batch
    proposals: dict[Cut, Proposal] = field(default_factory=dict)

    def offer(self, cut: Cut, doubt: float, style: str) -> bool:
        """Add a cut, if it is new and passes the exact checks. Gives whether it was added."""
        units, limit = self.job.sentence.units, self.job.limit
        cut = with_paired_marks(units, cut)
        if cut in self.proposals or not self.job.keep <= {place for place, _ in cut}:
            return False
        if any(deletion_faults(units, cut)) or (limit is None and cuts_a_quotation(units, cut)):
            return False
        text = rendered(units, cut, style)
        if not count_words(text) or (limit and not limit.holds(text)):
            return False
        self.proposals[cut] = Proposal(text, doubt)
        return True

    @property
    def is_settled(self) -> bool:
        """Whether a cut is so safe that the search can stop."""
        return any(proposal.risk < SURE for proposal in self.proposals.values())

    def best(self) -> Proposal | None:
        """The cut to print; None if none is safe, or if none is worth its risk."""
        length = words_in(self.job.sentence.units)

        def cost(one: Proposal) -> float:
            saved = 0 if self.job.limit else 1 - count_words(one.text) / length
            return one.risk - AIM_RISK * min(saved / AIM, 1)

        safe = (p for p in self.proposals.values() if p.false < MOST_FALSE and p.risk < MOST_RISK)
        best = min(safe, key=cost, default=None)
        is_needed = self.job.limit or self.job.style == "headline"
        return best if best and (is_needed or cost(best) < 0) else None
