"""Which sentences tell the same fact, which belong together, and which disagree.

A sentence is compared only with a few that share its rarest words, so time stays linear.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.figures import MEASURE_OF, Figure, conflict, figures, is_number, tolls
from copydesk.eval.fusion import is_within
from copydesk.eval.needs import is_name
from copydesk.news.restyle import Sentence
from copydesk.text import cues
from copydesk.text.lexicon import PLACE
from copydesk.text.words import Word

# Two sentences are related if they share this much of the shorter.
RELATED = 1 / 3
MAX_FUSED_WORDS = 45
_COMPARED = 30  # sentences for each shared word
# Posts tell one fact in these different words. Any other new word may be a new fact: "Bridge shut"
# and "Bridge reopened" share all the rest.
_ALIKE = """hit struck strike strikes shook shakes rocked rocks slammed slams battered batters;
    crash accident wreck derailment; fire fires wildfire wildfires blaze; helicopter copter chopper;
    blast explosion; flood floods flooding"""
_SAME = MEASURE_OF | {
    word: group.split()[0] for group in _ALIKE.split(";") for word in group.split()
}
_COLOUR = frozenset(
    """powerful strong major massive huge large big deadly fatal tragic terrible devastating
    horrific busy now just already also today tonight""".split()
)
_STANCE = cues.NEGATIONS | cues.DENIALS | cues.HEDGES


class _Gist(NamedTuple):
    roots: frozenset[str]
    order: list[str]  # of those that are not places or figures, which move freely
    colour: frozenset[str]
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
    index = _Index()
    for i in sorted(range(len(gists)), key=lambda i: -len(gists[i].roots)):
        near = index.near(gists[i].roots)
        same = next((j for j in near if _repeats(gists[i], gists[j], strict)), i)
        kept.setdefault(same, set()).update(sentences[i].sources)
        if same == i:
            index.add(i, gists[i].roots)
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
        if j and sentences[j].words[0].key in (*cues.PRONOUNS, "this", "these"):
            # It can only mean the sentence before it.
            is_close = neighbours or set(sentences[j].sources) & set(sentences[j - 1].sources)
            scores |= {(j - 1, j): 1} if is_close else {}
        else:
            # Two sentences that share no word, and each name something, are two stories.
            if neighbours and j and not all(map(_has_name, sentences[j - 1 : j + 1])):
                scores[j - 1, j] = 0
            for i in index.near(gist.roots):
                share = len(gist.roots & gists[i].roots) / min(len(gist.roots), len(gists[i].roots))
                scores |= {(i, j): share} if neighbours or share >= RELATED else {}
        index.add(j, gist.roots)
    used: set[int] = set()
    for i, j in sorted(scores, key=lambda pair: -scores[pair]):
        fits = neighbours or len(sentences[i].words) + len(sentences[j].words) <= MAX_FUSED_WORDS
        if not {i, j} & used and fits and may_join(sentences[i], sentences[j]):
            used |= {i, j}
            yield i, j, scores[i, j]


def disagreeing(sentences: Sequence[Sentence]) -> Iterator[bool]:
    """For each: whether an earlier one, from other tweets, gave the same toll another figure."""
    first: dict[tuple[str, str], tuple[Sentence, list[Figure]]] = {}
    for sentence in sentences:
        own = tolls(sentence.words)
        rivals = [first.setdefault(figure.kind, (sentence, own)) for figure in own]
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
        word._replace(key=_SAME.get(word.key, word.key))
        for word in words
        if not is_number(word.key) and word.key not in (*cues.SAYING, *cues.BOUNDS)
    ]
    others = {w.key for i, w in enumerate(words) if is_number(w.key) and i not in counted}
    return _Gist(
        frozenset([*checker.content(plain), *(f"{figure.value:g}" for figure in found)]),
        checker.content([w for w in plain if not _moves(w, checker)]),
        frozenset(checker.content([word for word in plain if word.key in _COLOUR])),
        frozenset([*others, *(figure.value for figure in found)]),
        found,
        frozenset(word.key for word in words if word.key in _STANCE),
        any(word.key in cues.SAYING for word in words),
    )


def _has_name(sentence: Sentence) -> bool:
    return any(map(is_name, sentence.words))


def _moves(word: Word, checker: Checker) -> bool:
    return word.key in MEASURE_OF or word.key in _COLOUR or checker.lexicon.has(word.key, PLACE)


def _repeats(gist: _Gist, fuller: _Gist, strict: bool) -> bool:
    if gist.stance != fuller.stance or not gist.numbers <= fuller.numbers:
        return False
    counts = {(f.value, f.measure) for f in gist.figures if f.measure in MEASURE_OF}
    if not counts <= {(f.value, f.measure) for f in fuller.figures}:
        return False
    if not is_within([root for root in gist.order if root in fuller.roots], fuller.order):
        return False  # "Police shot a gunman" is not "A gunman shot police".
    if strict:
        return gist.roots <= fuller.roots and gist.speaks <= fuller.speaks
    return gist.roots - fuller.roots <= gist.colour
