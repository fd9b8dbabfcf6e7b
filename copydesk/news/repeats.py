"""Telling a fact once.

A sentence is a repeat only if a fuller one has all of it, in one run. Any other difference may be a
new fact: "bridge shut" and "bridge reopened", or "shot" and "shot by", share all the rest.
"""

from collections.abc import Sequence
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.figures import MEASURE_OF, figures, is_number, tolls
from copydesk.eval.needs import is_content
from copydesk.news.relations import Index, elsewhere
from copydesk.news.sentence import Sentence
from copydesk.text import cues
from copydesk.text.roles import Role, role_of
from copydesk.text.words import Word

# Posts tell one fact in these different words, and with or without those of colour.
_ALIKE = """hit struck strike strikes shook shakes rocked rocks slammed slams battered batters;
    crash accident wreck derailment; fire fires wildfire wildfires blaze; helicopter copter chopper;
    blast explosion; flood floods flooding"""
_SAME = {word: group.split()[0] for group in _ALIKE.split(";") for word in group.split()}
_SAME |= MEASURE_OF
_COLOUR = frozenset(
    """powerful strong major massive huge large big deadly fatal tragic terrible devastating
    horrific busy now just already also today tonight""".split()
)
_SMALL = frozenset(
    "a an the is are was were has have had been people in at of and that least".split()
)
_SEQUENCE = {"after", "as", "when", "follow", "from", "leav"}
# These change a claim wherever they stand.
_STANCE = {
    *cues.NEGATIONS,
    *cues.DENIALS,
    *cues.HEDGES,
    *cues.BOUNDS,
    "will",
    "more",
    "less",
} - _SMALL


class _Gist(NamedTuple):
    run: str  # the roots that keep their order, each between spaces
    loose: frozenset[object]  # figures and what they count, and places that may stand anywhere
    stance: frozenset[str]
    speaks: bool
    roots: frozenset[str]
    has_toll: bool


def without_repeats(
    sentences: Sequence[Sentence], checker: Checker, strict: bool
) -> list[Sentence]:
    """A repeat gives its sources to the fuller sentence. If `strict`, words must be the same."""
    gists = [_gist(sentence, checker, strict) for sentence in sentences]
    kept: dict[int, set[int]] = {}
    index = Index()
    for i in sorted(range(len(gists)), key=lambda i: (-len(gists[i].roots), -gists[i].speaks)):
        near = index.near(gists[i].roots)
        same = next((j for j in near if _repeats(gists[i], gists[j])), i)
        kept.setdefault(same, set()).update(sentences[i].sources)
        if same == i:
            index.add(i, gists[i].roots)
    return [sentences[i]._replace(sources=tuple(sorted(kept[i]))) for i in sorted(kept)]


def without_expired(sentences: Sequence[Sentence], checker: Checker) -> list[Sentence]:
    """ "No deaths so far" goes if a later sentence gives a toll of the dead."""
    kept: list[Sentence] = []
    later: dict[str, Sentence] = {}
    for sentence in reversed(sentences):
        keys = [word.key for word in sentence.words]
        measures = {MEASURE_OF[key] for key in keys if key in MEASURE_OF} - {"magnitude"}
        is_status = "no" in keys and {"far", "yet"} & {*keys} and not any(map(is_number, keys))
        overtaken = (m in later and not elsewhere(sentence, later[m], checker) for m in measures)
        if not (is_status and measures and all(overtaken)):
            kept.append(sentence)
        later |= {figure.measure: sentence for figure in tolls(sentence.words)}
    return kept[::-1]


def _gist(sentence: Sentence, checker: Checker, strict: bool) -> _Gist:
    words, found = sentence.words, figures(sentence.words)
    counted, places = {f.place for f in found}, set() if strict else sentence.places(checker)
    measures = {figure.measure for figure in found} & {*MEASURE_OF}
    loose: set[object] = {
        (f.value, *(f.kind if f.measure != "people" else ("", ""))) for f in found
    }
    run = []
    for i, word in enumerate(words):
        key = word.key if strict else _SAME.get(word.key, word.key)
        before = words[i - 1].key if i else ""
        if word.key in places and (before in ("in", "at", ",") or _is_noun(words[i + 1 : i + 2])):
            loose.add(key)
        elif strict or not (
            i in counted or key in measures or key in _COLOUR or key in cues.SAYING
        ):
            is_passive = before in ("was", "were", "been") and role_of(word.key) is Role.VERB
            counts = key[0].isalnum() and key not in _SMALL or key == "'s"
            run += ["was"] * is_passive + [checker.root(key)] * counts
    keys = {word.key for word in words}
    roots = frozenset([*run, *map(str, loose)])
    stance = frozenset(keys & _STANCE)
    return _Gist(
        f" {' '.join(run)} ",
        frozenset(loose),
        stance,
        bool(keys & cues.SAYING),
        roots,
        not strict and bool(measures - {"magnitude"}),
    )


def _is_noun(words: Sequence[Word]) -> bool:
    return any(is_content(w) and role_of(w.key) is Role.CONTENT and w.text.islower() for w in words)


def _repeats(gist: _Gist, fuller: _Gist) -> bool:
    is_told = (gist.run in fuller.run or gist.run.isspace()) and gist.loose <= fuller.loose
    # With the same toll, "6 dead after collapse" and "collapse kills 6" are one fact in any order.
    is_told |= gist.has_toll and gist.roots - _SEQUENCE <= fuller.roots
    return is_told and gist.stance == fuller.stance and gist.speaks <= fuller.speaks
