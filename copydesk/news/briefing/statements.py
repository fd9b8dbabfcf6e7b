"""A post's sentences as candidates for the report, and how fit each is to print."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from copydesk.news.briefing.tallies import Tally, read_tallies, without_denied_figure
from copydesk.news.briefing.vocabulary import (
    AUTHORITIES,
    KIND_OF,
    KINDS,
    REVISING,
    STRIKING,
    UNFIT,
)
from copydesk.news.briefing.wordings import Screen, Wording
from copydesk.text import cues
from copydesk.text.lexicon import NOUN, VERB, Lexicon
from copydesk.text.posts import is_personal
from copydesk.text.roles import Role, role_of
from copydesk.text.tags import untagged
from copydesk.text.tokens import is_word
from copydesk.text.words import DASH, JOINT, Word

_PHONE = re.compile(
    r"(?<!\d)\d{3,}[-. ]\d{3,4}\b(?<!\d\d\d-\d\d\d)|"
    r"\d{7}|#\d|\(\d{3}\)|\d{3} ?- ?\w{3} ?-|\b(?:call|text|dial) \+?\d"
)
_UNNAMED = {"someone", "user", "account"}
_POINTING = {*cues.PRONOUNS, *"this that these those and but so also if help more anyone".split()}
_LAUGHING = re.compile(r"(?i)[😂🤣😆😜😹]|\b(?:lo+l|lmf?ao+|(?:ha){2,}|jk)\b")
_DATED = {"today", "tonight", "yesterday", "tomorrow", "now", "just", "morning"}


class Statement(NamedTuple):
    words: list[Word]  # as the rewriter will read them
    wording: Wording
    keys: frozenset[str]
    roots: tuple[str, ...]
    places: tuple[str, ...]
    tallies: list[Tally]
    denied: list[float]  # "300, not 900"
    revises: bool
    flaws: float  # 0 for a clean headline; infinite for what must not be printed

    @property
    def has_authority(self) -> bool:
        """Whether it says who in charge gave it: "police said", "coroner lowers count"."""
        keys = [word.key for word in self.words]
        speaking = {*cues.SAYING, *REVISING, "raise", "raises", "raised", "put", "puts", ":", DASH}
        return any(
            key in AUTHORITIES and not speaking.isdisjoint(keys[max(i - 4, 0) : i + 4])
            for i, key in enumerate(keys)
        )


def statements_of(text: str, wording: Wording, screen: Screen) -> Iterator[Statement]:
    post = screen.reader.read(text)
    # "Coroner lowers count to 40" has none of the words that the classifier knows a fact by.
    revisions = [s for s in post.chatter if s[-1].key != "?" and any(w.key in REVISING for w in s)]
    for sentence in post.facts + revisions:
        words = without_denied_figure(sentence)[0]
        plain = untagged(words)
        if not plain:
            continue
        places = screen.roots(word for i, word in enumerate(plain) if screen.is_place(plain, i))
        keys = frozenset(word.key for word in plain)
        flaws = _flaws(plain, keys, screen) + 1.5 * _is_cut(plain, text)
        # A hashtag of several words seldom reads as them, and a newsroom's post has no chatter.
        tagged = [word for mark, word in pairwise(words) if mark.key == JOINT and word in plain]
        flaws += sum(2 if w.text.isupper() or w.key in cues.LABELS else 0.4 for w in tagged)
        flaws += 0.5 * any(UNFIT & {w.key for w in s} or is_personal(s) for s in post.chatter)
        flaws += math.inf if _LAUGHING.search(text) else 0
        tallies = read_tallies(untagged(sentence))
        yield Statement(words, wording, keys, screen.roots(plain), places, *tallies, flaws)


def _is_cut(words: Sequence[Word], text: str) -> bool:
    """Whether the post breaks off soon after this sentence's last word."""
    last = next((word.key for word in reversed(words) if word.key[0].isalnum()), "")
    rest = text.lower().rpartition(last or " ")[2]
    return re.match(r"[^.:!|]{0,50}(?:…|\.\.\.)", re.split(r"http| - ", rest)[0]) is not None


def _flaws(words: Sequence[Word], keys: frozenset[str], screen: Screen) -> float:
    lexicon, order = screen.lexicon, [word.key for word in words]
    body = order[next((i + 1 for i, key in enumerate(order[:3]) if key == ":"), 0) :]
    personal = {w.key for w in words if w.text != "US"} & cues.PERSONAL
    # "This budget will kill more than the flood" only borrows the disaster.
    borrows = any(
        key in ("than", "like") and not KIND_OF.keys().isdisjoint(order[i + 1 : i + 4])
        for i, key in enumerate(order)
    )
    unfit = personal or borrows or keys & _UNNAMED or "?" in keys or UNFIT.intersection(body)
    if unfit or not body or body[0] in _POINTING or _PHONE.search(" ".join(order)):
        return math.inf
    length = sum(key[0].isalnum() for key in order)
    unknown = sum(
        w.text.islower() and w.key.isalpha() and w.key not in lexicon.forms for w in words
    )
    marks = sum(not key[0].isalnum() and key not in (",", ".", "-", "'s", "%") for key in order)
    return (
        3 * (not _has_verb(words, lexicon))
        + 2 * (role_of(next(filter(is_word, reversed(order)), "")) > Role.VERB)
        + 3 * (("reports", "of") in pairwise(order))  # "Reports of people trapped"
        + unknown
        + 0.8 * marks
        + 0.4 * len(keys & _DATED)
        + 0.4 * max(6 - length, 0)
        + 0.1 * max(length - 20, 0)
        + 2 * (1 - screen.reader.classifier(words).fact)
    )


def _has_verb(words: Sequence[Word], lexicon: Lexicon) -> bool:
    """One that can head a sentence, or the "dead" of "12 dead"."""
    for before, word in pairwise(words):
        key = word.key
        if role_of(key) is Role.AUXILIARY or key in ("dead", "missing", "homeless"):
            return True
        is_nominal = (
            role_of(before.key) in (Role.DETERMINER, Role.PREPOSITION) and before.key != "'s"
        )
        if (
            is_nominal
            or key.rstrip("s") in KINDS
            or not word.text.islower()
            or key.endswith("ing")
            or before.key == "to"
        ):
            continue
        is_inflected = lexicon.lemma(key) != key and not lexicon.has(key, NOUN)
        is_agreeing = before.key.endswith(("s", "police")) and key in lexicon.verbs
        is_agreeing = is_agreeing and not lexicon.has(key, NOUN)
        if (
            role_of(key) is Role.VERB
            or is_inflected
            or is_agreeing
            or key in STRIKING
            or lexicon.has(key, VERB)
        ):
            return True
    return False
