"""What a deletion must not break: names, numbers, negations, and pairs of quotes or brackets."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from copydesk.english.cues import BOUNDS, QUALIFIERS
from copydesk.english.figures import is_number_key
from copydesk.english.function_words import CONTRACTED_AUXILIARIES
from copydesk.english.roles import Role, is_function_word, looks_like_name, role_of
from copydesk.text.tokens import Token

_ENDS_OF_WORDS = CONTRACTED_AUXILIARIES | {"n't", "'s", "%"}
_PAIRS = {"(": ")", "[": "]", '"': '"', "'": "'"}


def tied_gaps(tokens: Sequence[Token]) -> list[bool]:
    """Whether each gap is inside a unit, so that no cut may start or end there.

    There is a gap before each token, and one after the last.
    """
    words = [token.text for token in tokens if token.is_word]
    # In A Title Or IN CAPITALS, case says nothing about names.
    cased = any(word[0].islower() and not is_function_word(word) for word in words)
    tied = [False, *(_tied(left, right, cased) for left, right in pairwise(tokens)), False]
    for i, link in enumerate(tokens[1:-1], 1):  # "9% to 4%", "Bank of Ghana"
        left, right = tokens[i - 1], tokens[i + 1]
        named = cased and link.key == "of" and left.text[0].isupper() and right.text[0].isupper()
        if left.key == ("a" if right.key[0] in "aeiou" else "an"):  # Never "an [old] man".
            tied[i] = True
        if named or (link.key == "to" and is_number_key(left.key) and is_number_key(right.key)):
            tied[i] = tied[i + 1] = True
    for i in inner_stops(tokens):
        tied[i] = tied[i + 1] = True
    return tied


def inner_stops(tokens: Sequence[Token]) -> list[int]:
    """The full stops that a sentence goes on after. Each belongs to its word: "Fig. 3"."""
    last = max((i for i, token in enumerate(tokens) if token.is_word), default=0)
    return [i for i in range(1, last) if tokens[i].key == "." and tokens[i].clings == "left"]


def is_filler(key: str) -> bool:
    """Whether a word can pad a sentence without adding a name, an event, a denial or a doubt."""
    return key.isalpha() and is_function_word(key) and key not in QUALIFIERS


def _tied(left: Token, right: Token, cased: bool) -> bool:
    if right.key in _ENDS_OF_WORDS or right.key in ("et", "al."):
        return True
    if not right.is_word or not (left.is_word or left.key in ("n't", "$")):
        return False
    if left.key in QUALIFIERS or (right.key in QUALIFIERS and right.key != "without"):
        return True
    if (left.key, right.key) in (("at", "least"), ("at", "most")) or right.key == "than":
        return True
    if is_number_key(right.key) and (left.key in BOUNDS or left.key == "$"):
        return True
    if is_number_key(left.key) and role_of(right.key) is Role.CONTENT:
        return True
    named = cased and looks_like_name(left)
    return named and (right.text[0].isupper() or "#" in right.key)


def balance(tokens: Sequence[Token], kept: Sequence[int]) -> list[int]:
    """`kept`, with each pair of marks whole if it encloses a kept word, and gone if not.

    In a selection that keeps the source's order, a missing mark is put back. In any other, there
    is no right place for it, and its partner goes.
    """
    chosen, ordered = set(kept), all(a < b for a, b in pairwise(kept))
    kept_before = list(
        accumulate((t.is_word and i in chosen for i, t in enumerate(tokens)), initial=0)
    )
    for pair in paired_marks(tokens):
        encloses = kept_before[pair[1]] > kept_before[pair[0] + 1]
        # A mark such as -lrb- counts as a word, so adding one could overrun the budget.
        free = ordered and not any(tokens[i].is_word for i in pair)
        if encloses and (free or chosen.issuperset(pair)):
            chosen.update(pair)
        else:
            chosen.difference_update(pair)
    return sorted(chosen) if ordered else [i for i in kept if i in chosen]


def paired_marks(tokens: Sequence[Token]) -> list[tuple[int, int]]:
    """Where each closed pair of quotes or brackets opens and closes."""
    pairs: list[tuple[int, int]] = []
    opened: dict[str, list[int]] = {closer: [] for closer in _PAIRS.values()}
    for i, token in enumerate(tokens):
        if opened.get(token.key) and token.clings != "right" and token.text[0] != "`":
            pairs.append((opened[token.key].pop(), i))
        elif token.key in _PAIRS and token.clings != "left" and token.text not in ("'", "''"):
            opened[_PAIRS[token.key]].append(i)
        elif token.key == "'" and token.clings == "right":
            opened["'"].append(i)
    return pairs
