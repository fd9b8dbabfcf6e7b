"""Shortening one sentence: the decoder proposes cuts, and the checks and the critic dispose.

1. The greedy cut stands if the critic is sure of it.
2. Otherwise more are proposed, and the one with the best balance of risk and length is taken: a
   beam search's cuts; those with deleted runs put back; and, under a limit, shortcuts through the
   cut that the decoder would write with none.
3. If none is safe, the sentence stays whole; or, under a limit, gives way to a noun phrase.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from copydesk.editor.critic import TRAP, Candidate
from copydesk.editor.deletion import Cut, DeletionGuide
from copydesk.editor.model import SOURCE_STYLE, Editor
from copydesk.editor.neighbours import shortcuts, with_gaps_filled
from copydesk.editor.proposals import TRAP_WEIGHT, Case, Job
from copydesk.nn.search import ranking
from copydesk.nn.subwords import END
from copydesk.nn.taps import tell
from copydesk.rewriter.decoding import batches_by_length, searching
from copydesk.rewriter.drafts import Drafts
from copydesk.text.tokens import detokenize, words_in

JUDGED = 128  # cuts at a time
FILLED = 2.0  # the doubt that is added to a cut for putting runs back, in nats


class Short(NamedTuple):
    """A job's result: a shorter sentence, a phrase, or the whole sentence."""

    text: str
    is_phrase: bool = False
    is_whole: bool = False


def shorten(model: Editor, jobs: Sequence[Job], beam: int) -> list[Short]:
    """Each job's result. Sentences of like length share a batch."""
    shorts = [_without_the_model(job) for job in jobs]
    lengths = {i: len(job.sentence.ids) for i, job in enumerate(jobs) if _needs_model(model, job)}
    for batch in batches_by_length(lengths, beam):
        with searching(model):
            found = _Desk(model, [jobs[i] for i in batch]).shorten(beam)
        for i, short in zip(batch, found, strict=True):
            shorts[i] = short or shorts[i]
    return shorts


def _needs_model(model: Editor, job: Job) -> bool:
    units = job.sentence.units
    if len(job.sentence.ids) > model.config.positions - 2:
        return False
    if job.limit:
        return words_in(units) > 0 and not job.limit.holds(detokenize(units))
    return job.is_english and words_in(units) > 2


def _without_the_model(job: Job) -> Short:
    """The whole sentence if it may stand; or else the words to keep, or the longest that fits."""
    units, limit = job.sentence.units, job.limit
    if limit is None or limit.holds(detokenize(units)):
        return Short(detokenize(units), is_whole=True)
    fitting = (unit.text for unit in units if unit.is_word and limit.holds(unit.text))
    kept = detokenize(units[i] for i in sorted(job.keep))
    return Short(kept or max(fitting, key=len, default=""), is_phrase=True)


class _Noted(Drafts):
    """A greedy search that keeps each step's scores."""

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self.steps: list[list[np.ndarray]] = [[] for _ in self.owners]

    def scores(self, normalised: bool) -> Tensor:
        scores = super().scores(normalised)
        for owner, row in zip(self.owners.tolist(), scores.cpu().numpy(), strict=True):
            self.steps[owner].append(row)
        return scores

    def jumps(self, b: int, pieces: Sequence[Sequence[int]]) -> list[list[float]]:
        """Where each of an output's units was due, and at its end: the doubt about each."""
        due = [self.steps[b][step] for step in accumulate(map(len, pieces), initial=0)]
        columns = [self.places[b][token] for token in (*(piece[0] for piece in pieces), END)]
        return (-np.stack(due)[:, columns]).tolist()


class _Desk:
    """One batch. Its sentences are encoded once, for every search and for the critic."""

    def __init__(self, model: Editor, jobs: Sequence[Job]):
        self.model, self.cases = model, [Case(job, number) for number, job in enumerate(jobs)]
        text = model.framed([job.sentence.ids for job in jobs], [SOURCE_STYLE] * len(jobs))
        self.encoded = model.encode(text)
        self.source = model.remember(text, self.encoded)
        self.starts = text.segments.starts.tolist()
        self.traps = model.critic.roles(self.encoded).softmax(dim=1)[:, TRAP].tolist()

    def shorten(self, beam: int) -> list[Short | None]:
        english = [case for case in self.cases if case.job.is_english]
        self._propose(english, beam=1)
        self._judge(english)
        unsettled = [case for case in english if not case.is_settled]
        self._propose(unsettled, beam)
        self._propose_shortcuts([case for case in unsettled if case.job.limit])
        self._judge(unsettled)
        best = [case.best() for case in self.cases]
        phrases = self._phrases([c for c in self.cases if c.job.limit and not best[c.number]], beam)
        return [Short(one.text) if one else phrases.get(n) for n, one in enumerate(best)]

    def _propose(self, cases: Sequence[Case], beam: int) -> None:
        for case, cuts in zip(cases, self._search(cases, beam)[1], strict=True):
            units, style = case.job.sentence.units, case.job.style
            for doubt, cut in cuts:
                case.offer(cut, doubt, style)
            for doubt, cut in cuts if beam > 1 else ():
                for longer in with_gaps_filled(cut, [unit.text for unit in units]):
                    case.offer(longer, doubt + FILLED, style)

    def _propose_shortcuts(self, cases: Sequence[Case]) -> None:
        free = [Case(case.job._replace(limit=None), case.number) for case in cases]
        drafts, found = self._search(free, 1, _Noted)
        for b, (case, cuts) in enumerate(zip(cases, found, strict=True)):
            sentence, style, limit, *_ = case.job
            assert limit is not None
            for _, cut in cuts:
                jumps = drafts.jumps(b, [sentence.spell(*unit) for unit in cut])
                for doubt, shorter in shortcuts(cut, jumps, limit.size, limit.room):
                    case.offer(shorter, doubt, style)

    def _phrases(self, cases: Sequence[Case], beam: int) -> dict[int, Short]:
        fresh = [Case(case.job._replace(style="phrase"), case.number) for case in cases]
        found = {}
        for case, cuts in zip(fresh, self._search(fresh, beam)[1], strict=True):
            if any(case.offer(cut, doubt, "phrase") for doubt, cut in cuts):
                (proposal,) = case.proposals.values()
                found[case.number] = Short(proposal.text, is_phrase=True)
        return found

    def _search(
        self, cases: Sequence[Case], beam: int, kind: type[Drafts] = Drafts
    ) -> tuple[Any, list[list[tuple[float, Cut]]]]:
        """The finished drafts, and each case's cuts with their doubt."""
        if not cases:
            return None, []
        model, jobs = self.model, [case.job for case in cases]
        drafts = kind(
            model,
            [job.sentence.ids for job in jobs],
            SOURCE_STYLE,
            [model.style(job.style) for job in jobs],
            [job.limit.words if job.limit else None for job in jobs],
            [DeletionGuide(job.sentence, job.style, job.keep) for job in jobs],
            self.source.of([case.number for case in cases]),
        )
        found = []
        for b, (job, ranked) in enumerate(zip(jobs, ranking(drafts, beam, beam), strict=True)):
            written = ((-score, drafts.ids(b, columns).tolist()) for score, columns in ranked)
            cuts = (
                (doubt, job.sentence.cut_of(ids, job.style, job.keep)) for doubt, ids in written
            )
            found.append([(doubt, cut) for doubt, cut in cuts if cut])
        return drafts, found

    def _worst_trap(self, case: Case, cut: Cut) -> float:
        """The highest chance, among the deleted words, that the truth needs one."""
        sentence, kept = case.job.sentence, {place for place, _ in cut}
        rows = accumulate(map(len, sentence.pieces), initial=self.starts[case.number] + 1)
        units = enumerate(zip(sentence.units, rows, strict=False))
        return max(
            (self.traps[row] for i, (u, row) in units if u.is_word and i not in kept), default=0
        )

    def _judge(self, cases: Sequence[Case]) -> None:
        new = [(c, cut, p) for c in cases for cut, p in c.proposals.items() if not p.unprintable]
        for start in range(0, len(new), JUDGED):
            some = new[start : start + JUDGED]
            candidates = [
                Candidate(case.number, case.job.sentence.fates(cut), case.job.style == "headline")
                for case, cut, _ in some
            ]
            model = self.model
            hazards = model.critic(self.encoded, self.source.segments, candidates, model.backend)
            for (case, cut, proposal), totals in zip(
                some, hazards.sum(dim=1).tolist(), strict=True
            ):
                proposal.false, proposal.unprintable = totals
                proposal.false += TRAP_WEIGHT * self._worst_trap(case, cut)
            tell("judged", None)
