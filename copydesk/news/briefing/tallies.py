"""The counts of harm in one sentence: which it asserts, which it only fears, which it denies."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from copydesk.eval.figures import Figure, figures, is_number
from copydesk.news.briefing.vocabulary import (
    COUNTS,
    DAMAGE,
    DYING,
    ORDINALS,
    REVISING,
    STRIKING,
    TALLIES,
)
from copydesk.text import cues
from copydesk.text.posts import denies
from copydesk.text.words import DASH, Word

_EVERYONE = "civilians victims passengers residents confirmed reported feared dead".split()
_ONE_DEATH = ("person", "victim", "life")
_TOLLS = {"toll", "deaths", "fatalities"}
_REACHING = "to at hits reaches tops passes breaches now above over least than is nearer".split()
_FEARING = (cues.HEDGES - {"former"}) | {"fear", "fears", "estimate", "estimates", "rumored"}
_FENCES = (",", ";", ".", DASH, "and", "as", "but", "after", "with", "while")
_IDLE = ("on", "board", "aboard")  # These only part a number from "killed".


class Tally(NamedTuple):
    value: float
    measure: str  # one of TALLIES
    group: str  # whom it counts, unless it is people in general
    is_feared: bool


class Tallies(NamedTuple):
    given: list[Tally]
    denied: list[float]
    revises: bool  # It says that it corrects an earlier figure.


def read_tallies(words: list[Word]) -> Tallies:
    words, corrected = without_denied_figure(words)
    keys = {word.key for word in words}
    revises = bool(corrected or (keys & REVISING and keys & {*_TOLLS, "count", "figure", "number"}))
    plain = [_plainer(word, revises) for word in words if word.key not in _IDLE]
    found = list(_counts(plain, bool(corrected)))
    order = [word.key for word in plain]
    if denies(words) and not corrected:
        named = [f for f in found if cues.DENIALS.intersection(_clause(order, f.place))]
        return Tallies([], [figure.value for figure in named or found], False)
    given = [
        Tally(f.value, f.measure, f.group, not _FEARING.isdisjoint(_clause(order, f.place)))
        for f in found
    ]
    return Tallies([] if _looks_back(order) else given, corrected, revises)


def _plainer(word: Word, revises: bool) -> Word:
    if revises and word.key in ("count", "figure"):
        return Word("toll", "toll")
    return Word("dead", "dead") if word.key in DYING else word


def _clause(keys: Sequence[str], i: int) -> list[str]:
    sides = keys[i:], keys[:i][::-1]
    return [key for side in sides for key in takewhile(lambda key: key not in _FENCES, side)]


def _is_year(keys: Sequence[str], i: int) -> bool:
    counts = keys[i + 1 : i + 2] in (["dead"], ["people"]) or keys[i - 1] in (*_REACHING, "kills")
    return len(keys[i]) == 4 and keys[i].isdecimal() and keys[i][:2] in ("19", "20") and not counts


def _looks_back(keys: Sequence[str]) -> bool:
    """ "In 2015 a quake killed 9,000" does. "The worst since 2015" does not."""
    return any(
        (_is_year(keys, i) and keys[i - 1] != "since")
        or (key == "ago" and {"year", "years", "month", "months"} & {*keys[i - 1 : i]})
        or (key == "last" and keys[i + 1 : i + 2] == ["year"])
        for i, key in enumerate(keys)
    )


def _counts(words: Sequence[Word], corrects: bool) -> Iterator[Figure]:
    keys = [word.key for word in words]
    for i, (key, noun) in enumerate(pairwise(keys)):  # "A tenth person has died"
        if key in ORDINALS and noun in _ONE_DEATH and {"died", "dies", "dead", "claims"} & {*keys}:
            yield Figure(float(ORDINALS[key]), "dead", i)
    for figure in figures(words):
        at, measure = figure.place, figure.measure
        before = list(takewhile(lambda key: key not in (",", ";"), keys[:at][::-1]))
        if "from" in before[2:3] and before[0] == "to":  # "from 42 to 38"
            before = [before[0], *before[3:]]
        before = list(takewhile(lambda key: not is_number(key), before))
        if {"not", "including", "among"} & {*before[:3]} or {"aged", "age", "from"} & {*before[:1]}:
            continue
        if _TOLLS & {*before} and measure in ("", "dead") and before[0] in _REACHING:
            yield Figure(figure.value, "dead", at)
        elif measure in COUNTS:
            is_lost = {*keys} & (
                DAMAGE | STRIKING | {"lost", "claims"}
            ) and "evacuat" not in " ".join(keys)
            yield from [Figure(figure.value, "homes", at)] * bool(is_lost)
        elif measure in TALLIES or (corrects and not measure):
            group = "" if figure.group in _EVERYONE else figure.group
            yield Figure(figure.value, measure or "dead", at, group)


def without_denied_figure(words: list[Word]) -> tuple[list[Word], list[float]]:
    """ "The toll is nearer 300, not 900" is printed without its last words."""
    for figure in figures(words):
        at, end = figure.place, figure.place + 1
        if at > 2 and words[at - 1].key == "not" and words[at - 2].key in (",", DASH, "and"):
            while end < len(words) and words[end].key not in (",", DASH, ".", ":"):
                end += 1
            return words[: at - 2] + words[end:], [figure.value]
    return words, []
