"""Rewriting that can be trusted: a guided search, and every candidate checked."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.needs import PARTINGS, Need
from copydesk.models.folder import Model
from copydesk.models.generation import candidates
from copydesk.models.rewriter import Rewriter
from copydesk.news.guide import Piece, SourceGuide
from copydesk.news.polish import in_words
from copydesk.nn.taps import batch_size
from copydesk.text.endings import marks_for
from copydesk.text.errors import InputError
from copydesk.text.words import JOINT, TAG, Word

# The first candidate is greedy. Only where it fails are these searched for.
BEAM = 6
BATCH = 64
# Longer sources are unlike any in training, and are left as they are.
MAX_WORDS = 90

_PAUSES = (",", "and", "&", *PARTINGS)

Outcome = Literal["first candidate", "later candidate", "source", "quoted"]


class Job(NamedTuple):
    source: tuple[Word, ...]
    needs: tuple[Need, ...]
    glue: frozenset[str]  # the words that may be added
    unbroken: bool = False  # whether it must become one sentence


class Rewritten(NamedTuple):
    words: list[Word]  # none if every candidate failed
    outcome: Outcome
    faults: tuple[str, ...] = ()  # of the first candidate


def as_rewriter(model: Model, *styles: str) -> Rewriter:
    if not isinstance(model, Rewriter) or not model.decoder:
        raise InputError("this model cannot rewrite; `copydesk train write` makes one that can")
    for style in styles:
        model.style(style)
    return model


def rewrite(
    model: Rewriter,
    checker: Checker,
    jobs: Sequence[Job],
    styles: tuple[str, str],
    faults: Callable[[Job, Sequence[Word]], list[str]],
) -> list[Rewritten]:
    """Each job's best candidate that has no faults."""
    results = dict.fromkeys(jobs, Rewritten([], "source", ("is too long",)))
    pending = [job for job in results if len(job.source) <= MAX_WORDS]
    for job, outputs in _search(model, checker, pending, styles, 1):
        words = next(outputs, [])
        found = tuple(faults(job, words))
        results[job] = (
            Rewritten([], "source", found) if found else Rewritten(words, "first candidate")
        )
    pending = [job for job in pending if not results[job].words]
    for job, outputs in _search(model, checker, pending, styles, BEAM):
        if words := next((words for words in outputs if not faults(job, words)), []):
            results[job] = Rewritten(words, "later candidate", results[job].faults)
    return [results[job] for job in jobs]


def _search(
    model: Rewriter, checker: Checker, jobs: Sequence[Job], styles: tuple[str, str], beam: int
) -> Iterator[tuple[Job, Iterator[list[Word]]]]:
    subwords, style_ids = model.subwords, (model.style(styles[0]), model.style(styles[1]))
    size = batch_size(BATCH)
    pending = iter(sorted(jobs, key=lambda job: len(job.source)) if size > 1 else jobs)
    while batch := list(islice(pending, size)):
        keys = [*{word.key for job in batch for word in job.source}.union(*(j.glue for j in batch))]
        spell = dict(zip(keys, map(tuple, subwords.encode(keys)), strict=True))
        fitting, sentences, guides = [], [], []
        for job in batch:
            ids = [i for word in job.source for i in spell[word.key]]
            if len(ids) <= model.config.positions - 2:
                pieces, spellings = _pieces(job, spell, checker), [spell[key] for key in job.glue]
                guides.append(SourceGuide(pieces, spellings, spell["."], job.unbroken))
                fitting.append(job)
                sentences.append(ids)
        found = candidates(model, sentences, style_ids, guides, beam) if guides else []
        for job, ranked in zip(fitting, found, strict=True):
            yield job, (in_words(subwords.decode(i), job.source, checker.lexicon) for i in ranked)


def _pieces(job: Job, spell: dict[str, tuple[int, ...]], checker: Checker) -> list[Piece]:
    """The source's hashtag marks are not offered: in news they are gone."""
    pieces, paused, depth = [], True, 0
    for i, (word, need) in enumerate(zip(job.source, job.needs, strict=True)):
        marks = marks_for(word.key, checker.lexicon) if checker.may_change(job.source, i) else ""
        if need.offered and word.key not in (TAG, JOINT):
            pieces.append(Piece(spell[word.key], need, marks, paused and i > 0))
        depth += (word.key in ("(", "[")) - (word.key in (")", "]"))
        paused = depth < 1 and (word.key in _PAUSES or (paused and i > 0 and not need.required))
    return pieces
