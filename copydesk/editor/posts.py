"""What the editor reads of a post, and the one line in which it answers.

    RT @desk: FERRY SINKS OFF #PortValdera, 30 feared missing http://x.example/1
    ferry sinks off # Port Valdera, 30 feared missing
    toll A ferry sank off Port Valdera, and 30 people are feared missing. | missing 30 feared

Only the medium's fixed forms are tidied, so that a name is read in the tokens that it will be
written in. Labels, credits, chatter and emoji are the model's to judge.
"""

import html
import unicodedata
from typing import NamedTuple

import regex

from copydesk.editor.casing import opening_as_in, with_capitals
from copydesk.english.hashtags import split_hashtag
from copydesk.english.lexicon import ACRONYM, shipped_lexicon
from copydesk.english.posts.cleaning import INVISIBLE, LINK
from copydesk.text.tokens import with_plain_apostrophes

KINDS = "event toll damage warning response cause other unrelated none foreign".split()
WITHOUT_NEWS = ("none", "foreign")
MEASURES = "dead injured missing rescued displaced evacuated homes arrested magnitude".split()
MARKS = ("feared", "denied", "partial")

_BEFORE_FIGURE = " | "
_FIGURE = regex.compile(rf"({'|'.join(MEASURES)}) (.+?)((?: (?:{'|'.join(MARKS)}))*)")
_RETWEET = regex.compile(r"^(?:[\"']?[RM]T:? ?@\w+:? )+")
_TAG = regex.compile(r"(?<!\w@)([#@])(\w{0,99}\p{L}\w{0,99})")
_SHOUTED = regex.compile(r"\b\p{Lu}{2,}\b(?:[^\p{L}]{1,12}\p{Lu}+\b){2,}")
_STRAIGHT = str.maketrans("“”", '""')


class Figure(NamedTuple):
    """A count of people or homes, or a magnitude, that a post's news gives."""

    measure: str
    value: str  # as it stands in the text
    marks: tuple[str, ...] = ()


class Report(NamedTuple):
    """A post's news."""

    kind: str
    text: str = ""
    figures: tuple[Figure, ...] = ()

    def line(self, post: str = "") -> str:
        """As the editor should write it, having read `post`."""
        text = opening_as_in(post, straightened(self.text))
        figures = (
            " ".join([measure, _as_written(value, text) or value, *marks])
            for measure, value, marks in self.figures
        )
        return _BEFORE_FIGURE.join([f"{self.kind} {text}".strip(), *figures])

    @staticmethod
    def parse(line: str) -> "Report":
        """A figure that the text does not hold is dropped."""
        head, *rest = line.split(_BEFORE_FIGURE.rstrip())
        kind, _, text = head.partition(" ")
        if kind in WITHOUT_NEWS or kind not in KINDS:
            return Report("foreign" if kind == "foreign" else "none")
        text = with_capitals(text.strip())
        found = (_FIGURE.fullmatch(part.strip()) for part in rest)
        figures = (
            Figure(m[1], value, tuple(mark for mark in MARKS if mark in m[3]))
            for m in found
            if m and (value := _as_written(m[2], text))
        )
        return Report(kind, text, tuple(dict.fromkeys(figures)))


def _as_written(value: str, text: str) -> str:
    """The whole number in the text of which the value is the end: "300" gives "1 300". Or ""."""
    found = regex.search(
        rf"(?i)(?<![\w.,])(?:\d{{1,3}} (?=\d{{3}}))*{regex.escape(value)}(?![.,]?\d)\b", text
    )
    return found[0] if found else ""


def straightened(text: str) -> str:
    """With plain quotation marks and apostrophes, and single spaces."""
    return " ".join(with_plain_apostrophes(text).translate(_STRAIGHT).split())


def tidied(post: str) -> str:
    """A link becomes a bar, since it often parts two sentences."""
    text = INVISIBLE.sub("", unicodedata.normalize("NFC", html.unescape(html.unescape(post))))
    text = straightened(regex.sub(r"\p{Cc}", " ", LINK.sub(" | ", text)))
    text = _TAG.sub(_parted, _RETWEET.sub("", text))
    text = _SHOUTED.sub(lambda run: regex.sub(r"\p{L}+", _in_usual_case, run[0]), text)
    return straightened(text.replace("…", "...")).strip("| ")


def _parted(tag: regex.Match[str]) -> str:
    return f" {tag[1]} {' '.join(split_hashtag(tag[2], shipped_lexicon()))}"


def _in_usual_case(word: regex.Match[str]) -> str:
    key, lexicon = word[0].lower(), shipped_lexicon()
    unknown = word[0].title() if len(key) > 4 else word[0]
    return word[0] if lexicon.has(key, ACRONYM) else lexicon.forms.get(key, unknown)
