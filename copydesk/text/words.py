"""Text as the rewriter reads and writes it: lower-case words, parted by spaces.

    "A 7.2-magnitude quake hit #NewBritain."  is read as
    a 7.2 - magnitude quake hit # newbritain .

So a word is the same tokens wherever it stands, and copying it is exact. On the way back, each word
that was copied gets its case and spacing from the source.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from copydesk.text.tokens import fold, is_word, tokenize

TAG, JOINT, HYPHEN, DASH = "#", "_", "-", "--"  # "#Flood_Alert" is a hashtag, split into its words
STOPS = (".", "!", "?")

_HYPHENS = re.compile(r"(?<=\w)(-)(?=[^\W\d])")
_VOWEL_SOUND = re.compile(
    r"(?i:(?!eu|one\b|uni[^mnd]|u[bcdfgklmrst][aeiou]|u\.?[skn]\b)[aeiou]|hour|hono|heir)"
    r"|8|1[18](?!\d)|[FHLMNRSX][A-Z]{1,2}\b"
)
_IN_TAG = re.compile(r"([#_])")


class Word(NamedTuple):
    """A token for the rewriter. Its key keeps its digits, and hyphens part it."""

    text: str
    key: str
    left: bool = False  # no space before it
    right: bool = False  # no space after it


FULL_STOP = Word(".", ".", left=True)


def words_of(text: str) -> list[Word]:
    """The text's tokens, with hyphenated words and hashtags in parts."""
    words = []
    for token in tokenize(text):
        tagged = token.text[0] == TAG and token.text[1:2].isalpha()
        parts = (_IN_TAG if tagged else _HYPHENS).split(token.text) if token.is_word else []
        if len(parts) < 2:
            sides = token.clings == "left", token.clings == "right"
            words.append(Word(token.text, fold(token.text), *sides))
        else:
            words += [_part(part) for part in parts if part]
    return words


def keys_of(text: str) -> list[str]:
    """ "Low-lying Lima" -> low, -, lying, lima"""
    return [word.key for word in words_of(text)]


def join(words: Iterable[Word]) -> str:
    """The words as text, spaced as they were."""
    parts, touching = [], True
    for word in words:
        parts.append(word.text if touching or word.left else " " + word.text)
        touching = word.right
    return "".join(parts)


def as_prose(tokens: Iterable[str]) -> str:
    """Tokens that have lost their spacing, with the commonest marks closed up again."""
    return re.sub(r" (?=[,.;:!?)]( |$)|'s\b|n't\b)|(?<=\() ", "", " ".join(tokens))


def restore(keys: Sequence[str], source: Sequence[Word]) -> list[Word]:
    """A model's output as words. Of several places in the source, a word takes the next."""
    places: dict[str, list[int]] = {}
    for position, word in enumerate(source):
        places.setdefault(word.key, []).append(position)
    tokenised = any(word.key == "." and not word.left for word in source)
    pairs = set(pairwise(word.key for word in source))
    words, last = [], -1
    for key in keys:
        if key in (TAG, JOINT, HYPHEN):
            words.append(_part(key))
        elif found := places.get(key):
            last = found[bisect_right(found, last) % len(found)]
            words.append(source[last])
        else:
            words.append(Word(key, key, not tokenised and (key in ",.;:!?" or key == "'s")))
    for i, (word, following) in enumerate(pairwise(words)):
        if word.text in ("a", "an") and (word.key, following.key) not in pairs:
            article = article_for(following.text)
            words[i] = Word(article, article)
    return words


def article_for(word: str) -> str:
    """ "hour" -> "an", and "union" -> "a" """
    return "an" if _VOWEL_SOUND.match(word) else "a"


def as_sentences(words: Sequence[Word]) -> str:
    """The text, with a capital at the start of each sentence and a stop at the end."""
    written: list[Word] = []
    opening = True
    for word in words:
        if opening and word.text.islower() and word.text[0].isalpha():
            word = word._replace(text=word.text[0].upper() + word.text[1:])
        if not (word.key == "." and word.left and written and written[-1].text.endswith(".")):
            written.append(word)  # "in the U.S." needs no second stop
        opening = word.key == "." or (opening and not is_word(word.text))
    text = join(written)
    return text if not text or text.rstrip("\"'”’) ").endswith(STOPS) else text + "."


def _part(text: str) -> Word:
    if text in (TAG, JOINT, HYPHEN):
        return Word(text, text, text != TAG, True)
    return Word(text, fold(text))
