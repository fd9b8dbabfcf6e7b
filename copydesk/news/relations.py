"""Which sentences belong together, and which disagree."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from copydesk.eval.facts import Checker
from copydesk.eval.figures import Figure, conflict, tolls
from copydesk.eval.needs import is_name
from copydesk.news.sentence import Sentence
from copydesk.text import cues

# Two sentences are related if they share this much of the shorter.
RELATED = 1 / 3
MAX_FUSED_WORDS = 45
_COMPARED = 30  # sentences for each shared word


def related_pairs(
    sentences: Sequence[Sentence],
    checker: Checker,
    may_join: Callable[[Sentence, Sentence], bool],
    neighbours: bool,
) -> Iterator[tuple[int, int, float]]:
    """Pairs and their scores, the most related first. No sentence is in two pairs."""
    roots, index = [frozenset(checker.content(s.words)) for s in sentences], Index()
    scores: dict[tuple[int, int], float] = {}
    for j, own in enumerate(roots):
        if j and sentences[j].words[0].key in (*cues.PRONOUNS, "this", "these"):
            # It can only mean the sentence before it.
            is_close = neighbours or set(sentences[j].sources) & set(sentences[j - 1].sources)
            scores |= {(j - 1, j): 1} if is_close else {}
        else:
            # Two sentences that share no word, and each name something, are two stories.
            if neighbours and j and not all(map(_has_name, sentences[j - 1 : j + 1])):
                scores[j - 1, j] = 0
            for i in index.near(own):
                share = len(own & roots[i]) / min(len(own), len(roots[i]))
                scores |= {(i, j): share} if neighbours or share >= RELATED else {}
        index.add(j, own)
    used: set[int] = set()
    for i, j in sorted(scores, key=lambda pair: -scores[pair]):
        fits = neighbours or len(sentences[i].words) + len(sentences[j].words) <= MAX_FUSED_WORDS
        if not {i, j} & used and fits and may_join(sentences[i], sentences[j]):
            used |= {i, j}
            yield i, j, scores[i, j]


def disagreeing(sentences: Sequence[Sentence], checker: Checker) -> Iterator[bool]:
    """For each: whether an earlier one, from other tweets, gave the same toll another figure."""
    first: dict[tuple[str, str], tuple[Sentence, list[Figure]]] = {}
    for sentence in sentences:
        own = tolls(sentence.words)
        rivals = [first.setdefault(figure.kind, (sentence, own)) for figure in own]
        yield any(
            conflict(own, theirs) and not elsewhere(sentence, other, checker)
            for other, theirs in rivals
            if not set(sentence.sources) & set(other.sources)
        )


def elsewhere(a: Sentence, b: Sentence, checker: Checker) -> bool:
    """Whether both name places, and no place is in both."""
    own, theirs = a.places(checker), b.places(checker)
    return bool(own and theirs) and not own & theirs


class Index:
    """A sentence is compared only with a few that share its words, so time stays linear."""

    def __init__(self) -> None:
        self.holders: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, number: int, roots: frozenset[str]) -> None:
        for root in roots:
            self.holders[root].append(number)

    def near(self, roots: frozenset[str]) -> list[int]:
        """Those that share the most words, first."""
        shared = Counter(n for root in roots for n in self.holders[root][-_COMPARED:])
        return sorted(shared, key=lambda n: (-shared[n], n))[:_COMPARED]


def _has_name(sentence: Sentence) -> bool:
    return any(map(is_name, sentence.words))
