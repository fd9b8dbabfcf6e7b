"""The paper's second part: two sentences at a time become one, where they belong together."""

from collections.abc import Sequence
from typing import get_args

from copydesk.eval.facts import QUALIFIERS, Checker
from copydesk.eval.figures import conflict, figures
from copydesk.eval.fusion import fusion_faults
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import Outcome, Rewritten, rewrite
from copydesk.news.relations import related_pairs, without_repeats
from copydesk.news.restyle import Sentence
from copydesk.text import cues
from copydesk.text.words import FULL_STOP, STOPS, Word

# What has been fused is offered again, so many times.
EAGER_ROUNDS = 3


def merge_groups(
    model: Rewriter, checker: Checker, groups: Sequence[Sequence[Sentence]], eager: bool
) -> list[list[Sentence]]:
    """Each group with its repeats gone and its related sentences fused.

    The model decides whether a related pair is one sentence or two. If `eager`, such a pair is one,
    and the model decides only about neighbours with nothing in common.
    """
    merged = [without_repeats(group, checker, strict=eager) for group in groups]
    seams: dict[tuple[Word, ...], int] = {}  # of each pair that has been tried

    def may_join(a: Sentence, b: Sentence) -> bool:
        return _joined(a, b) not in seams and _is_safe(a.words, b.words)

    def faults(source: Sequence[Word], output: Sequence[Word]) -> list[str]:
        if _stops(output) >= _stops(source):
            return []  # The model leaves them apart, and they stay as they were.
        seam = seams[tuple(source)]
        return checker.faults(source, output) or fusion_faults(
            source[:seam], source[seam:], output, checker
        )

    for _ in range(EAGER_ROUNDS if eager else 1):
        pairs = [
            (group, i, j, score)
            for group in merged
            for i, j, score in related_pairs(group, checker, may_join, eager)
        ]
        sources = [_joined(group[i], group[j]) for group, i, j, _ in pairs]
        unbroken = set()
        for source, (group, i, _, score) in zip(sources, pairs, strict=True):
            seams[source] = len(_closed(group[i]))
            unbroken |= {source} if eager and score else set()
        results = rewrite(model, checker, sources, ("clauses", "news"), faults, unbroken)
        for (group, i, j, _), source, result in zip(pairs, sources, results, strict=True):
            if result.words and _stops(result.words) < _stops(source):
                group[i], group[j] = _fused(group[i], group[j], result), Sentence([], ())
        merged = [[sentence for sentence in group if sentence.words] for group in merged]
    return merged


def _is_safe(a: Sequence[Word], b: Sequence[Word]) -> bool:
    """In one sentence, two figures would blend, and "police said" or "if" would cover both."""
    scoped = (QUALIFIERS - cues.NEGATIONS) | {"?", ":"}
    reaches = any(word.key in scoped for word in (*a, *b))
    return not reaches and not conflict(figures(a), figures(b))


def _joined(a: Sentence, b: Sentence) -> tuple[Word, ...]:
    return *_closed(a), *_closed(b)


def _closed(sentence: Sentence) -> list[Word]:
    return sentence.words + [FULL_STOP] * (sentence.words[-1].key not in STOPS)


def _stops(words: Sequence[Word]) -> int:
    return sum(word.key in STOPS for word in words[:-1])


def _fused(a: Sentence, b: Sentence, result: Rewritten) -> Sentence:
    outcome = max(a.outcome, b.outcome, result.outcome, key=get_args(Outcome).index)
    sources = tuple(sorted({*a.sources, *b.sources}))
    return Sentence(result.words, sources, outcome, a.faults + b.faults + result.faults)
