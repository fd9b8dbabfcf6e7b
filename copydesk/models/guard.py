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
SURE_OF_TITLE = 0.85
DOUBTFUL = 0.45
_BEFORE_NUMBERS = cues.BOUNDS | {"$", "to"}


def guarded(outline: Outline, tokens: Sequence[Token]) -> Outline:
    parent, tied = outline.parent.copy(), outline.tied.copy()
    stands = outline.stands * (outline.stands >= STANDS)
    edited = outline._replace(parent=parent, tied=tied, stands=stands)
    keys = [token.key for token in tokens]
    for i, key in enumerate(keys):
        above = parent[i]
        if _is_of_a_number(keys, outline, i) or _is_of_a_name(tokens, outline, i):
            tied[i] = 1
        if key in cues.QUALIFIERS or (key in cues.DOUBTING and parent[above] == above):
            tied[i] = 1
            # It may hang on a phrase that hangs on the claim: "if [talks fail]", "[no] deal".
            if key in CONDITIONS or (key in ("almost", "nearly") and keys[above].endswith("ly")):
                tied[above] = 1
            while tied[above] > 0.5 and parent[above] != above:
                tied[above], above = 1, parent[above]
        if key in cues.NEGATIONS or key in CONDITIONS:
            # In its scope a shorter phrase claims more, so there a doubtful tie holds.
            scope = [j for j in range(i, len(keys)) if outline.is_under(j, parent[i])]
            tied[[j for j in scope if tied[j] > DOUBTFUL]] = 1
    for i in range(1, len(keys)):  # "would [have] allowed", "[have] been told"
        is_chain = (
            keys[i] in ("be", "been", "being", "have") and role_of(keys[i - 1]) is Role.AUXILIARY
        )
        if (
            is_chain
            and parent[i] != i
            and parent[i - 1] != i
            and parent[i] in (i - 1, parent[i - 1])
        ):
            parent[i], tied[i] = i - 1, 1
        # Even in a misread sentence, "is" may not stay without the "not" beside it.
        is_negated = keys[i] in ("not", "n't") and role_of(keys[i - 1]) is Role.AUXILIARY
        if is_negated and not edited.is_under(i - 1, parent[i]):
            parent[i] = i - 1
    return edited


def _is_of_a_number(keys: Sequence[str], outline: Outline, i: int) -> bool:
    """Its bound, its unit, or the end of its range."""
    above = outline.parent[i]
    if (
        keys[i] == "to"
        and "from" in keys[max(i - 4, 0) : i]
        and any(map(is_number, keys[i : i + 3]))
    ):
        return True
    if keys[i] in _BEFORE_NUMBERS and i < above:
        return any(map(is_number, keys[i : i + 3]))
    follows = i > 0 and is_number(keys[i - 1]) and keys[i].isalpha()
    is_attached = above == i - 1 or i < above == outline.parent[i - 1]
    return follows and is_attached and role_of(keys[i]) <= Role.VERB


def _is_of_a_name(tokens: Sequence[Token], outline: Outline, i: int) -> bool:
    above = outline.parent[i]
    if not tokens[above].text[0].isupper() or outline.tied[i] < 1 - SURE_OF_TITLE:
        return False
    if tokens[i].key in ("of", "for"):  # "Bank [of Ghana]"
        return above == i - 1 and any(token.text[0].isupper() for token in tokens[i + 1 : i + 3])
    return i < above and tokens[i].text[0].isupper() and role_of(tokens[i].key) <= Role.VERB
