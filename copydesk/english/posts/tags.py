"""Hashtags within a sentence: which are part of it, and which only trail after it."""

from collections.abc import Sequence

from copydesk.english.cues import DENIALS
from copydesk.english.roles import Role, role_of
from copydesk.text.tokens import is_word
from copydesk.text.words import DASH, JOINT, TAG, Word

_NEVER_IDLE = {*DENIALS, "unconfirmed", "unverified"}
_LOOSE = frozenset([",", ":", ";", "!", "&", "/", DASH])


def idle_tags(words: Sequence[Word]) -> set[int]:
    """The places of hashtags at either end, but for one that the sentence leads into or out of."""
    tagged = [
        word.key in (TAG, JOINT) or (i > 0 and words[i - 1].key in (TAG, JOINT))
        for i, word in enumerate(words)
    ]
    plain = [i for i, word in enumerate(words) if not tagged[i] and is_word(word.text)]
    if not plain:
        return {i for i, word in enumerate(words) if word.key not in _NEVER_IDLE}
    before = [i for i in range(plain[0]) if words[i].key == TAG]
    after = [i for i in range(plain[-1], len(words)) if words[i].key == TAG]
    if after and is_word((last := words[after[0] - 1]).text):
        # "... in #flood" and "... rocked #Lima" need their tags. "... issued #flood" does not.
        is_object = role_of(last.key) is Role.VERB and words[after[0] + 1].text[0].isupper()
        after = after[1:] if role_of(last.key) > Role.VERB or is_object else after
    # "#Mill_Fire now 40% contained" needs its tag, and "#news Fire spreads" does not.
    is_subject = bool(before) and words[before[-1] + 1].text[0].isupper() and tagged[plain[0] - 1]
    is_subject = is_subject and (len(before) == 1 or words[plain[0] - 2].key == JOINT)
    opening = words[plain[0]].key  # "#quake of 4.5", "#flood hit town"
    is_subject |= bool(before) and Role.VERB <= role_of(opening) <= Role.PREPOSITION
    start, end = before[-1] if is_subject else plain[0], after[0] if after else len(words)
    idle = {i for i in range(len(words)) if tagged[i] and not start <= i < end}
    return {i for i in idle if words[i].key not in _NEVER_IDLE}


def untagged(words: Sequence[Word]) -> list[Word]:
    """Without idle hashtags, and with the others as plain words."""
    idle = idle_tags(words)
    return trimmed([w for i, w in enumerate(words) if i not in idle and w.key not in (TAG, JOINT)])


def trimmed(words: list[Word]) -> list[Word]:
    """Without a quote or a bracket that has no partner, or loose marks at the ends."""
    keys = [word.key for word in words]
    odd = {'"'} if keys.count('"') % 2 else set()
    odd |= {m for pair in ("()", "[]") if keys.count(pair[0]) != keys.count(pair[1]) for m in pair}
    words = [word for word in words if word.key not in odd]
    firm = [i for i, word in enumerate(words) if word.key not in _LOOSE]
    return words[firm[0] : firm[-1] + 1] if firm else []
