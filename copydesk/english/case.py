"""Case from corpus counts. Afterwards a capital marks a name, even at the start of a sentence."""

from collections.abc import Sequence
from itertools import pairwise

from copydesk.english.lexicon import ACRONYM, AFTER_NAME, BEFORE_NAME, NAME, Lexicon
from copydesk.english.roles import Role, is_function_word, role_of
from copydesk.text.words import DASH, JOINT, STOPS, TAG, Word

_BREAKS = (":", DASH, "(", ")", *STOPS)


def true_case(words: Sequence[Word], lexicon: Lexicon) -> list[Word]:
    """ "Floods Shut Red Cross Depot In PERU" -> "floods shut Red Cross depot in Peru" """
    cased: list[Word] = []
    start, is_title = 0, False
    for end in range(1, len(words) + 1):
        if end == len(words) or words[end - 1].key in _BREAKS:
            opens = start == 0 or words[start - 1].key not in ("(", ")")
            is_title = _is_title(words[start:end], lexicon, is_title)
            cased += _segment(words[start:end], lexicon, opens, is_title)
            start = end
    return cased


def first_in_true_case(words: Sequence[Word], lexicon: Lexicon) -> list[Word]:
    """Edited text with its first word in its usual case. Its other capitals are trusted."""
    first = next((i for i, word in enumerate(words) if word.text[0].isalnum()), None)
    if first is None or (words[first].text.isupper() and len(words[first].text) > 1):
        return list(words)
    # "Will Smith" is a name, and "The Hague" or "In Peru" may start with a common word.
    is_name = "".join(w.text[0] for w in words[first + 1 : first + 2]).isupper()
    is_name &= role_of(words[first].key) is Role.AUXILIARY
    return _decide(words, set() if is_name else {first}, lexicon)


def _is_title(words: Sequence[Word], lexicon: Lexicon, otherwise: bool) -> bool:
    """Whether its longer common words have capitals; `otherwise` if it has none to go by."""
    telling = [
        word.text
        for before, word in pairwise(word for word in words if word.text[0] not in "\"'“‘")
        if before.key not in (TAG, JOINT) and len(word.key) > 3 and lexicon.is_common(word.key)
    ]
    capitals = (text[0].isupper() or is_function_word(text) for text in telling)
    return all(capitals) and any(text[0].isupper() for text in telling) if telling else otherwise


def _segment(words: Sequence[Word], lexicon: Lexicon, opens: bool, is_title: bool) -> list[Word]:
    lettered = [i for i, word in enumerate(words) if word.text[0].isalpha()]
    tagged = {i for i in lettered if i and words[i - 1].key in (TAG, JOINT)}
    shouted = all(words[i].text.isupper() for i in lettered if i not in tagged) and is_title
    doubtful = set(lettered if is_title else [])
    first = next((i for i in lettered if i not in tagged), None)
    if opens and first is not None and not any(word.text[0].isdigit() for word in words[:first]):
        doubtful.add(first)
    for i in lettered:
        text, key = words[i].text, words[i].key
        # Three words or more in one hashtag are most often a name, and keep their capitals.
        in_long_tag = sum(word.key == JOINT for word in words[max(i - 3, 0) : i + 4]) > 1
        lowered = text.islower() and text.isalpha() and lexicon.has(key, NAME) and len(key) > 3
        if lowered or (text.isupper() and len(text) > 1) or (i in tagged and not in_long_tag):
            doubtful.add(i)
    return _decide(words, doubtful, lexicon, shouted)


def _decide(
    words: Sequence[Word], doubtful: set[int], lexicon: Lexicon, shouted: bool = False
) -> list[Word]:
    """The words, with the case of the doubtful ones taken from the lexicon."""
    texts = [
        _usual(word, lexicon, shouted, i == 0) if i in doubtful else word.text
        for i, word in enumerate(words)
    ]
    places = [i for i, word in enumerate(words) if word.key != JOINT]
    named = [text[0].isupper() for text in texts]
    for a, b in pairwise(places):
        left, right = words[a], words[b]
        if not (left.text[0].isupper() and right.text[0].isupper()):
            continue
        paired = f"{left.key} {right.key}" in lexicon.names
        # In "High Park burns", the writer's capital on "Park" shows where the name starts.
        begun = (
            b not in doubtful and lexicon.is_common(right.key) and role_of(left.key) is Role.CONTENT
        )
        if paired or begun or (named[b] and lexicon.has(left.key, BEFORE_NAME)):
            texts[a] = texts[a][0].upper() + texts[a][1:]
        if paired or (named[a] and lexicon.has(right.key, AFTER_NAME)):
            texts[b] = texts[b][0].upper() + texts[b][1:]
    return [word._replace(text=text) for word, text in zip(words, texts, strict=True)]


def _usual(word: Word, lexicon: Lexicon, shouted: bool, is_first: bool) -> str:
    text, key = word.text, word.key
    is_letter = len(key) == 1 and key != "a"
    is_who = key == "who" and (is_first or not shouted)  # the health organisation
    if text.isupper() and (lexicon.has(key, ACRONYM) or is_letter or is_who or not text.isalpha()):
        return text
    if (form := lexicon.forms.get(key)) is not None:
        odd = lexicon.counts[key] < 100 or (len(key) == 2 and role_of(key) is Role.CONTENT)
        rare = odd and text.isupper() and len(key) < 5 and not shouted
        return text if rare or not (text.istitle() or text.isupper() or text.islower()) else form
    # An unknown word in capitals is an acronym if it is short or could not be spoken.
    vowels = sum(letter in "aeiouy" for letter in key)
    is_acronym = len(key) < (4 if shouted else 6) or 4 * vowels < len(key)
    return text.capitalize() if text.isupper() and not is_acronym else text
