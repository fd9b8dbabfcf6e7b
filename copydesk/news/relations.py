"""Which sentences tell the same fact, which belong together, and which disagree.

A sentence is compared only with a few that share its rarest words, so time stays linear.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.figures import MEASURE_OF, Figure, conflict, figures, is_number, tolls
from copydesk.news.restyle import Sentence
from copydesk.text import cues

# A sentence is a repeat if another tells this share of it, and all of its figures.
TOLD = 0.6
# Two sentences are related if they share this much of the shorter.
RELATED = 0.2
MAX_FUSED_WORDS = 45
_COMPARED = 30  # sentences for each shared word
_STANCE = cues.NEGATIONS | cues.DENIALS | cues.HEDGES


class _Gist(NamedTuple):
    roots: frozenset[str]
    names: frozenset[str]
    numbers: frozenset[str | float]
    figures: list[Figure]
    stance: frozenset[str]  # its negations, denials and hedges
    speaks: bool


def without_repeats(
    sentences: Sequence[Sentence], checker: Checker, strict: bool
) -> list[Sentence]:
    """A repeat gives its sources to the fuller sentence. If `strict`, it has no word of its own."""
    gists = [_gist(sentence, checker) for sentence in sentences]
    kept: dict[int, set[int]] = {}
    index, told = _Index(), set[str]()
    for i in sorted(range(len(gists)), key=lambda i: -len(gists[i].roots)):
        near = index.near(gists[i].roots)
        same = next((j for j in near if _repeats(gists[i], gists[j], told, strict)), i)
        kept.setdefault(same, set()).update(sentences[i].sources)
        if same == i:
            index.add(i, gists[i].roots)
            told |= gists[i].roots
    return [sentences[i]._replace(sources=tuple(sorted(kept[i]))) for i in sorted(kept)]


def related_pairs(
    sentences: Sequence[Sentence],
    checker: Checker,
    may_join: Callable[[Sentence, Sentence], bool],
    neighbours: bool,
) -> Iterator[tuple[int, int, float]]:
    """Pairs and their scores, the most related first. No sentence is in two pairs."""
    gists, index = [_gist(sentence, checker) for sentence in sentences], _Index()
    scores: dict[tuple[int, int], float] = {}
    for j, gist in enumerate(gists):
        if j and sentences[j].words[0].key in cues.PRONOUNS:
            # It can only mean the sentence before it.
            is_close = neighbours or set(sentences[j].sources) & set(sentences[j - 1].sources)
            scores |= {(j - 1, j): 1} if is_close else {}
        else:
            scores |= {(j - 1, j): 0} if neighbours and j else {}
            for i in index.near(gist.roots):
                share = len(gist.roots & gists[i].roots) / min(len(gist.roots), len(gists[i].roots))
                scores |= {(i, j): share} if share >= RELATED else {}
        index.add(j, gist.roots)
    used: set[int] = set()
    for i, j in sorted(scores, key=lambda pair: -scores[pair]):
        fits = neighbours or len(sentences[i].words) + len(sentences[j].words) <= MAX_FUSED_WORDS
        if not {i, j} & used and fits and may_join(sentences[i], sentences[j]):
            used |= {i, j}
            yield i, j, scores[i, j]


def disagreeing(sentences: Sequence[Sentence]) -> Iterator[bool]:
    """For each: whether an earlier one, from other tweets, gave the same toll another figure."""
    first: dict[str, tuple[Sentence, list[Figure]]] = {}
    for sentence in sentences:
        own = tolls(sentence.words)
        rivals = [first.setdefault(figure.measure, (sentence, own)) for figure in own]
        yield any(
            conflict(own, theirs) and not set(sentence.sources) & set(other.sources)
            for other, theirs in rivals
        )


class _Index:
    def __init__(self) -> None:
        self.holders: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, number: int, roots: frozenset[str]) -> None:
        for root in roots:
            self.holders[root].append(number)

    def near(self, roots: frozenset[str]) -> list[int]:
        """Those that share the most words, first."""
        shared = Counter(n for root in roots for n in self.holders[root][-_COMPARED:])
        return sorted(shared, key=lambda n: (-shared[n], n))[:_COMPARED]


def _gist(sentence: Sentence, checker: Checker) -> _Gist:
    words = sentence.words
    found = figures(words)
    counted = {figure.place for figure in found}
    # "Kills", "dead" and "toll" are one word here, and so are "3k" and "3,000".
    plain = [
        word._replace(key=MEASURE_OF.get(word.key, word.key))
        for word in words
        if not is_number(word.key) and word.key not in cues.SAYING | cues.BOUNDS
    ]
    others = {w.key for i, w in enumerate(words) if is_number(w.key) and i not in counted}
    return _Gist(
        frozenset([*checker.content(plain), *(f"{figure.value:g}" for figure in found)]),
        frozenset(checker.content([word for word in plain if word.text[0].isupper()])),
        frozenset([*others, *(figure.value for figure in found)]),
        found,
        frozenset(word.key for word in words if word.key in _STANCE),
        any(word.key in cues.SAYING for word in words),
    )


def _repeats(gist: _Gist, fuller: _Gist, told: set[str], strict: bool) -> bool:
    if gist.stance != fuller.stance or not gist.numbers <= fuller.numbers:
        return False
    counts = {(f.value, f.measure) for f in gist.figures if f.measure in MEASURE_OF}
    if not counts <= {(f.value, f.measure) for f in fuller.figures} or not gist.names <= told:
        return False
    if strict:
        return gist.roots <= fuller.roots and gist.speaks <= fuller.speaks
    return len(gist.roots & fuller.roots) >= TOLD * len(gist.roots)
