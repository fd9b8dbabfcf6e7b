"""Words, and the tokens that a model reads.

A word is a piece between white space that holds a letter, a digit or `#`. Budgets count words.
A token is a word with its quotes, punctuation and clitic split off, as in GloVe and Gigaword:

    "Didn't he?"   ->   "  Did  n't  he  ?  "

A model sees only a token's key. The token keeps the text and the spacing, for the way back.
One slip is mended on the way in: "It burst.Crews left" gets its space, and so one more word.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from copydesk.english.stops import is_abbreviation, with_missing_spaces

# What keyboards, phones and word processors give for an apostrophe.
_APOSTROPHES = "'’‘‛`´′‵ʼʹʻ＇\x92"
_AS_APOSTROPHE = str.maketrans(dict.fromkeys(_APOSTROPHES, "'"))
_OPENING = "\"'`´“‘„«([{¿¡"
_CLOSING = "\"'´′”’»)]}.,;:!?…।"
_WORD_CHARACTER = re.compile(r"[^\W_]|#")
_PIECE = re.compile(r"(\s*)(\S+)")
_CLITIC = re.compile(rf"(?i)(?:n[{_APOSTROPHES}]t|[{_APOSTROPHES}](?:nt|s|re|ve|ll|d|m))\Z")
_MARKS = re.compile(r"\.{2,}|``|''|.")
_DIGIT = re.compile(r"\d")
_SAME_MARK = {
    **dict.fromkeys(["''", "“", "”", "„", "«", "»"], '"'),
    **dict.fromkeys(["—", "–", "-"], "--"),
    "-lrb-": "(",
    "-rrb-": ")",
    "…": "...",
    "'nt": "n't",  # "does'nt"
}


class Token(NamedTuple):
    """A word, clitic or mark, with what is needed to print it again."""

    text: str
    key: str  # lower case, digits as "#", one form for each kind of quote and dash
    is_word: bool  # whether it uses up budget: true for one token of each word
    clings: Literal["left", "right", ""]  # the side on which it touches its word
    space: str = " "  # the white space before the piece that it comes from


def is_word(piece: str) -> bool:
    """Whether the piece holds a letter, a digit or "#"."""
    return _WORD_CHARACTER.search(piece) is not None


def count_words(text: str) -> int:
    """ "Prices rose 3 % , he said ." -> 5"""
    return sum(map(bool, map(_WORD_CHARACTER.search, text.split())))


def first_words(line: str, n: int) -> str:
    """The line up to its nth word."""
    pieces = line.split()
    ends = [i + 1 for i, piece in enumerate(pieces) if is_word(piece)]
    return " ".join(pieces[: ends[n - 1]] if n <= len(ends) else pieces)


def words_in(tokens: Iterable[Token]) -> int:
    """The count of words that the tokens stand for."""
    return sum(token.is_word for token in tokens)


def with_plain_apostrophes(text: str) -> str:
    """The text with each kind of apostrophe as the ASCII one."""
    return text.translate(_AS_APOSTROPHE)


def fold(text: str) -> str:
    """A token in lower case, with one form for each kind of quote and dash."""
    folded = with_plain_apostrophes(unicodedata.normalize("NFC", text.lower()))
    return _SAME_MARK.get(folded, folded)


def key_of(text: str) -> str:
    """A token as a model sees it: "B52" -> "b##" """
    return _DIGIT.sub("#", fold(text))


def tokenize(text: str) -> list[Token]:
    """ "It won't." -> It, wo, n't and a full stop"""
    tokens: list[Token] = []
    for space, piece in _PIECE.findall(with_missing_spaces(text.rstrip())):
        split = _split_common(piece) if len(piece) < 40 else _split(piece)
        tokens += split if space in (" ", "") else [t._replace(space=space) for t in split]
    return tokens


def detokenize(tokens: Iterable[Token]) -> str:
    """Any selection of tokens as text, spaced as they were. It has at most their words."""
    parts: list[str] = []
    joined = True
    for token in tokens:
        # A clitic that has lost its word would turn the mark before it into a word of its own.
        if token.clings == "left" and is_word(token.text) and not (parts and is_word(parts[-1])):
            continue
        parts.append(token.text if joined or token.clings == "left" else token.space + token.text)
        joined = token.clings == "right"
    return "".join(parts)


def _split(piece: str) -> tuple[Token, ...]:
    if not is_word(piece) or _CLITIC.match(piece):
        return (Token(piece, key_of(piece), is_word(piece), ""),)
    start, end = len(piece) - len(piece.lstrip(_OPENING)), len(piece.rstrip(_CLOSING))
    if piece[end : end + 1] == "." and is_abbreviation(piece[start:end]):
        end += 1
    word, after = piece[start:end], _MARKS.findall(piece[end:])
    clitic = _CLITIC.search(word, max(len(word) - 3, 0))
    if clitic and word[: clitic.start()][-1:].isalnum():
        word, after = word[: clitic.start()], [clitic.group(), *after]
    return (
        *(Token(mark, key_of(mark), False, "right") for mark in _MARKS.findall(piece[:start])),
        Token(word, key_of(word), True, ""),
        *(Token(mark, key_of(mark), False, "left") for mark in after),
    )


_split_common = lru_cache(maxsize=1 << 16)(_split)
