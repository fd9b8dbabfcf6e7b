"""Shortening one sentence: the decoder proposes cuts, and the checks and the critic dispose.

1. The greedy cut stands if the critic is sure of it.
2. Otherwise a beam search proposes more, each is also tried with deleted runs put back, and the
   one with the best balance of risk and length is taken.
3. If none is safe, the sentence stays whole; or, under a limit, gives way to a noun phrase.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby
from typing import NamedTuple

from copydesk.models.editor.checks import cuts_a_quotation, deletion_faults
from copydesk.models.editor.critic import Candidate
from copydesk.models.editor.deletion import Cut, DeletionGuide, Spelled
from copydesk.models.editor.model import SOURCE_STYLE, Editor
from copydesk.models.editor.rendering import rendered, with_paired_marks
from copydesk.models.generation import batches_by_length, searching
from copydesk.models.rewriter_drafts import Drafts
from copydesk.models.search import ranking
from copydesk.nn.taps import tell
from copydesk.text.tokens import count_words, detokenize, words_in

# The critic's hazards, in nats. These were chosen on held-out marked sentences.
SURE = 0.25  # A greedy cut with no more risk than this is taken at once.
FALSE_WEIGHT = 3  # A cut's risk is its hazard of being unprintable, plus this times that of false.
LENGTH_WEIGHT = 2.5  # With no limit, the risk that is worth running to delete the whole sentence.
DOUBT_WEIGHT = 0.1  # of the decoder's own doubt
MOST_FALSE, MOST_UNPRINTABLE = 0.35, 2.0  # Past either, a cut is never printed.
MOST_GAPS = 5  # the longest deleted runs of a cut, which are tried put back


class Limit(NamedTuple):
    words: int  # with `chars`, only a guess at how many will fit
    chars: int | None = None

    def holds(self, text: str) -> bool:
        return count_words(text) <= self.words if self.chars is None else len(text) <= self.chars


class Job(NamedTuple):
    sentence: Spelled
    style: str
    limit: Limit | None
    keep: frozenset[int] = frozenset()  # the places of units that must stay
    is_english: bool = True


class Short(NamedTuple):
    text: str
    is_phrase: bool = False
    is_whole: bool = False


@dataclass
class Proposal:
    text: str
    doubt: float  # the decoder's: -log of its probability
    false: float = 0  # the critic's hazards
    unprintable: float = 0

    @property
    def risk(self) -> float:
        return self.unprintable + FALSE_WEIGHT * self.false


@dataclass
class _Case:
    job: Job
    number: int  # in its batch
    proposals: dict[Cut, Proposal] = field(default_factory=dict)

    def offer(self, cut: Cut, doubt: float, style: str) -> bool:
        """Whether it is new, and passes the exact checks."""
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

    def best(self) -> Proposal | None:
        """None if no cut is safe, or if none is worth its risk."""
        length = words_in(self.job.sentence.units)

        def cost(one: Proposal) -> float:
            saved = 0 if self.job.limit else 1 - count_words(one.text) / length
            return one.risk + DOUBT_WEIGHT * one.doubt - LENGTH_WEIGHT * saved

        proposals = self.proposals.values()
        safe = (p for p in proposals if p.false < MOST_FALSE and p.unprintable < MOST_UNPRINTABLE)
        best = min(safe, key=cost, default=None)
        is_needed = self.job.limit or self.job.style == "headline"
        return best if best and (is_needed or cost(best) < 0) else None

    @property
    def is_settled(self) -> bool:
        return any(proposal.risk < SURE for proposal in self.proposals.values())


def shorten(model: Editor, jobs: Sequence[Job], beam: int) -> list[Short]:
    shorts = [_without_the_model(job) for job in jobs]
    lengths = {i: len(job.sentence.ids) for i, job in enumerate(jobs) if _needs_model(model, job)}
    for batch in batches_by_length(lengths):
        with searching(model):
            found = _Desk(model, [jobs[i] for i in batch]).shorten(beam)
        for i, short in zip(batch, found, strict=True):
            shorts[i] = short or shorts[i]
    return shorts


def _needs_model(model: Editor, job: Job) -> bool:
    is_readable = len(job.sentence.ids) <= model.config.positions - 2
    is_wanted = not job.limit.holds(detokenize(job.sentence.units)) if job.limit else job.is_english
    return is_readable and is_wanted and words_in(job.sentence.units) > 0


def _without_the_model(job: Job) -> Short:
    """The whole sentence if it may stand; or else the words to keep, or the longest that fits."""
    units, limit = job.sentence.units, job.limit
    if limit is None or limit.holds(detokenize(units)):
        return Short(detokenize(units), is_whole=True)
    fitting = (unit.text for unit in units if unit.is_word and limit.holds(unit.text))
    kept = detokenize(units[i] for i in sorted(job.keep))
    return Short(kept or max(fitting, key=len, default=""), is_phrase=True)


class _Desk:
    """One batch. Its sentences are encoded once, for every search and for the critic."""

    def __init__(self, model: Editor, jobs: Sequence[Job]):
        self.model, self.cases = model, [_Case(job, number) for number, job in enumerate(jobs)]
        text = model.framed([job.sentence.ids for job in jobs], [SOURCE_STYLE] * len(jobs))
        self.encoded = model.encode(text)
        self.source = model.remember(text, self.encoded)

    def shorten(self, beam: int) -> list[Short | None]:
        english = [case for case in self.cases if case.job.is_english]
        self._propose(english, beam=1)
        self._propose([case for case in english if not case.is_settled], beam)
        # Asked for fewer words, the decoder may find another sentence, and not a broken one.
        self._propose([c for c in english if c.job.limit and not c.is_settled], beam, fewer=2)
        best = [case.best() for case in self.cases]
        phrases = self._phrases([c for c in self.cases if c.job.limit and not best[c.number]], beam)
        return [Short(one.text) if one else phrases.get(n) for n, one in enumerate(best)]

    def _propose(self, cases: Sequence[_Case], beam: int, fewer: int = 0) -> None:
        for case, cuts in zip(cases, self._search(cases, None, beam, fewer), strict=True):
            units, style = case.job.sentence.units, case.job.style
            for doubt, cut in cuts:
                case.offer(cut, doubt, style)
            for doubt, cut in cuts if beam > 1 else ():
                for longer in _with_gaps_filled(cut, [unit.text for unit in units]):
                    case.offer(longer, doubt + 1, style)
        self._judge(cases)

    def _phrases(self, cases: Sequence[_Case], beam: int) -> dict[int, Short]:
        found = {}
        for case, cuts in zip(cases, self._search(cases, "phrase", beam), strict=True):
            case.proposals.clear()
            if any(case.offer(cut, doubt, "phrase") for doubt, cut in cuts):
                (proposal,) = case.proposals.values()
                found[case.number] = Short(proposal.text, is_phrase=True)
        return found

    def _search(
        self, cases: Sequence[_Case], style: str | None, beam: int, fewer: int = 0
    ) -> list[list[tuple[float, Cut]]]:
        """Each case's cuts, with their doubt. With no `style`, each is in its job's own."""
        if not cases:
            return []
        model, jobs = self.model, [case.job for case in cases]
        styles = [style or job.style for job in jobs]
        drafts = Drafts(
            model,
            [job.sentence.ids for job in jobs],
            SOURCE_STYLE,
            [model.style(name) for name in styles],
            [max(job.limit.words - fewer, 1) if job.limit else None for job in jobs],
            [DeletionGuide(j.sentence, s, j.keep) for j, s in zip(jobs, styles, strict=True)],
            self.source.of([case.number for case in cases]),
        )
        found = []
        for b, ranked in enumerate(ranking(drafts, beam, beam)):
            written = ((score, drafts.ids(b, columns).tolist()) for score, columns in ranked)
            sentence, keep = jobs[b].sentence, jobs[b].keep
            cuts = ((score, sentence.cut_of(ids, styles[b], keep)) for score, ids in written)
            found.append([(-score, cut) for score, cut in cuts if cut])
        return found

    def _judge(self, cases: Sequence[_Case]) -> None:
        new = [(c, cut, p) for c in cases for cut, p in c.proposals.items() if not p.unprintable]
        if not new:
            return
        candidates = [
            Candidate(case.number, case.job.sentence.fates(cut), case.job.style == "headline")
            for case, cut, _ in new
        ]
        model = self.model
        hazards = model.critic(self.encoded, self.source.segments, candidates, model.backend)
        for (_, _, proposal), totals in zip(new, hazards.sum(dim=1).tolist(), strict=True):
            proposal.false, proposal.unprintable = totals
        tell("judged", [proposal for _, _, proposal in new])


def _with_gaps_filled(cut: Cut, texts: Sequence[str]) -> Iterator[Cut]:
    """The cut with one or two of its deleted runs put back."""
    forms = dict(cut)
    runs = groupby(range(len(texts)), forms.__contains__)
    gaps = sorted((list(run) for is_kept, run in runs if not is_kept), key=len)[-MOST_GAPS:]
    for filled in (*combinations(gaps, 1), *combinations(gaps, 2)):
        yield tuple(sorted((forms | {i: texts[i] for gap in filled for i in gap}).items()))
