"""The paper's second part: two sentences at a time become one, where they belong together."""

from collections.abc import Sequence
from typing import get_args

from copydesk.eval.facts import Checker
from copydesk.eval.figures import conflict, figures
from copydesk.eval.fusion import Fusion
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import Job, Outcome, Rewritten, rewrite
from copydesk.news.relations import related_pairs
from copydesk.news.repeats import without_repeats
from copydesk.news.sentence import Sentence
from copydesk.text import cues
from copydesk.text.words import DASH, FULL_STOP, STOPS, Word

# What has been fused is offered again, so many times.
EAGER_ROUNDS = 3
_REACHING = {
    *cues.SAYING,
    *cues.DENIALS,
    *"""if unless believed thought feared doubt doubts doubted fear fears hope hopes hoped may might
    could would ? :""".split(),
}


def merge_groups(
    model: Rewriter, checker: Checker, groups: Sequence[Sequence[Sentence]], eager: bool
) -> list[list[Sentence]]:
    """Each group with its repeats gone and its related sentences fused.

    The model decides whether a related pair is one sentence or two. If `eager`, such a pair is one,
    and the model decides only about neighbours with nothing in common.
    """
    merged = [without_repeats(group, checker, strict=eager) for group in groups]
    tried: dict[tuple[Word, ...], Fusion] = {}

    def may_join(a: Sentence, b: Sentence) -> bool:
        if (*_closed(a), *_closed(b)) in tried or not _is_safe(a.words, b.words):
            return False
        if eager:
            return True
        # In a paragraph, two whole sentences gain nothing from an "and" between them.
        fusion = Fusion(_closed(a), _closed(b), checker)
        is_plain = not any(word.key in (";", DASH) for word in fusion.source)
        return is_plain and (fusion.same_subject or fusion.may_relate)

    def job(a: Sentence, b: Sentence, score: float) -> Job:
        fusion = Fusion(_closed(a), _closed(b), checker)
        tried[fusion.source] = fusion
        return Job(fusion.source, fusion.needs, fusion.glue, unbroken=eager and score > 0)

    def faults(job: Job, output: Sequence[Word]) -> list[str]:
        # Where the model leaves them apart, they stay as they were.
        return tried[job.source].faults(output) if _stops(output) < _stops(job.source) else []

    for _ in range(EAGER_ROUNDS if eager else 1):
        pairs = [(g, *pair) for g in merged for pair in related_pairs(g, checker, may_join, eager)]
        jobs = [job(group[i], group[j], score) for group, i, j, score in pairs]
        results = rewrite(model, checker, jobs, ("clauses", "news"), faults)
        for (group, i, j, _), one, result in zip(pairs, jobs, results, strict=True):
            if result.words and _stops(result.words) < _stops(one.source):
                group[i], group[j] = _fused(group[i], group[j], result), Sentence([], ())
        merged = [[sentence for sentence in group if sentence.words] for group in merged]
    return merged


def _is_safe(a: Sequence[Word], b: Sequence[Word]) -> bool:
    """In one sentence, two figures would blend, and "police said" or "if" would cover both."""
    reaches = any(word.key in _REACHING for word in (*a, *b))
    return not reaches and not conflict(figures(a), figures(b))


def _closed(sentence: Sentence) -> list[Word]:
    return sentence.words + [FULL_STOP] * (sentence.words[-1].key not in STOPS)


def _stops(words: Sequence[Word]) -> int:
    return sum(word.key in STOPS for word in words[:-1])


def _fused(a: Sentence, b: Sentence, result: Rewritten) -> Sentence:
    outcome = max(a.outcome, b.outcome, result.outcome, key=get_args(Outcome).index)
    sources = tuple(sorted({*a.sources, *b.sources}))
    return Sentence(result.words, sources, outcome, a.faults + b.faults + result.faults)
