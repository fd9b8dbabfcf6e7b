"""Following a toll through time, to the latest figure that is well supported.

A figure is supported by independent wordings or a named authority, never by retweets. Tolls rise,
so a higher figure needs only that. A lower one, or one that was given up before, is most often a
stale or another incident's figure: it needs a correction, or to outnumber the figure that stands.
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Literal

from copydesk.news.briefing.statements import Statement

# Two sentences that share this much of the shorter one's words are one wording.
COPIED = 0.7
ENOUGH = 12  # Wordings past this many are not compared; they count as independent.
RECENT = 5  # A rival figure is judged by so many of its last mentions.
LEAP = 4  # A figure this many times the last may be another event's.
_CONFIRMED = {"confirm", "confirms", "confirmed"}

Status = Literal["latest", "earlier", "feared", "denied", "unsupported"]


@dataclass
class Level:
    """One figure of a toll, with all that gave it."""

    value: float
    statements: list[Statement] = field(default_factory=list)
    status: Status = "unsupported"


def independent(statements: Iterable[Statement]) -> int:
    seen: list[set[tuple[str, str]]] = []
    extra = 0
    for statement in statements:
        keys = [word.key for word in statement.words if word.key[0].isalnum()]
        pairs = set(zip(["", *keys], keys, strict=False))
        if not any(
            len(pairs & other) >= COPIED * min(len(pairs), len(other)) - 1 for other in seen
        ):
            extra += len(seen) >= ENOUGH
            seen += [pairs] * (len(seen) < ENOUGH)
    return len(seen) + extra


def follow(statements: Sequence[Statement], measure: str, names: Container[str]) -> list[Level]:
    """The figures given for `measure`, by their first mention. `statements` are in time order.

    `names` are the incident's own: a post with one of them is surely about it.
    """
    claims = [(f, s) for s in statements for f in s.tallies if f.measure == measure]
    general = [(figure, s) for figure, s in claims if not figure.group]
    # "30 miners killed" is the toll only if few posts count people in general.
    mentions = [(f.value, s) for f, s in (general if 4 * len(general) > len(claims) else claims)]
    levels: dict[float, Level] = {}
    for value, statement in mentions:
        levels.setdefault(value, Level(value)).statements.append(statement)
    feared = {(f.value, id(s)) for f, s in claims if f.is_feared}
    for level in levels.values():
        if _is_feared(level.statements, [(level.value, id(s)) in feared for s in level.statements]):
            level.status = "feared"
    for denial in statements:
        for level in (levels[value] for value in denial.denied if value in levels):
            later = (s for s in level.statements if s.wording.posts[0] > denial.wording.posts[0])
            level.status = level.status if any(s.keys & _CONFIRMED for s in later) else "denied"

    fit = [(value, s) for value, s in mentions if s.flaws < math.inf or s.has_authority]
    firm = [
        (v, s) for v, s in fit if levels[v].status == "unsupported" and (v, id(s)) not in feared
    ]
    # Any confirmed figure outranks a feared one.
    held = _succession(firm or [(v, s) for v, s in fit if levels[v].status == "feared"], names)
    for value in held:
        levels[value].status = "latest" if value == held[-1] else "earlier"
    return list(levels.values())


def is_unsettled(levels: Sequence[Level]) -> bool:
    """Whether later posts give several other figures, as they do when the missing turn up."""
    last = max(s.wording.posts[0] for v in levels if v.status == "latest" for s in v.statements)
    return sum(v.statements[0].wording.posts[0] > last for v in levels) > 2


def _is_feared(statements: Sequence[Statement], fears: Sequence[bool]) -> bool:
    """ "10,000 feared dead" is soon passed on as "10,000 dead"."""
    feared = list(compress(statements, fears))
    firm = list(compress(statements, (not fear for fear in fears)))
    if any(s.has_authority and (s.keys & _CONFIRMED or len(feared) < 2) for s in firm):
        return False
    last = max((i for i, fear in enumerate(fears) if fear), default=0)
    is_settled = any(s.keys & _CONFIRMED for s in statements[last + 1 :])
    return bool(feared) and not is_settled and 2 * independent(feared) >= independent(firm)


def _succession(mentions: Sequence[tuple[float, Statement]], names: Container[str]) -> list[float]:
    """The figures that stood, one after another."""
    held: list[float] = []
    backing: list[Statement] = []  # of the one that stands
    # The others' mentions since it took over, each with the length of `backing` at the time.
    rivals: defaultdict[float, list[tuple[Statement, int]]] = defaultdict(list)
    for value, statement in mentions:
        if held and value == held[-1]:
            backing.append(statement)
            continue
        rivals[value].append((statement, len(backing)))
        recent, since = [s for s, _ in rivals[value][-RECENT:]], rivals[value][-RECENT:][0][1]
        is_weak = independent(backing[:ENOUGH]) < 2 and not any(
            s.has_authority for s in backing[:ENOUGH]
        )
        meanwhile = independent(backing[since : since + ENOUGH])
        # A figure that many have given does not fall for a few, unless they say that it has.
        is_drowned = held and value < held[-1] and 2 * len(rivals[value]) < len(backing) > ENOUGH
        if is_drowned and not statement.revises:
            continue
        if not held or _takes_over(value, recent, held, is_weak, meanwhile, names):
            held.append(value)
            backing, rivals = recent, defaultdict(list)
    return held


def _takes_over(
    value: float,
    recent: Sequence[Statement],
    held: Sequence[float],
    is_weak: bool,  # the figure that stands has one wording and no authority
    meanwhile: int,  # its wordings since the first of `recent`
    names: Container[str],
) -> bool:
    last, wordings, standing = recent[-1], independent(recent), held[-1]
    is_supported = wordings > 1 or last.has_authority
    if last.revises:
        return is_supported or is_weak or standing in last.denied
    if value > standing and (value not in held or last.has_authority):
        is_leap = value > LEAP * (standing + 10)
        if is_leap and not is_weak:
            return is_supported and wordings + last.has_authority > meanwhile
        return is_supported or (is_weak and not is_leap)
    if is_weak and last.has_authority and ("toll" in last.keys or last.keys & _CONFIRMED):
        return True
    named = independent(s for s in recent if any(name in names for name in s.wording.names))
    if value in held or value < standing / LEAP / 2:
        # A late echo lies far below the toll; a revision back to an old figure lies near it.
        return value > 0.8 * standing and wordings > max(meanwhile, 2)
    return max(named, wordings * (value > 0.8 * standing)) > max(meanwhile, 2 - is_weak)
