"""Which incident each post is about.

An export is collected by keyword, so it holds other crashes and other fires. The commonest name
marks the main incident, and names that are often posted beside it join it. A name that is not
starts a group of its own, which is another incident once the editor reads an event or a toll in it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from copydesk.briefing.desk import Reading, Readings
from copydesk.briefing.topics import Terms
from copydesk.briefing.wordings import Wording, roots_of
from copydesk.english.lexicon import NAME, PLACE, shipped_lexicon

TOGETHER = 0.2  # A name joins a group if this share of its posts are there already.
MAX_NAMES = 2000


@dataclass(eq=False)
class Group:
    """The wordings that share a name, or names that are posted beside it."""

    name: str  # the commonest, as it is spelled
    roots: list[str]  # of that name, and then of those that joined it
    wordings: list[Wording] = field(default_factory=list)

    def news(self, readings: Readings) -> list[Reading]:
        """Those that tell of an event or a toll there. A speaker or a victim is no place."""
        key, lexicon = self.name.lower(), shipped_lexicon()
        own_names = (text for w in self.wordings for root, text in w.names if root in self.roots)
        may_be_a_person = len(self.wordings) < 3 and lexicon.has(key, NAME)
        if may_be_a_person and not any(lexicon.has(text.lower(), PLACE) for text in own_names):
            return []
        own = (
            r for r in readings.of(self.wordings) if r.counts or r.item.kind in ("event", "toll")
        )
        return [r for r in own if self.roots[0] in set(r.roots) - set(roots_of(r.speaker))]


def grouped(wordings: Sequence[Wording]) -> list[Group]:
    """The main group comes first."""
    groups = _by_names(Terms(wordings)) or [Group("", [""])]
    # A group's first name decides before any that joined, which may be an outlet's.
    marks = [(group.roots[0], group) for group in groups]
    marks += [(root, group) for group in groups for root in group.roots[1:]]
    ranks = {root: rank for rank, (root, _) in enumerate(marks)}
    nameless: list[Wording] = []
    for wording in wordings:
        held = [ranks[root] for root in wording.roots if root in ranks]
        (marks[min(held)][1].wordings if held else nameless).append(wording)

    # "The bus fell 200 metres" belongs where most posts have "bus", if no main post has it.
    main, *others = groups
    usual = {root for wording in main.wordings for root in wording.roots}
    homes = {root: g for g in reversed(others) for root in _in_most(g.wordings) - usual}
    for wording in nameless:
        next((homes[r] for r in wording.roots if r in homes), main).wordings.append(wording)
    for group in groups:
        group.wordings.sort(key=lambda wording: wording.place)
    return groups


def _by_names(terms: Terms) -> list[Group]:
    spellings = Counter(name for wording in terms.wordings for name in wording.names)
    named = Counter(root for wording in terms.wordings for root, _ in wording.names)
    spelled = {root: text for (root, text), _ in reversed(spellings.most_common())}
    names = [root for root, n in named.items() if n >= TOGETHER * terms.count(root)]
    groups: list[Group] = []
    homes: dict[int, Group] = {}  # by wording, for those that have a group's place or common name
    for root in sorted(names, key=terms.count, reverse=True)[:MAX_NAMES]:
        own = terms.holders[root].tolist()
        beside = Counter(homes[i] for i in own if i in homes)
        group = next((g for g, n in beside.most_common(1) if n >= TOGETHER * len(own)), None)
        if group is None:
            groups.append(group := Group(spelled[root], []))
        group.roots.append(root)
        is_place = shipped_lexicon().has(spelled[root].lower(), PLACE)
        if is_place or len(own) >= TOGETHER * terms.count(group.roots[0]):
            homes.update((i, group) for i in own if i not in homes)
    return groups


def _in_most(wordings: Sequence[Wording]) -> set[str]:
    counts = Counter(root for wording in wordings for root in wording.roots)
    return {root for root, n in counts.items() if n > max(len(wordings) / 2, 1)}
