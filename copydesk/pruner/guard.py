"""The one check on a pruner's outline: no qualifier is parted from its claim, and no name is cut.

The model has learned all of this and more from its prunings. The guard turns its 99% into a rule,
for the words whose loss makes a sentence false.
"""

from collections.abc import Sequence

import numpy as np

from copydesk.english import cues
from copydesk.english.figures import is_number_key
from copydesk.english.function_words import CONDITIONS, NONFINITE_BE
from copydesk.english.roles import Role, is_function_word, looks_like_name, role_of
from copydesk.pruner.outline import Outline
from copydesk.text.tokens import Token

# Below this chance of being a noun phrase, a branch could be a claim lifted out of "denied that".
LEAST_STANDALONE = 0.05
# Among capitals, the model must be this sure that it drops a title and not a part of a name.
SURE_OF_TITLE = 0.85
DOUBTFUL = 0.45
_BEFORE_NUMBERS = cues.BOUNDS | {"$", "to"}
_NEVER_DROPPED = cues.QUALIFIERS | cues.PARTIAL
_OF_THE_NEXT_WORD = cues.PARTIAL | cues.LIMITING


def guarded(outline: Outline, tokens: Sequence[Token]) -> Outline:
    """The outline, with qualifiers, numbers and names tied for certain."""
    standalone = np.where(outline.standalone >= LEAST_STANDALONE, outline.standalone, 0)
    edited = outline._replace(
        parent=outline.parent.copy(), tied=outline.tied.copy(), standalone=standalone
    )
    keys = [token.key for token in tokens]
    _tie(edited, outline, tokens, keys)
    _rehang(edited, tokens, keys)
    _keep_the_subject(edited, tokens)
    return edited


def _keep_the_subject(edited: Outline, tokens: Sequence[Token]) -> None:
    """If only one branch but asides comes before the verb, it is the subject, however odd."""
    root = next(i for i, above in enumerate(edited.parent) if above == i)
    heads = [i for i in range(root) if edited.parent[i] == root and tokens[i].is_word]
    before = [i for i in heads if i == 0 or tokens[i - 1].key not in ("(", "[")]
    if len(before) == 1 and role_of(tokens[root].key) is Role.VERB:
        edited.tied[before] = 1


def _tie(edited: Outline, outline: Outline, tokens: Sequence[Token], keys: Sequence[str]) -> None:
    parent, tied = edited.parent, edited.tied
    for i, key in enumerate(keys):
        above = parent[i]
        if _is_of_a_number(keys, outline, i) or _is_of_a_name(tokens, outline, i):
            tied[i] = 1
        if key == "al." and keys[i - 1] == "et":  # It is part of the name before it.
            tied[i - 1] = tied[i] = 1
        if key == "and" and _joins_a_pair(tokens, outline, i):
            tied[i] = tied[above] = 1
        if key in _NEVER_DROPPED or (key in cues.DOUBTING and parent[above] == above):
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


def _rehang(edited: Outline, tokens: Sequence[Token], keys: Sequence[str]) -> None:
    """A tie is no help on the wrong parent. Where a neighbour is the right one, take that."""
    parent, tied = edited.parent, edited.tied

    def keep_with(i: int, neighbour: int) -> None:
        if not edited.is_under(neighbour, parent[i]):
            parent[i] = neighbour

    for i in range(1, len(keys)):
        follows_auxiliary = role_of(keys[i - 1]) is Role.AUXILIARY
        if (  # "would [have] allowed", "[have] been told"
            follows_auxiliary
            and (keys[i] in NONFINITE_BE or keys[i] == "have")
            and parent[i] != i
            and parent[i - 1] != i
            and parent[i] in (i - 1, parent[i - 1])
        ):
            parent[i], tied[i] = i - 1, 1
        if follows_auxiliary and keys[i] in ("not", "n't"):
            keep_with(i, i - 1)
        # "is [nearly] over", but not "met virtually and voted"
        if keys[i - 1] in _OF_THE_NEXT_WORD and _can_be_qualified(tokens[i]):
            keep_with(i - 1, i)


def _can_be_qualified(token: Token) -> bool:
    return token.key == "$" or (token.is_word and role_of(token.key) is not Role.LINK)


def _is_of_a_number(keys: Sequence[str], outline: Outline, i: int) -> bool:
    """Its bound, its unit, or the end of its range."""
    above = outline.parent[i]
    if (
        keys[i] == "to"
        and "from" in keys[max(i - 4, 0) : i]
        and any(map(is_number_key, keys[i : i + 3]))
    ):
        return True
    if keys[i] in _BEFORE_NUMBERS and i < above:
        return any(map(is_number_key, keys[i : i + 3])) or keys[i - 1 : i + 1] == ["at", "least"]
    follows = i > 0 and is_number_key(keys[i - 1]) and keys[i].isalpha()
    is_attached = above == i - 1 or i < above == outline.parent[i - 1]
    return follows and is_attached and not is_function_word(keys[i])


def _is_of_a_name(tokens: Sequence[Token], outline: Outline, i: int) -> bool:
    above = outline.parent[i]
    if not tokens[above].text[0].isupper() or outline.tied[i] < 1 - SURE_OF_TITLE:
        return False
    if tokens[i].key in ("of", "for"):  # "Bank [of Ghana]"
        return above == i - 1 and any(token.text[0].isupper() for token in tokens[i + 1 : i + 3])
    return i < above and looks_like_name(tokens[i])


def _joins_a_pair(tokens: Sequence[Token], outline: Outline, i: int) -> bool:
    """ "both X [and Y]", "between X [and Y]", "the Health [and Safety] Board" """
    second = outline.parent[i]
    first = outline.parent[second]
    above = outline.parent[first]
    if not first < i < second:
        return False
    is_named = all(tokens[j].text[0].isupper() for j in (first, second, above))
    has_both = any(tokens[j].key == "both" and outline.parent[j] == first for j in range(first))
    return has_both or tokens[above].key == "between" or (is_named and above == second + 1)
