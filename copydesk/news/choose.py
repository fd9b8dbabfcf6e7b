"""Which items a paragraph needs: none that another repeats, overtakes or debunks.

The editor judges two items at a time. Each is set beside the few earlier ones that share most words
with it, so the work grows in step with the count.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from copydesk.editor.answers import chances
from copydesk.editor.checks import is_negated, names, numbers, stems
from copydesk.editor.model import BETWEEN_ITEMS, Editor
from copydesk.editor.posts import Figure
from copydesk.english.figures import count_of
from copydesk.english.roles import Role, role_of
from copydesk.news.sentence import Item

RIVALS = 5  # earlier items that each is set beside
RECENT = 50  # of the items with a word, only the latest so many are looked at
# Both stay only if the editor gives that this chance.
BOTH = 0.3
# Only so sure may the editor let an unclear item put out a clear one, or two counts both stand.
CERTAIN = 0.85


def standing(model: Editor, groups: Sequence[Sequence[Item]]) -> list[dict[int, list[int]]]:
    """For each group, oldest first: the items that stay, each with those that it has displaced.

    An unclear item is never printed, but can still show that an earlier one must go.
    """
    pairs = [list(_rivals(group)) for group in groups]
    texts = [
        group[i].text + BETWEEN_ITEMS + group[j].text
        for group, own in zip(groups, pairs, strict=True)
        for i, j in own
    ]
    verdicts = iter(chances(model, texts, "choice"))
    found = []
    for group, own in zip(groups, pairs, strict=True):
        first = {item.text: i for i, item in reversed(list(enumerate(group)))}
        kept: dict[int, list[int]] = {i: [] for i in sorted(first.values()) if group[i].text}
        for i, item in enumerate(group):
            if item.text and first[item.text] != i:
                kept[first[item.text]].append(i)
        for i, j in own:
            choice = _choice(group[i], group[j], next(verdicts))
            if choice != "both" and i in kept and j in kept:
                winner, loser = (i, j) if choice == "earlier" else (j, i)
                kept[winner] += [loser, *kept.pop(loser)]
        found.append({i: others for i, others in kept.items() if not group[i].left_out})
    return found


def _rivals(items: Sequence[Item]) -> Iterator[tuple[int, int]]:
    """Pairs of an earlier and a later item that share a word or a measure. No text comes twice."""
    holders: dict[str, list[int]] = defaultdict(list)
    seen = {""}
    for j, item in enumerate(items):
        if item.text in seen:
            continue
        seen.add(item.text)
        keys = stems(item.text) | {figure.measure for figure in item.figures}
        shared = Counter(i for key in keys for i in holders[key][-RECENT:])
        nearest = sorted(shared, key=lambda i: (shared[i], i))[-RIVALS:]
        yield from ((i, j) for i in sorted(nearest) if not (items[i].left_out and item.left_out))
        for key in keys:
            holders[key].append(j)


def _choice(earlier: Item, later: Item, chances: dict[str, float]) -> str:
    """The editor's, within what can be told exactly from names and counts."""
    choice = max(("earlier", "later"), key=chances.__getitem__)
    is_unclear = (earlier if choice == "earlier" else later).left_out
    if chances["both"] >= BOTH or (is_unclear and chances[choice] < CERTAIN):
        choice = "both"
    here, there = _identifiers(earlier), _identifiers(later)
    is_alike, may_be_apart = _is_alike(earlier, later), bool(here - there and there - here)
    if may_be_apart and is_alike:  # The same news of two places.
        return "both"

    old, new = ({f.measure: f.value for f in i.figures if _is_a_toll(f)} for i in (earlier, later))
    recounts = [(old[m], new[m]) for m in old.keys() & new if old[m].lower() != new[m].lower()]
    if recounts and (chances["both"] < CERTAIN or is_alike):
        # A new count replaces an old one. A lower one is old news, unless it reads as a correction.
        denied = {figure.value for figure in earlier.figures if "denied" in figure.marks}
        is_doubtful = all(now in denied or _is_lower(now, before) for before, now in recounts)
        return "earlier" if is_doubtful and choice != "later" else "later"
    if may_be_apart and chances[choice] < CERTAIN:
        return "both"
    if is_negated(later.text) and not is_negated(earlier.text) and is_alike:
        return "later"
    brings_a_count = new.keys() - {figure.measure for figure in earlier.figures}
    if choice == "earlier" and brings_a_count and numbers(later.text) - numbers(earlier.text):
        return max(("both", "later"), key=chances.__getitem__)
    return choice


def _identifiers(item: Item) -> set[str]:
    """Its names, and the numbers that name something: "Oban", "ward 5"."""
    labels = re.findall(r"(\w+) (\d+)\b(?![%,.]\d|%)", item.text)
    counts = {figure.value for figure in item.figures}
    numbered = {n for word, n in labels if role_of(word.lower()) is Role.CONTENT}
    return names(item.text) | (numbered - counts)


def _is_alike(earlier: Item, later: Item) -> bool:
    """Whether, but for names and numbers, one has no word that the other lacks."""
    a, b = (stems(item.text) - stems(" ".join(names(item.text))) for item in (earlier, later))
    return a <= b or b <= a


def _is_a_toll(figure: Figure) -> bool:
    """Another magnitude is as likely another quake."""
    return not figure.marks and figure.measure != "magnitude"


def _is_lower(new: str, old: str) -> bool:
    """So is "dozens", beside an exact count."""
    now, before = count_of(new), count_of(old)
    return before is not None and (now is None or now < before)
