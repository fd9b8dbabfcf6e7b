"""The one check on a pruner's outline: no qualifier can be parted from what it qualifies.

The model has learned all of this and more from its prunings. The guard turns its 99% into a rule,
for the words whose loss makes a sentence false.
"""

from collections.abc import Sequence

from copydesk.text import cues
from copydesk.text.outline import Outline
from copydesk.text.phrases import CONDITIONS
from copydesk.text.units import is_number

# Below this chance of being a noun phrase, a branch could be a claim lifted out of "denied that".
STANDS = 0.05


def guarded(outline: Outline, keys: Sequence[str]) -> Outline:
    parent, tied = outline.parent, outline.tied.copy()
    for i, key in enumerate(keys):
        above = parent[i]
        bounds = key in cues.BOUNDS | {"$"} and i < above and any(map(is_number, keys[i : i + 3]))
        doubts = key in cues.DOUBTING and parent[above] == above
        if key in cues.QUALIFIERS or bounds or doubts:
            tied[i] = 1
        if key in CONDITIONS:  # It hangs on its clause, and the clause on the claim.
            tied[above] = 1
    return outline._replace(tied=tied, stands=outline.stands * (outline.stands >= STANDS))
