"""Whether a text is English, by the lexicon's counts."""

from collections.abc import Sequence

from copydesk.english.lexicon import Lexicon
from copydesk.english.roles import Role, role_of
from copydesk.english.shorthand import LONG_FORMS
from copydesk.text.words import Word


def is_english(words: Sequence[Word], lexicon: Lexicon) -> bool:
    """Whether more of its words are English than unknown. Names and short words say little."""
    known = unknown = 0.0
    for word in words:
        if not word.key.isalpha():
            continue
        if role_of(word.key) is not Role.CONTENT:
            known += 1 if len(word.key) > 2 else 0.5
        elif word.key in LONG_FORMS or lexicon.is_common(word.key):
            known += len(word.key) > 3 or (
                len(word.key) == 3 and lexicon.counts.get(word.key, 0) > 500
            )
        elif word.key not in lexicon.forms:
            unknown += 0.3 if word.text[0].isupper() else 1 if word.key.isascii() else 2
    return unknown < 1 or known >= 1.25 * unknown
