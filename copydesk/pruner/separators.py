"""Commas and dashes in a pruning: one at most between two words; an aside has both or none."""

from collections.abc import Sequence
from itertools import pairwise

from copydesk.english.cues import SAYING
from copydesk.english.roles import Role, role_of
from copydesk.pruner.outline import Outline
from copydesk.text.tokens import Token, is_word

SEPARATORS = (",", ";", ":", "--", "_", "...")


def separators(tokens: Sequence[Token], outline: Outline, kept: Sequence[int]) -> set[int]:
    """The positions of the separators to print, given the search's choice in `kept`."""
    parent, chosen = outline.parent, set(kept)
    words = [i for i in kept if is_word(tokens[i].key)]
    printed: set[int] = set()
    aside = None  # the head of one that a printed mark has opened
    is_fronted = bool(words) and role_of(tokens[words[0]].key) in (Role.PREPOSITION, Role.LINK)
    for n, (left, right) in enumerate(pairwise(words), 1):
        gap = [i for i in range(left + 1, right) if tokens[i].key in SEPARATORS]
        own = [i for i in gap if i in chosen]
        opens = [i for i in own if parent[parent[i]] < i < parent[i]]
        closes = aside is not None and not outline.is_under(right, aside)
        if closes or not any(token.is_word for token in tokens[left + 1 : right]):
            own = own or gap
        elif len(gap) > 1 and not opens and not (is_fronted and not printed):
            # They stood around what has gone, unless one leads on to ", police said".
            leads_on = any(tokens[i].key in SAYING for i in words[n + 1 :][-2:])
            own = own if leads_on else []
        printed.update((opens or own)[:1])
        if opens or closes:
            aside = parent[opens[0]] if opens else None
    return printed
