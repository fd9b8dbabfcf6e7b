"""A model's output as words, with the small matters settled that a lexicon knows better."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from copydesk.english.endings import without_marks
from copydesk.english.figures import count_of, is_number
from copydesk.english.lexicon import PLACE, THE, Lexicon
from copydesk.english.roles import Role, role_of
from copydesk.english.shorthand import SHORT_FORMS
from copydesk.text.words import Word, restore

_SINGULAR = {"are": "is", "were": "was"}
_PLURAL = {one: many for many, one in _SINGULAR.items()}


def in_words(output: str, source: Sequence[Word], lexicon: Lexicon) -> list[Word]:
    """The output's keys as words, with the source's spelling and case."""
    keys = without_marks(output.split(), {word.key for word in source}, lexicon)
    words = _agreeing(restore(keys, source), source)
    return [_cased(word, source, lexicon) for word in _with_bare_places(words, source, lexicon)]


def _agreeing(words: list[Word], source: Sequence[Word]) -> list[Word]:
    """ "1 is dead" and "3k are homeless", where the model added the verb."""
    given = set(pairwise(word.key for word in source))
    for i, (number, following) in enumerate(pairwise(word.key for word in words), 1):
        opens = i == 1 or words[i - 2].key in (",", ".", "and", "least")
        if opens and is_number(number) and (number, following) not in given:
            verb = (_SINGULAR if count_of(number) == 1 else _PLURAL).get(following)
            words[i] = Word(verb, verb) if verb else words[i]
    return words


def _with_bare_places(
    words: list[Word], source: Sequence[Word], lexicon: Lexicon
) -> Iterator[Word]:
    """It is "in Leeds", but "in the Bahamas"."""
    given = set(pairwise(word.key for word in source))
    keys = [word.key for word in words] + [".", "."]
    for word, place, after in zip(words, keys[1:], keys[2:], strict=False):
        is_added = word.key in ("a", "an", "the") and (word.key, place) not in given
        is_bare = lexicon.has(place, PLACE) and not lexicon.has(place, THE)
        if not (is_added and is_bare and Role.CONTENT < role_of(after) <= Role.STOP):
            yield word


def _cased(word: Word, source: Sequence[Word], lexicon: Lexicon) -> Word:
    """A word that was spelled out has a capital if its short form had: "Rd" -> "Road"."""
    if word.text not in SHORT_FORMS:
        return word
    shorts = (w for w in source if w.key in SHORT_FORMS[word.key] and len(w.key) > 1)
    has_capital = any(w.text.istitle() for w in shorts) or not lexicon.is_common(word.key)
    return word._replace(text=word.text.capitalize()) if has_capital else word
