"""The one check on a pruner's outline: no qualifier is parted from its claim, and no name is cut.

The model has learned all of this and more from its prunings. The guard turns its 99% into a rule,
for the words whose loss makes a sentence false.
"""

from collections.abc import Sequence

from copydesk.text import cues
from copydesk.text.outline import Outline
from copydesk.text.phrases import CONDITIONS
from copydesk.text.roles import Role, role_of
from copydesk.text.tokens import Token
from copydesk.text.units import is_number

# Below this chance of being a noun phrase, a branch could be a claim lifted out of "denied that".
STANDS = 0.05
# Among capitals, the model must be this sure that it drops a title and not a part of a name.
SURE_OF_TITLE = 0.8
_BEFORE_NUMBERS = cues.BOUNDS | {"$", "to"}


def guarded(outline: Outline, tokens: Sequence[Token]) -> Outline:
    parent, tied, keys = outline.parent, outline.tied.copy(), [token.key for token in tokens]
    capital = [token.text[0].isupper() for token in tokens] + [False]
    for i, key in enumerate(keys):
        above = parent[i]
        bounds = key in _BEFORE_NUMBERS and i < above and any(map(is_number, keys[i : i + 3]))
        doubts = key in cues.DOUBTING and parent[above] == above
        in_name = (
            capital[i + 1] and capital[above] and (capital[i] or (key == "of" and above == i - 1))
        )
        is_unit = i > 0 and is_number(keys[i - 1]) and role_of(key) <= Role.VERB and key.isalpha()
        is_unit = is_unit and (above == i - 1 or (above == parent[i - 1] and above > i))
        if key in ("almost", "nearly") and above == i + 1 and keys[above].endswith("ly"):
            tied[above] = 1
        if (
            key in cues.QUALIFIERS
            or bounds
            or doubts
            or is_unit
            or (in_name and tied[i] > 1 - SURE_OF_TITLE)
        ):
            tied[i] = 1
        if key in CONDITIONS:  # It hangs on its clause, and the clause on the claim.
            tied[above] = 1
    return outline._replace(tied=tied, stands=outline.stands * (outline.stands >= STANDS))
