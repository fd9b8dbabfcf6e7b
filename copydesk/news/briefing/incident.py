"""Which incident the posts are about, and which of them are about another.

An export is collected by keyword, so it holds other crashes and other fires. The main one has the
commonest kind and place. Any name or kind that is often posted along with those belongs to it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from copydesk.news.briefing.vocabulary import KINDS, TALLIES
from copydesk.news.briefing.wordings import Wording
from copydesk.text import cues

# A name belongs if this share of the posts that have it also have one that belongs.
TOGETHER, COMMON = 0.25, 0.04


class Incident(NamedTuple):
    kind: str
    place: str  # "" if no post names one
    names: frozenset[str]  # that mark a post as being about it
    nearby: frozenset[str]  # any that are posted along with those
    kinds: frozenset[str]

    def is_elsewhere(self, places: Collection[str], names: Collection[str] = ()) -> bool:
        is_near = not (self.nearby.isdisjoint(places) and self.names.isdisjoint(names))
        return bool(self.place and places) and not is_near

    def is_other_kind(self, roots: Collection[str]) -> bool:
        # Things collapse in every kind of disaster.
        kinds = KINDS.intersection(roots) - {"collapse"}
        return bool(kinds) and self.kinds.isdisjoint(roots)

    def covers(self, wording: Wording) -> bool:
        is_other = self.is_other_kind(wording.roots) and self.names.isdisjoint(wording.names)
        is_far = "abroad" in wording.roots or self.is_elsewhere(wording.places, wording.names)
        return not (is_other or is_far)


def main_incident(wordings: Sequence[Wording]) -> Incident | None:
    kinds = Counter(root for wording in wordings for root in wording.roots if root in KINDS)
    # An event of a kind that has no word here is known by its toll.
    harm = Counter(r for w in wordings for r in w.roots if r in (*TALLIES, "trap"))
    if 2 * max(kinds.values(), default=0) < max(harm.values(), default=0):
        kinds = harm
    if not kinds:
        return None
    kind = kinds.most_common(1)[0][0]
    own = [wording for wording in wordings if kind in wording.roots]
    # A name is known for a place by any one post, and then counts in all.
    placed = Counter(place for wording in wordings for place in wording.places)
    named = Counter(name for wording in wordings for name in wording.names)
    places = Counter(n for w in own for n in w.names if placed[n] > TOGETHER * named[n])
    place = places.most_common(1)[0][0] if places else ""
    # "Reuters" stands beside every place, so only a name that is common here leads further.
    near = _companions({place}, (wording.names for wording in wordings), named)
    common = {name for name in near if named[name] >= COMMON * len(wordings)} - cues.OUTLETS
    names = _companions(common | {place}, (wording.names for wording in wordings), named)
    related = _companions({kind}, (KINDS.intersection(w.roots) for w in wordings), kinds)
    return Incident(kind, place, frozenset(common | {place}), frozenset(names), frozenset(related))


def _companions(
    known: set[str], posts: Iterable[Collection[str]], counts: Counter[str]
) -> set[str]:
    beside = Counter(word for post in posts if not known.isdisjoint(post) for word in post)
    return known | {word for word, n in beside.items() if n >= TOGETHER * counts[word]}
