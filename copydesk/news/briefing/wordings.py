"""The first pass, over every post: fold the copies, and keep what informs of a disaster.

It must be cheap, so it reads a post as a bag of words. Only the few posts that may be printed or
that give a toll are ever read as sentences.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from copydesk.eval.figures import MEASURE_OF, is_number
from copydesk.eval.porter import stem
from copydesk.news.briefing.vocabulary import COUNTS, DYING, FIGURATIVE, KIND_OF, ORDINALS, REVISING
from copydesk.news.reader import Reader
from copydesk.text import cues
from copydesk.text.hashtags import split_hashtag
from copydesk.text.language import is_english
from copydesk.text.lexicon import PLACE
from copydesk.text.roles import Role, role_of
from copydesk.text.shorthand import LONG_FORMS
from copydesk.text.words import Word

INFORMS = 0.5
# Posts that open with this many words in common, and agree in figures and stance, are copies.
SAME_OPENING = 12

_MARKUP = re.compile(r"(?i)https?:\S*|www\.\S+|\bvia @\w+|@\w+:?|\b[RM]T\b:?|\S*(?:…|\.\.\.)\W*$")
_PIECE = re.compile(r"\d+(?:[.,]\d+)*k?|#?\w+?(?=n't\b)|n't\b|'s\b|#?\w+|[?!:,%]")
_SHARE = re.compile("(%)")
_STANCE = cues.NEGATIONS | cues.DENIALS | cues.HEDGES | {"?"}
_BEFORE_PLACES = ("in", "near", "off", "hits", "hit", "strikes", "rocks", "outside")
_NAMED = ("typhoon", "hurricane", "cyclone")
_DATES = cues.WEEKDAYS | set(
    "january february march april may june july august september october november december".split()
)


@dataclass(slots=True)
class Wording:
    """A post and its copies."""

    posts: list[int]  # their places in time order
    best: int  # the copy that is read: the fullest
    is_english: bool = False
    chance: float = 0.0  # that it informs of a disaster
    counts: bool = False  # whether it may give a toll
    is_figurative: bool = False
    roots: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    storms: tuple[str, ...] = ()  # the names that follow "typhoon" and the like


class Screen:
    def __init__(self, reader: Reader):
        self.reader, self.lexicon = reader, reader.lexicon
        self._words = lru_cache(1 << 17)(self._split)
        self.root = lru_cache(1 << 17)(self._root)

    def words(self, text: str) -> tuple[list[Word], list[Word]]:
        """All its words, and those outside hashtags."""
        text = unicodedata.normalize("NFC", html.unescape(text)).replace("’", "'")
        pieces = _PIECE.findall(_MARKUP.sub(" ", text[:1000]))
        plain = [self._words(piece)[0] for piece in pieces if piece[0] != "#"]
        return [word for piece in pieces for word in self._words(piece)], plain

    def roots(self, words: Iterable[Word]) -> tuple[str, ...]:
        """Of the words that carry meaning, each once."""
        return tuple(
            filter(
                None,
                dict.fromkeys(
                    self.root(part) for word in words for part in _SHARE.split(word.key) if part
                ),
            )
        )

    def fold(self, texts: Iterable[str]) -> list[Wording]:
        """In order of their first posts."""
        found: dict[int | str, Wording] = {}
        fullness: dict[int, tuple[bool, int]] = {}
        for i, text in enumerate(texts):
            words, plain = self.words(text)
            keys = [w.key for w in (plain if len(plain) > 5 else words) if w.key not in ":,!"]
            rest = [w.key for w in words if w.key in _STANCE or w.key[0].isdigit()]
            key = " ".join(keys[:SAME_OPENING] + rest)
            if (wording := found.get(key)) is None:
                wording = found[key] = Wording([], i)
            wording.posts.append(i)
            full = "…" not in text and "..." not in text, min(len(keys), 60)
            if full > fullness.get(wording.posts[0], (False, -1)):
                wording.best, fullness[wording.posts[0]] = i, full
                self._judge(wording, words, plain)
        return list(found.values())

    def _judge(self, wording: Wording, words: Sequence[Word], plain: Sequence[Word]) -> None:
        wording.is_english = bool(plain) and is_english(plain, self.lexicon)
        if not wording.is_english:
            return
        fact, topic = self.reader.classifier(words)
        keys = {word.key for word in words}
        has_number = any(map(is_number, keys)) or not keys.isdisjoint(ORDINALS)
        is_tally = not (keys.isdisjoint(MEASURE_OF) and keys.isdisjoint(COUNTS | DYING | REVISING))
        wording.chance, wording.counts = fact * topic, is_tally and has_number
        wording.is_figurative = not keys.isdisjoint(FIGURATIVE)
        wording.roots = self.roots(words)
        names = [(i, word) for i, word in enumerate(words) if self._is_name(word)]
        wording.names = self.roots(word for _, word in names)
        storms = (word for i, word in names if i and words[i - 1].key in _NAMED)
        wording.storms = self.roots(w for w in storms if not self.lexicon.has(w.key, PLACE))
        wording.places = self.roots(word for i, word in names if self.is_place(words, i))

    def is_place(self, words: Sequence[Word], i: int) -> bool:
        """A place that the lexicon knows, or a name that it lacks after "in" or "near"."""
        key = words[i].key
        is_outlet = any(w.key in cues.OUTLETS and w.text[0].isupper() for w in words[i + 1 : i + 2])
        if is_outlet or not self._is_name(words[i]):
            return False
        before = [
            w.key for w in words[max(i - 2, 0) : i] if w.key in _BEFORE_PLACES or w.text.islower()
        ]
        is_placed = bool(before) and before[-1] in _BEFORE_PLACES and key not in self.lexicon.forms
        return is_placed or self.lexicon.has(key, PLACE)

    def _is_name(self, word: Word) -> bool:
        key = word.key
        if len(key) < 3 or self.lexicon.is_common(key) or not key.isalpha() or key in _DATES:
            return False
        return (word.text[0].isupper() or key in self.lexicon.forms) and key not in KIND_OF

    def _split(self, piece: str) -> tuple[Word, ...]:
        parts = split_hashtag(piece[1:100], self.lexicon) if piece[0] == "#" else [piece]
        return tuple(Word(part, part.lower()) for part in parts)

    def _root(self, key: str) -> str:
        """One for each kind of event and of toll; "" for a word that says nothing alone."""
        if key in KIND_OF:
            return KIND_OF[key]
        if key in cues.NEGATIONS or key in cues.DENIALS:
            return "not"
        if key in ("%", "pct"):
            return "percent"
        if key in DYING:
            return "dead"
        if key in ("warning", "warnings"):
            return "alert"
        if key in MEASURE_OF and len(key) > 2:
            return MEASURE_OF[key]
        is_idle = role_of(key) > Role.VERB or key in cues.LABELS or key in cues.SAYING
        if is_idle or not key[0].isalnum() or (len(key) < 2 and not key.isdigit()):
            return ""
        key = LONG_FORMS.get(key, [key])[0]
        return key.replace(",", "") if is_number(key) else stem(self.lexicon.lemma(key))
