"""Joining lines that were wrapped in mid-sentence.

Read alone, the second of "There is no evidence that" and "500 people died." is a false claim.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from copydesk.text.cues import DENIALS, NEGATIONS, word_set
from copydesk.text.roles import Role, role_of

# The widths at which editors and mail programs wrap.
NARROWEST, WIDEST = 25, 132
MAX_SENTENCE_LINES = 20

# No sentence ends on one of these. Many end on "over", "is" or "this".
_UNFINISHED = word_set("a an the of that and or but than if whether at from with by to")
_TAKES_A_CLAUSE = word_set("evidence sign signs proof true reports claims denied denies deny")
_ENDED = re.compile(r"""[.!?…]['"”’)\]\s]*\Z""")
_NEW_POST = re.compile(r"[\s“\"]*(?:RT\b|[@#]|https?:|[-*•] )")


def unwrapped(lines: Iterable[str]) -> Iterator[str | None]:
    """Each line with those that continue it, and then None for each of those.

    "It is not true that", "500 died.", "Roads shut" -> "It is not true that 500 died.", None, ...
    """
    run: list[str] = []
    for line in lines:
        run.append(line)
        if not line.strip() or _has_ended(line) or len(run) == MAX_SENTENCE_LINES:
            yield from _joined(run)
            run = []
    yield from _joined(run)


def _joined(run: Sequence[str]) -> list[str | None]:
    """Of lines among which only the last may end with a stop."""
    if all(line == line.lower() for line in run):
        return list(run)  # A corpus in lower case shows nothing of where its sentences start.
    joins = [_continues(line, following) for line, following in pairwise(run)]
    if joins and _has_ended(run[-1]) and 2 * sum(joins) >= len(joins):
        # One wrapped sentence: its other breaks show no sign, as within a name.
        joins = [
            join or (NARROWEST <= len(line) <= WIDEST and not _NEW_POST.match(following))
            for join, (line, following) in zip(joins, pairwise(run), strict=True)
        ]
    texts: list[str | None] = list(run)
    for i in reversed(range(len(joins))):
        if joins[i]:
            texts[i], texts[i + 1] = f"{run[i].rstrip()} {(texts[i + 1] or '').lstrip()}", None
    return texts


def _has_ended(line: str) -> bool:
    return _ENDED.search(line[-8:]) is not None


def _continues(line: str, following: str) -> bool:
    if len(line) > WIDEST or not following.strip() or _NEW_POST.match(following):
        return False
    words, first = line.split(), following.split()[0]
    if len(words) < 3:
        return False
    last = words[-1]
    if last in _UNFINISHED or last.endswith(","):
        return True
    if last in _TAKES_A_CLAUSE and not (NEGATIONS | DENIALS).isdisjoint(line.lower().split()):
        return True
    if not first[0].islower() or not last[-1].isalnum() or "://" in last or last[0] in "#@":
        return False
    leans = role_of(last) > Role.VERB or role_of(first) in (Role.LINK, Role.AUXILIARY)
    return leans or (
        len(line) >= NARROWEST and (_has_ended(following) or len(following) >= NARROWEST)
    )
