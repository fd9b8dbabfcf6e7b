"""What holds at the end of the posts: each toll's figure, and whether a sentence is still true."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from copydesk.eval.figures import MEASURE_OF
from copydesk.news.briefing.incident import Incident
from copydesk.news.briefing.statements import Statement
from copydesk.news.briefing.tolls import follow, is_unsettled
from copydesk.news.briefing.topics import Terms
from copydesk.news.briefing.vocabulary import COUNTS, ENDED_BY, KINDS, TALLIES
from copydesk.news.briefing.wordings import Wording

# Among more wordings than this, what only one of them says is not news.
CROWD = 100
_VAGUE = frozenset("no dozens scores hundreds thousands several many".split())
_DEATHS = frozenset("casualty casualties fatality victims bodies".split())


class Ledger:
    def __init__(
        self,
        wordings: Sequence[Wording],
        terms: Terms,
        incident: Incident,
        read: Callable[[Wording], list[Statement]],
    ):
        self.wordings, self.terms, self.incident, self.read = wordings, terms, incident, read
        storms = {storm for wording in wordings for storm in wording.storms}
        # A storm's second name is often posted alone. An earlier storm's is only beside this one's.
        main = max(sorted(storms), key=terms.count, default="")
        alone = Counter(n for w in wordings if main not in w.names for n in w.names if n in storms)
        self.storms = {n for n in storms if n == main or 5 * alone[n] > terms.count(main)}
        self.past_storms = storms - self.storms
        counting = list(self._counting())
        if terms.size > CROWD and incident.place:  # Some post must tie the figure to this incident.
            named = (s for s in counting if not incident.names.isdisjoint(s.wording.names))
            tied = {figure[:2] for s in named for figure in s.tallies}
            counting = [s for s in counting if all(figure[:2] in tied for figure in s.tallies)]
        self.levels = {measure: follow(counting, measure, incident.names) for measure in TALLIES}
        self.latest = {m: v for m, own in self.levels.items() for v in own if v.status == "latest"}

        self.unsettled = {m for m in self.latest if m != "dead" and is_unsettled(self.levels[m])}

    def is_here(self, s: Statement) -> bool:
        elsewhere = any(self.incident.is_elsewhere([place]) for place in s.places)
        # A post on Cyclone Kenneth may recall what Idai did.
        is_own = self.storms.intersection(s.roots) and self.past_storms.isdisjoint(s.roots)
        elsewhere |= not (is_own or self.past_storms.isdisjoint(s.wording.names))
        return not (elsewhere or self.incident.is_other_kind(s.roots))

    def gives(self, s: Statement, measure: str) -> bool:
        level = self.latest.get(measure)
        return level is not None and any(
            (f.measure, f.value) == (measure, level.value) for f in s.tallies
        )

    def is_current(self, s: Statement) -> bool:
        """Whether every toll that it gives, in figures or in words, is the one that stands."""
        measures = {MEASURE_OF.get(key, "") for key in s.keys} | {f.measure for f in s.tallies}
        measures |= {"dead"} if s.keys & _DEATHS else set()
        measures |= {"homes"} if s.keys & COUNTS and "destroy" in s.roots else set()
        is_vague = not s.keys.isdisjoint(_VAGUE)
        for measure in measures.intersection(self.latest):
            own = {f.value for f in s.tallies if f.measure == measure}
            if measure in self.unsettled:
                return False
            if own != {self.latest[measure].value} and (own or is_vague or measure == "dead"):
                return False
        return not self._is_overtaken(s)

    def _is_overtaken(self, s: Statement) -> bool:
        """ "Road closed" is by a later "road reopens", and "10% contained" by "45% contained"."""
        ended = [end for root in s.roots for end in ENDED_BY.get(root, ())]
        if not (ended or "percent" in s.roots) or not set(ended).isdisjoint(s.roots):
            return False
        own = set(s.roots) - self.incident.names
        clues = ended or [root for root in own if not root[0].isdigit() and root not in KINDS]
        for i in {i for root in clues for i in self.terms.holders.get(root, [])[-50:]}:
            later = self.wordings[i]
            if later.posts[0] > s.wording.posts[0] and own.intersection(later.roots):
                others = (r for r in later.roots if r[0].isdigit() and r not in s.roots)
                if ended or ("percent" in later.roots and any(others)):
                    return True
        return False

    def _counting(self) -> Iterator[Statement]:
        """Those that give a toll. One that names no place may repeat another incident's figure."""
        foreign: Counter[tuple[float, str]] = Counter()
        marks = self.storms or self.incident.names
        for s in (s for wording in self.wordings if wording.counts for s in self.read(wording)):
            given = [(figure.value, figure.measure) for figure in s.tallies]
            if not self.is_here(s):
                foreign.update(given)
            elif not marks.isdisjoint(s.roots) or all(foreign[figure] < 2 for figure in given):
                yield s
