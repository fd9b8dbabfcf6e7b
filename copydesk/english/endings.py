"""Marks that stand for a change to the word before them.

To write "derailed" for "derails", the rewriter copies "derails" and adds a mark, and the lexicon
does the rest. So it learns when a verb changes without learning every verb, and it can never write
another verb by mistake.

    train derails nr lima  ->  a train derails^ nr= lima .  ->  a train derailed near lima .
"""

from collections import Counter
from collections.abc import Collection, Sequence

from copydesk.english.lexicon import Lexicon
from copydesk.english.shorthand import LONG_FORMS

# Stored models have learned these. Each is one byte, and so one token of any BPE.
_TAGS = {"^": "VBD", "~": "VBG", "`": "VBZ", "|": "VBP", "*": "VBN"}
_IN_FULL = "="
MARKS = (*_TAGS, _IN_FULL)


def with_marks(target: Sequence[str], source: Sequence[str], lexicon: Lexicon) -> list[str]:
    """The target, with each word that the source has only in another form as that form, marked."""
    missing = Counter(target) - Counter(source)
    spellings: dict[str, str] = {}
    for key in Counter(source) - Counter(target):
        for mark in MARKS:
            spellings.setdefault(_changed(key, mark, lexicon), key + mark)
    marked = []
    for key in target:
        marked.append(spellings.get(key, key) if missing[key] > 0 else key)
        missing[key] -= 1
    return marked


def without_marks(keys: Sequence[str], source: Collection[str], lexicon: Lexicon) -> list[str]:
    """The keys with each mark applied, or dropped if it cannot be. The source has no marks."""
    return [
        _changed(key[:-1], key[-1], lexicon)
        if key[-1] in MARKS and key[:-1] and key not in source
        else key
        for key in keys
    ]


def _changed(key: str, mark: str, lexicon: Lexicon) -> str:
    if mark == _IN_FULL:
        return LONG_FORMS.get(key, [key])[0]
    return lexicon.inflect(lexicon.lemma(key), _TAGS[mark]) or key
