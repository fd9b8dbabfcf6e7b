"""Joining lines that were wrapped in mid-sentence.

Read alone, the second of "There is no evidence that" and "500 people died." is a false claim.
But posts and headlines lack their stops too, so a break is judged with the lines around it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from copydesk.english.cues import DENIALS, EVIDENCE, NEGATIONS
from copydesk.english.function_words import ARTICLES, COORDINATORS, word_set

NARROWEST, WIDEST = 25, 132  # the widths at which editors and mail programs wrap
PASSAGE_LINES = 50  # that are judged together

# Hardly a sentence ends on one of these. Many end on "over", "is" or "this".
_UNFINISHED = (
    ARTICLES | COORDINATORS | word_set("of that than if whether at from with by to in on for")
)
_ENDED = re.compile(r"""[.!?…]['"”’)\]\s]*\Z""")
_NEW_POST = re.compile(r"[\s“\"]*(?:RT\b|[@#]|https?:|[-*•] |$)")


def unwrapped(lines: Iterable[str]) -> Iterator[str | None]:
    """Each line with those that continue it, and then None for each of those.

    "It is not true that", "500 died.", "Roads shut" -> "It is not true that 500 died.", None, ...
    """
    passage: list[str] = []
    for line in lines:
        passage.append(line)
        is_a_pause = not line.strip() or _has_ended(line)
        if len(passage) >= (PASSAGE_LINES if is_a_pause else 4 * PASSAGE_LINES):
            yield from _joined(passage)
            passage = []
    yield from _joined(passage)


def _joined(lines: Sequence[str]) -> list[str | None]:
    texts: list[str | None] = list(lines)
    breaks: dict[int, tuple[str, str]] = {}
    for i, (line, following) in enumerate(pairwise(lines)):
        # Text in lower case shows nothing of where its sentences start.
        if _is_open(line, following) and (i - 1 in breaks or line != line.lower()):
            breaks[i] = line, following
    width = max((len(line) for line, _ in breaks.values()), default=0)
    full = {i for i, pair in breaks.items() if _fills(*pair, width)}
    is_wrapped = 2 * sum(_runs_on(*breaks[i]) for i in full) >= len(breaks)
    for i, (line, following) in reversed(breaks.items()):
        rest = texts[i + 1] or ""
        # The sentence that a wrapped line is part of comes to a stop.
        if (is_wrapped and i in full and _has_ended(rest)) or _cuts_a_denial(line, following):
            texts[i], texts[i + 1] = f"{line.rstrip()} {rest.lstrip()}", None
    return texts


def _has_ended(line: str) -> bool:
    return _ENDED.search(line[-8:]) is not None


def _is_open(line: str, following: str) -> bool:
    """Whether a sentence could go on over this break at all."""
    is_tokenised = following.endswith(" .")  # as in a corpus with a sentence a line
    if len(line) > WIDEST or len(line.split()) < 3 or is_tokenised:
        return False
    return not (_has_ended(line) or _NEW_POST.match(following))


def _fills(line: str, following: str, width: int) -> bool:
    """Whether the next word would hardly have fitted."""
    return len(line) + len(following.split()[0]) >= max(0.7 * width, NARROWEST)


def _runs_on(line: str, following: str) -> bool:
    last = line.split()[-1]
    if last in _UNFINISHED or last.endswith(","):
        return True
    return following.split()[0].islower() and last[0] not in "#@" and "://" not in last


def _cuts_a_denial(line: str, following: str) -> bool:
    """This is joined even in a list of posts, since either half alone may say the opposite."""
    words = line.lower().split()
    if _runs_on(line, following):
        return not EVIDENCE.isdisjoint(words) and _denies(words + following.split())
    is_a_claim = following.endswith(".") or following.split()[0].replace(",", "").isdecimal()
    return words[-1] in EVIDENCE and _denies(words) and is_a_claim


def _denies(words: Sequence[str]) -> bool:
    return any(word.strip(".,") in NEGATIONS or word.strip(".,") in DENIALS for word in words)
