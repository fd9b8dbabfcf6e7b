"""Shortening whole lines with the editor: their parts, and each part's share of a limit."""

import re
from collections.abc import Sequence
from itertools import islice

from copydesk.editor.deletion import Spelled, units_of
from copydesk.editor.model import Editor
from copydesk.editor.proposals import Job, Limit
from copydesk.editor.shortening import Short, shorten
from copydesk.english.language import is_english
from copydesk.english.lexicon import shipped_lexicon
from copydesk.english.sentences import (
    MIN_SHARE,
    packed,
    share_budget,
    split_sentences,
    without_dateline,
)
from copydesk.errors import InputError
from copydesk.text.budget import Compressed, Settings
from copydesk.text.tokens import Token, count_words, detokenize, fold, tokenize, words_in
from copydesk.text.words import words_of

BEAM = 4
# Under a limit, sentences are read together up to this many tokens, so that the critic can tell
# whether one may go.
TOGETHER = 80


def shorten_lines(model: Editor, lines: Sequence[str], settings: Settings) -> list[Compressed]:
    """Each line, shortened. The sentences of all the lines share their batches."""
    plans = {line: _jobs(model, line, settings) for line in dict.fromkeys(lines)}
    jobs = [job for plan in plans.values() for job in plan]
    results = iter(shorten(model, jobs, settings.beam or BEAM))
    done = {
        line: _joined(line, plan, list(islice(results, len(plan))), settings)
        for line, plan in plans.items()
    }
    return [done[line] for line in lines]


def _jobs(model: Editor, line: str, settings: Settings) -> list[Job]:
    """There are none if the line stays as it is."""
    if settings.is_limited and settings.truncated(line, line) == line:
        return []
    body = without_dateline(line)
    body = (
        body
        if count_words(body) and not _places_to_keep(settings.keep, tokenize(line[: -len(body)]))
        else line
    )
    parts = _parts(model, tokenize(body), settings.is_limited)
    keeps = [_places_to_keep(settings.keep, part.units) for part in parts]
    jobs = []
    for part, keep, limit in zip(parts, keeps, _limits(line, parts, keeps, settings), strict=True):
        if limit is None or limit.words or keep:
            is_known = is_english(words_of(detokenize(part.units)), shipped_lexicon())
            jobs.append(Job(part, settings.style, limit, keep, is_known))
    return jobs


def _parts(model: Editor, tokens: Sequence[Token], is_limited: bool) -> list[Spelled]:
    """Sentences. Under a limit, short ones are read together and a very long one in pieces."""
    if not is_limited:
        return [Spelled(units_of(sentence), model.subwords) for sentence in split_sentences(tokens)]
    return [Spelled(units_of(part), model.subwords) for part in packed(tokens, TOGETHER)]


def _limits(
    line: str, parts: Sequence[Spelled], keeps: Sequence[frozenset[int]], settings: Settings
) -> Sequence[Limit | None]:
    """By the parts' lengths; but if that starves words to keep, their parts take it all."""
    if not settings.is_limited:
        return [None] * len(parts)
    if not (length := count_words(line)):
        return [Limit(0)] * len(parts)
    chars = settings.chars
    words = max(round(length * chars / len(line)), 1) if chars else settings.budget(line)
    owed = [words_in(part.units[i] for i in keep) for part, keep in zip(parts, keeps, strict=True)]
    shares = share_budget(words, [part.units for part in parts])
    if any(share < max(own, MIN_SHARE) for share, own in zip(shares, owed, strict=True) if own):
        shares = [words * own // sum(owed) for own in owed]
    # Each part pays for the space after it, which the last one does not need.
    return [Limit(share, chars and (chars + 1) * share // words - 1) for share in shares]


def _places_to_keep(texts: Sequence[str], units: Sequence[Token]) -> frozenset[int]:
    """Wherever a text's words stand in a row, in any case. "Oban" is in "Oban-based"."""
    if not texts:
        return frozenset()
    words = [(i, word) for i, unit in enumerate(units) for word in _words(unit.text)]
    places: set[int] = set()
    for wanted in map(_words, texts):
        for start in range(len(words)):
            run = words[start : start + len(wanted)]
            if [word for _, word in run] == wanted:
                places.update(range(run[0][0], run[-1][0] + 1))
    return frozenset(places)


def _words(text: str) -> list[str]:
    return re.findall(r"[\w#]+(?:[.,]\d+)*", fold(text))


def _joined(line: str, jobs: Sequence[Job], shorts: list[Short], settings: Settings) -> Compressed:
    if not jobs:
        text = settings.truncated(line, line) if settings.is_limited else line
        return Compressed(
            line, text if text.strip() else "", is_phrase=text.strip() != line.strip()
        )
    if not settings.is_limited and all(short.is_whole for short in shorts):
        return Compressed(line, line)
    # A phrase among sentences would be debris. It stands alone, or for words that must stay.
    shown = [s for job, s in zip(jobs, shorts, strict=True) if job.keep or not s.is_phrase]
    shown = shown or shorts[:1]
    text = " ".join(short.text for short in shown if short.text)
    if settings.is_limited and settings.truncated(text, line) != text:
        raise InputError(f"the words to keep do not fit the budget of {line[:40]!r}")
    return Compressed(line, text, all(short.is_phrase for short in shown))
