"""Capitals that say nothing are taken off a post, and put back on its news.

"Meat" and "meat" are different tokens. If the post has one and its news needs the other, the
editor cannot copy, and may write a likelier word: "mine". So it reads and writes each word in its
usual case.
"""

import regex

from copydesk.english.case import true_case
from copydesk.english.lexicon import shipped_lexicon
from copydesk.english.stops import is_abbreviation
from copydesk.text.words import words_of

# The first word of a text, or the first after a word and a stop.
_OPENING = regex.compile(r"(?:^|(?<before>[^\s(\"]+)[.!?][\"')]* )[\"'(]*\K\p{L}\p{Ll}*\b")


def in_usual_case(post: str) -> str:
    """ "Floods Shut Red Cross Depot" -> "floods shut Red Cross depot" """
    words = words_of(post)
    parts, end = [], 0
    for word, cased in zip(words, true_case(words, shipped_lexicon()), strict=True):
        start = post.find(word.text, end)
        if start >= 0:
            parts += [post[end:start], cased.text]
            end = start + len(word.text)
    return "".join(parts) + post[end:]


def with_capitals(news: str) -> str:
    """Each sentence opens on a capital. "iPhone" stays as it is."""
    return _OPENING.sub(lambda word: word[0].capitalize() if _opens(word) else word[0], news)


def opening_as_in(post: str, news: str) -> str:
    """The inverse, for training: a sentence opens in lower case if the post has its word so."""
    given = set(regex.findall(r"\p{L}+", post))

    def as_given(word: regex.Match[str]) -> str:
        is_copied = word[0].lower() in given and word[0] not in given
        return word[0].lower() if _opens(word) and is_copied else word[0]

    return _OPENING.sub(as_given, news)


def _opens(word: regex.Match[str]) -> bool:
    return not (word["before"] and is_abbreviation(word["before"]))
