"""What the report says: the event, the toll, the damage, the latest news, then the rest."""

import math
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from typing import Literal, NamedTuple

import numpy as np

from copydesk.eval.figures import figures, is_number
from copydesk.news.briefing.ledger import CROWD, Ledger
from copydesk.news.briefing.statements import Statement
from copydesk.news.briefing.tolls import independent
from copydesk.news.briefing.vocabulary import (
    DAMAGE,
    KIND_OF,
    KINDS,
    RESPONSE,
    STRIKING,
    TALLIES,
)
from copydesk.news.briefing.wordings import INFORMS, Wording
from copydesk.text import cues
from copydesk.text.posts import denies

READ = 60  # wordings of each topic and of each part, the most promising, are read as sentences
OPTIONS = 5  # for each sentence of the report, in case the rewriter fails on the first
MAX_FLAWS = 2.5
# A sentence repeats the report if this share of its words, by their weight, stand in one sentence.
TOLD = 0.5

_DAMAGE_ROOTS = frozenset(
    [*"destroy damag flatten collapse toppl burn submerg trap strand".split(), *TALLIES[1:]]
)

Part = Literal["event", "toll", "damage", "latest", "other"]


class Pick(NamedTuple):
    part: Part
    statement: Statement
    agreeing: list[Wording]  # its own included
    measure: str  # of the toll that it gives, if any
    score: float


class Selector:
    def __init__(self, ledger: Ledger, topics: np.ndarray):
        self.ledger, self.topics, self.told = ledger, topics, list[Statement]()
        self.wordings, self.terms, self.incident = ledger.wordings, ledger.terms, ledger.incident
        self.read, self.latest = ledger.read, ledger.latest

    def options(self, ceiling: int) -> Iterator[list[Pick]]:
        """For each sentence in turn, best first. Add the one that is used to `told`."""
        if ceiling > 1 or "dead" not in self.latest:
            yield self._best("event", self._events(), self._as_event)
        if (toll := self.latest.get("dead")) and not any(
            self.ledger.gives(s, "dead") for s in self.told
        ):
            yield self._best("toll", toll.statements, self._as_toll)
        counted = [s for m, level in self.latest.items() if m != "dead" for s in level.statements]
        harm = self._candidates(lambda w: not _DAMAGE_ROOTS.isdisjoint(w.roots))
        yield self._best("damage", counted[-READ:] + harm, self._as_damage)
        start = self.wordings[len(self.wordings) * 2 // 3].posts[0] * (len(self.wordings) > CROWD)
        late = self._candidates(lambda w: w.posts[0] >= start, 4 * READ)
        yield self._best("latest", late, self._as_latest)
        members = [np.flatnonzero(self.topics == k).tolist() for k in range(self.topics.max() + 1)]
        pools = [self._promising([self.wordings[i] for i in own], READ) for own in members]
        while pools:
            options = [self._best("other", pool, self._as_other) for pool in pools]
            pools = [pool for pool, found in zip(pools, options, strict=True) if found]
            for found, pool in zip(filter(None, options), pools, strict=True):
                yield [pick for pick in found if not self._is_told(pick.statement)]
                pool[:] = [s for s in pool if all(s is not pick.statement for pick in found)]

    def _best(
        self, part: Part, statements: Sequence[Statement], merit: Callable[[Statement, int], float]
    ) -> list[Pick]:
        """By independent support, cleanness and `merit`, which is -inf for what does not fit."""
        scored: dict[tuple[str, ...], Pick] = {}
        limit = math.inf if part in ("event", "toll") else MAX_FLAWS
        fit = [s for s in statements if s.flaws < limit and self.ledger.is_current(s)]
        for statement in sorted(fit, key=lambda s: s.flaws)[: 5 * READ]:
            if statement.roots in scored or (part != "toll" and self._is_told(statement)):
                continue
            measure = next((m for m in TALLIES if self.ledger.gives(statement, m)), "")
            if measure and part in ("toll", "damage"):
                others = self.latest[measure].statements
                agreeing = list({id(s.wording): s.wording for s in others}.values())
            else:
                agreeing = [self.wordings[i] for i in self.terms.agreeing(statement.roots)]
                others = [s for w in agreeing[:12] for s in self.read(w) if _echoes(s, statement)]
            support = max(independent([statement, *others[:50]]), 1)
            score = merit(statement, support) - statement.flaws + 0.4 * math.log(len(agreeing) + 1)
            score -= self._strays(statement)
            if score > -math.inf:
                scored[statement.roots] = Pick(part, statement, agreeing, measure, score)
        return nlargest(OPTIONS, scored.values(), key=lambda pick: pick.score)

    def _strays(self, s: Statement) -> float:
        """Against it: words that no other post has, far places, figures that may have changed."""
        count, size = self.terms.count, self.terms.size
        own = sum(count(root) < 2 for root in s.roots) * (size > CROWD)
        far = any(count(place) < 0.03 * size for place in s.places)
        loose = len([f for f in figures(s.words) if f.measure != "magnitude"]) - len(s.tallies)
        return 0.6 * own + far + 0.7 * max(loose, 0)

    def _events(self) -> list[Statement]:
        """The first posts tell what happened. Later ones take it as known."""
        kind, place = self.incident.kind, self.incident.place
        named = [w for w in self.wordings if kind in w.roots and (place in w.names or not place)]
        named = named or [w for w in self.wordings if kind in w.roots]
        if kind not in KINDS:
            named = [w for w in self.wordings if place in w.names]
        early = named[: max(len(named) // 2, READ)]
        return self._promising(early, 3 * READ)

    def _as_event(self, s: Statement, support: int) -> float:
        if (
            (self.incident.kind in KINDS and self.incident.kind not in s.roots)
            or denies(s.words)
            or s.flaws > 2 * MAX_FLAWS
        ):
            return -math.inf
        if s.keys & RESPONSE and not (s.keys & STRIKING or s.tallies):
            return -math.inf
        keys = [word.key for word in s.words]
        # The event is the subject, or the verb: not "Obama visits after fire".
        first = next((i for i, key in enumerate(keys) if KIND_OF.get(key) == self.incident.kind), 9)
        is_doubtful = bool(s.keys & (cues.HEDGES | cues.NEGATIONS | {"will"}))
        is_placed = self.incident.place in s.roots
        common = [self.terms.count(root) / self.terms.size for root in s.roots]
        return (
            3 * is_placed
            + 1.5 * math.log(support)
            + 3 * bool(s.keys & STRIKING)
            + min(sum(share > 0.03 for share in common), 6) * 0.3
            - 0.3 * max(first - 4, 0)
            - 2 * is_doubtful
            - 2.5 * bool(s.keys & (RESPONSE | DAMAGE) - STRIKING)
            - 4 * bool(s.tallies)
        )

    def _as_toll(self, s: Statement, support: int) -> float:
        """Its own sentence, and not an aside in other news. It names what the report has not."""
        told = {root for earlier in self.told for root in earlier.roots}
        new = {self.incident.kind, self.incident.place} & set(s.roots) - told
        is_doubtful = bool(s.keys & cues.HEDGES)
        rare = sum(self.terms.count(root) < 0.03 * self.terms.size for root in s.roots)
        lateness = s.wording.posts[0] / (self.wordings[-1].posts[0] + 1)
        is_plain = s.has_authority + ("toll" in s.keys) - is_doubtful - 0.3 * rare
        is_plain -= 2 * any(is_number(root) and len(root) > 3 and root in told for root in s.roots)
        return 3 * len(new) + is_plain + 2 * lateness

    def _as_damage(self, s: Statement, support: int) -> float:
        is_counted = any(self.ledger.gives(s, m) for m in TALLIES[1:])
        is_ruin = not {"destroy", "damag", "collapse"}.isdisjoint(s.roots)
        if not (s.keys & DAMAGE or is_counted) or not self._is_news(s, support + is_counted):
            return -math.inf
        return math.log(support) + 1.5 * is_counted + 0.5 * s.has_authority + is_ruin

    def _as_latest(self, s: Statement, support: int) -> float:
        if not s.keys & RESPONSE and support < 3:
            return -math.inf
        first = min(self.terms.agreeing(s.roots), default=self.terms.size)
        return self._as_other(s, support) + 5 * first / self.terms.size

    def _as_other(self, s: Statement, support: int) -> float:
        is_harm_or_help = bool(s.keys & (RESPONSE | DAMAGE))
        if not (self._is_news(s, support) and (is_harm_or_help or support > 2 or s.has_authority)):
            return -math.inf
        return math.log(support) + 0.5 * s.has_authority + is_harm_or_help

    def _is_news(self, s: Statement, support: int) -> bool:
        """Whether it is backed, is plainly about the incident, and adds to the report."""
        is_harm_or_help = bool(s.keys & (RESPONSE | DAMAGE) or s.tallies)
        told = {root for earlier in self.told for root in earlier.roots}
        new = [root for root in s.roots if root not in told and not root[0].isdigit()]
        retells = s.keys & (STRIKING | {"reported"}) and self.incident.kind in s.roots
        if self.told and not is_harm_or_help and (retells or len(new) < 3):
            return False
        if self.terms.size <= CROWD:
            return True
        is_anchored = not (self.incident.names | self.incident.kinds).isdisjoint(s.roots)
        return is_anchored and (support > 1 or (s.has_authority and is_harm_or_help))

    def _candidates(
        self, wanted: Callable[[Wording], bool], count: int = 2 * READ
    ) -> list[Statement]:
        return self._promising(list(filter(wanted, self.wordings)), count)

    def _promising(self, wordings: Sequence[Wording], count: int) -> list[Statement]:
        def promise(wording: Wording) -> float:
            shared = sum(self.terms.count(root) > 2 for root in wording.roots)
            return (
                wording.chance + shared / (len(wording.roots) + 2) + 0.1 * (len(wording.posts) > 1)
            )

        best = nlargest(count, (w for w in wordings if w.chance >= INFORMS / 4), key=promise)
        return [s for wording in best for s in self.read(wording) if self.ledger.is_here(s)]

    def _is_told(self, s: Statement) -> bool:
        """The event's own names and kind are in most sentences, and count for nothing."""
        usual = (self.incident.kind, self.incident.place)
        own = [root for root in s.roots if root not in usual and not is_number(root)]
        total = sum(map(self.terms.weight, own))
        for earlier in self.told:
            shared = sum(self.terms.weight(root) for root in own if root in earlier.roots)
            # "Three arrests" and "four people arrested" are one story at two times.
            if {key[:6] for key in s.keys & RESPONSE} & {
                key[:6] for key in earlier.keys & RESPONSE
            }:
                return True
            tallies = {f[:2] for f in s.tallies}
            if shared >= TOLD * total or (tallies and tallies & {f[:2] for f in earlier.tallies}):
                return True
        return False


def _echoes(a: Statement, b: Statement) -> bool:
    return 2 * len(set(a.roots) & set(b.roots)) > len(b.roots)
