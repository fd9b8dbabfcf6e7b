"""The first pass, over every post: fold the copies, and note each wording's words and numbers."""

import html
import re
import unicodedata
from calendar import day_abbr, day_name, month_abbr, month_name
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from copydesk.english.cues import DENIALS, NEGATIONS
from copydesk.english.figures import count_of
from copydesk.english.hashtags import split_hashtag
from copydesk.english.language import is_english
from copydesk.english.lexicon import shipped_lexicon
from copydesk.english.porter import stem
from copydesk.english.posts.classifier import Classifier
from copydesk.english.roles import Role, is_function_word, role_of
from copydesk.text.exports import Posted
from copydesk.text.words import Word

NOT = "not"  # the root of every word that denies, so that a denial never passes for support
OPENING = 8  # Wordings that open with so many roots in common are not independent.

_LINK = re.compile(r"(?i)https?:\S*|www\.\S+")
_END = "\n"  # of a whole text
_CUT = re.compile(r"[^\s\d]{0,40}(?:…|\.\.\.)\W{0,9}$")
_MARKUP = re.compile(r"(?:\bvia |\b[RM]T:? ?)?@\w+:?")
_QUOTING = re.compile(r"(?s).*(?:\b[RM]T:? ?|[\"“])@\w+")
_PIECE = re.compile(r"\d{1,3}(?: \d{3})+\b|\d+(?:[.,]\d+)*\w*|#?\w+?(?=n't\b)|n't\b|#?\w+|[?!:,%]")
_DATES = {name.lower() for name in (*day_name, *day_abbr, *month_name, *month_abbr)}


@dataclass(slots=True, eq=False)
class Wording:
    """A post and its copies."""

    post: Posted  # the first that is not cut short
    place: int  # of that post, in time order
    copies: list[int] = field(default_factory=list)  # the places of the others
    is_english: bool = False
    chance: float = 0.0  # that it informs of a disaster
    roots: tuple[str, ...] = ()
    opening: tuple[str, ...] = ()  # of the post that it quotes, if it quotes one
    names: tuple[tuple[str, str], ...] = ()  # each a root and its spelling
    numbers: tuple[tuple[int, tuple[str, ...]], ...] = ()  # each with the roots around it


def fold(posts: Iterable[Posted], classifier: Classifier) -> list[Wording]:
    """Oldest first. Copies differ only in links, handles, closing hashtags and a cut tail."""
    found: dict[str, Wording] = {}
    for place, post in enumerate(posts):
        text, is_cut = _CUT.subn("", _MARKUP.sub(" ", _LINK.sub("", post.text)).rstrip())
        pieces = [piece for piece in _pieces(text) if piece not in "!:,"]
        while len(pieces) > 3 and pieces[-1][0] == "#":
            pieces.pop()
        key = " ".join(pieces).lower() + ("" if is_cut else _END)
        if key in found:
            found[key].copies.append(place)
        else:
            found[key] = Wording(post, place)
    # In sorted order, a text that was cut short stands just before one that goes on.
    for longer, key in pairwise(sorted(found, reverse=True)):
        if longer.startswith(key):
            found[longer].copies += [found[key].place, *found[key].copies]
            found[key] = found[longer]
    wordings = sorted(set(found.values()), key=lambda wording: wording.place)
    for wording in wordings:
        _describe(wording, classifier)
    return wordings


def voices(wordings: Sequence[Wording]) -> int:
    """How many are independent: they open differently, and have different authors."""
    authors = {wording.post.author or wording.place for wording in wordings}
    return min(len(authors), len({wording.opening for wording in wordings}))


def roots_of(text: str) -> tuple[str, ...]:
    """ "Floods killed 3k in #NewBritain" -> flood, kill, 3000, new, britain"""
    return tuple(dict.fromkeys(filter(None, (_root(word.key) for word in _words(text)))))


def _describe(wording: Wording, classifier: Classifier) -> None:
    text = _LINK.sub(" ", wording.post.text)
    words = _words(text)
    plain = [word for piece in _pieces(text) if piece[0] != "#" for word in _split(piece)]
    wording.is_english = bool(plain) and is_english(plain, classifier.lexicon)
    if not wording.is_english:
        return
    fact, topic = classifier(words)
    wording.chance, wording.roots = fact * topic, roots_of(text)
    quoting = _QUOTING.match(text)
    wording.opening = (roots_of(text[quoting.end() :]) if quoting else wording.roots)[:OPENING]
    named = (word for i, word in enumerate(words) if _is_name(word, words[max(i - 1, 0)]))
    wording.names = tuple({_root(word.key): word.text for word in named}.items())
    keys = [word.key for word in words if _root(word.key)]
    for i, key in enumerate(keys):
        if _root(key).isdecimal():
            value = count_of(" ".join(keys[i : i + 2])) or int(_root(key))  # "2 lakh", or "2"
            wording.numbers += ((value, tuple(map(_root, keys[max(i - 3, 0) : i + 4]))),)


def _is_name(word: Word, before: Word) -> bool:
    """A word that is seldom in lower case, or one like "Pine" in "fire at Pine Hollow"."""
    if not word.key.isalpha() or len(_root(word.key)) < 3 or word.key in _DATES:
        return False
    if shipped_lexicon().is_common(word.key):
        return word.text.istitle() and role_of(before.text) is Role.PREPOSITION
    return word.text[0].isupper() or word.key in shipped_lexicon().forms


def _pieces(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", html.unescape(text)).replace("’", "'")
    return _PIECE.findall(_MARKUP.sub(" ", text))


def _words(text: str) -> list[Word]:
    return [word for piece in _pieces(text) for word in _split(piece)]


@lru_cache(1 << 17)
def _split(piece: str) -> tuple[Word, ...]:
    parts = split_hashtag(piece[1:100], shipped_lexicon()) if piece[0] == "#" else [piece]
    return tuple(Word(part, part.lower()) for part in parts)


@lru_cache(1 << 17)
def _root(key: str) -> str:
    """Empty for a word that says nothing alone."""
    if key in NEGATIONS or key in DENIALS:
        return NOT
    if is_function_word(key) or (len(key) < 2 and not key.isdecimal()):
        return ""
    count = count_of(key)
    return stem(shipped_lexicon().lemma(key[:40])) if count is None else str(count)
