"""The paper's second part: two sentences at a time become one, where they belong together."""

from collections.abc import Sequence

from copydesk.eval.facts import QUALIFIERS, Checker
from copydesk.eval.figures import conflict, figures
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import Rewritten, rewrite
from copydesk.news.relations import related_pairs, without_repeats
from copydesk.news.restyle import Sentence
from copydesk.text import cues
from copydesk.text.words import STOPS, Word

_OUTCOMES = ("first candidate", "later candidate", "unchanged")


def merge_groups(
    model: Rewriter, checker: Checker, groups: Sequence[Sequence[Sentence]], eager: bool
) -> list[list[Sentence]]:
    """Each group with its repeats gone and its related sentences fused.

    If `eager`, the model is also offered neighbours that share no word, and what it has fused is
    offered again.
    """
    merged = [without_repeats(group, checker, strict=eager) for group in groups]
    declined: set[tuple[Word, ...]] = set()

    def may_join(a: Sentence, b: Sentence) -> bool:
        return _joined(a, b) not in declined and _is_safe(a.words, b.words)

    def faults(source: Sequence[Word], output: Sequence[Word]) -> list[str]:
        return checker.faults(source, output, whole=True)

    for _ in range(4 if eager else 1):
        pairs = [
            (group, i, j)
            for group in merged
            for i, j in related_pairs(group, checker, may_join, eager)
        ]
        sources = [_joined(group[i], group[j]) for group, i, j in pairs]
        results = rewrite(model, checker, sources, ("clauses", "news"), faults)
        for (group, i, j), source, result in zip(pairs, sources, results, strict=True):
            if result.words and _stops(result.words) < _stops(source):
                group[i], group[j] = _fused(group[i], group[j], result), Sentence([], ())
            else:
                declined.add(source)
        merged = [[sentence for sentence in group if sentence.words] for group in merged]
    return merged


def _is_safe(a: Sequence[Word], b: Sequence[Word]) -> bool:
    """In one sentence, two figures would blend, and "police said" or "if" would cover both."""
    scoped = (QUALIFIERS - cues.NEGATIONS) | {"?"}
    reaches = any(word.key in scoped for word in (*a, *b))
    return not reaches and not conflict(figures(a), figures(b))


def _joined(a: Sentence, b: Sentence) -> tuple[Word, ...]:
    stop = Word(".", ".", left=True)
    return tuple(w for s in (a, b) for w in s.words + [stop] * (s.words[-1].key not in STOPS))


def _stops(words: Sequence[Word]) -> int:
    return sum(word.key in STOPS for word in words[:-1])


def _fused(a: Sentence, b: Sentence, result: Rewritten) -> Sentence:
    outcome = max(a.outcome, b.outcome, result.outcome, key=_OUTCOMES.index)
    sources = tuple(sorted({*a.sources, *b.sources}))
    return Sentence(result.words, sources, outcome, a.faults + b.faults + result.faults)
