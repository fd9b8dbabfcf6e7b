"""Paragraphs against their tweets and references, and the baselines that need no model."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from copydesk.english.figures import is_number

_MARKUP = re.compile(r"https?://\S*|\bRT\b|@\w+:?|#")
_LINK = re.compile(r"https?://\S*")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


class NumberScores(NamedTuple):
    """How faithful paragraphs are to their tweets' numbers."""

    invented: int  # paragraphs with a number that none of their tweets has
    kept: float  # of the numbers that tweets and reference share, in percent


def baselines(groups: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """Each group of tweets as a paragraph, by the systems that need no model."""
    joined = [" ".join(" ".join(tweets).split()) for tweets in groups]
    cleaned = [" ".join(_MARKUP.sub("", text).split()) for text in joined]
    return {"Tweets as they are": joined, "Cleaned by regex": cleaned}


def merging_baselines(groups: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """Each group of sentences merged, by the systems that need no model."""

    def joined(link: str) -> list[str]:
        return [link.join([*(s.rstrip(" .") for s in group[:-1]), group[-1]]) for group in groups]

    apart = [" ".join(group) for group in groups]
    return {"Left apart": apart, 'Joined by "and"': joined(" and "), 'By ", and"': joined(", and ")}


def number_scores(
    outputs: Sequence[str], groups: Sequence[Sequence[str]], references: Sequence[str]
) -> NumberScores:
    """Count the numbers that the outputs invent, and those that they keep."""
    invented = kept = shared = 0
    for output, tweets, reference in zip(outputs, groups, references, strict=True):
        text = html.unescape(" ".join(tweets))
        written, given = _numbers(_LINK.sub(" ", output)), _numbers(_LINK.sub(" ", text))
        invented += bool(written - given)
        wanted = given & _numbers(reference)
        kept, shared = kept + len(wanted & written), shared + len(wanted)
    return NumberScores(invented, 100 * kept / shared if shared else 100)


def _numbers(text: str) -> set[str]:
    """As written, in digits or in words."""
    words = set(filter(is_number, re.findall("[a-z]+", text.lower())))
    return {*words, *(number.replace(",", "") for number in _DIGITS.findall(text))}
