"""From labelled rows to lessons: a source, and the versions of it that the editor learns from.

A file is JSON lines, each row in one of the shapes of docs/editor.md; or, named as STYLE=FILE,
lines of source<TAB>target.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from copydesk.data.store import Reading
from copydesk.editor.answers import ONE_WORD
from copydesk.editor.casing import in_usual_case
from copydesk.editor.checks import invented
from copydesk.editor.deletion import cut_of, units_of
from copydesk.editor.model import BETWEEN_ITEMS
from copydesk.editor.posts import KINDS, Figure, Report, straightened, tidied
from copydesk.editor.training.brackets import Bracketed
from copydesk.errors import InputError
from copydesk.text.files import name_of
from copydesk.text.tokens import count_words, tokenize

ROWS = "rows"  # in place of a style: the file holds JSON rows
DELETING = ("sentence", "headline", "phrase")
SOUND = ("best", "good")
MARKS = (*SOUND, "thin", "false")
# Of a ladder of shortenings, the default is the good one nearest to this share of the words.
DEFAULT_SHARE = 0.58


class Version(NamedTuple):
    """A source in one style, with a reader's mark."""

    style: str
    text: str
    mark: str = "best"  # what is written with no budget. Only the critic sees "thin" and "false".


class Lesson(NamedTuple):
    """A source and its versions. The first is what the editor should write."""

    source: str
    versions: Sequence[Version]

    @property
    def deletes(self) -> bool:
        """Whether its versions only delete."""
        return self.versions[0].style in DELETING


def read_lessons(reading: Reading, style: str, path: str | Path) -> Iterator[Lesson]:
    """A file's lessons. Any that the editor's checks would refuse is counted and passed over."""
    before = reading.count
    for line in reading.lines(str(path), paired=style != ROWS, style=style):
        try:
            lesson = _of_row(json.loads(line)) if style == ROWS else _of_pair(style, line)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            advice = "name a file of pairs as STYLE=FILE"
            where = f"{name_of(path)}, line {reading.count - before}"
            raise InputError(f"{where}: not a labelled row ({cause}); {advice}") from error
        if fault := _fault(lesson):
            reading.skipped["line", fault] += 1
        else:
            yield lesson


def _fault(lesson: Lesson) -> str:
    first = lesson.versions[0]
    if not count_words(lesson.source):
        return "with no source"
    if lesson.deletes:
        is_deletion = cut_of(units_of(tokenize(lesson.source)), first.text, first.style)
        return "" if is_deletion else "whose target is no deletion of the source"
    return "whose target adds a name or number" if invented(lesson.source, first.text) else ""


def _of_pair(style: str, line: str) -> Lesson:
    source, target = (side.strip() for side in line.split("\t"))
    if style == "news":
        return _of_row({"post": source, "text": target, "kind": "event" if target else "none"})
    if style not in DELETING:
        source, target = straightened(source), straightened(target)
    return Lesson(source, [Version(style, target)])


def _of_row(row: dict[str, Any]) -> Lesson:
    if "marked" in row:
        return _of_brackets(row)
    if "sentence" in row:
        return _of_ladder(row)
    if "items" in row:
        source = straightened(BETWEEN_ITEMS.join(row["items"]))
        if "stays" in row:
            return Lesson(source, [Version("choice", _one_of(row["stays"], ONE_WORD["choice"]))])
        return Lesson(source, [Version("paragraph", straightened(row["paragraph"]))])
    post = in_usual_case(tidied(row["post"]))
    if "mark" in row:
        source = post + BETWEEN_ITEMS + straightened(row["text"])
        return Lesson(source, [Version("proof", _one_of(row["mark"], ONE_WORD["proof"]))])
    figures = (Figure(f["measure"], f["value"], tuple(f["marks"])) for f in row.get("figures", []))
    report = Report(_one_of(row["kind"], KINDS), row["text"], tuple(figures))
    return Lesson(post, [Version("news", report.line(post))])


def _of_brackets(row: dict[str, Any]) -> Lesson:
    sentence = Bracketed(row["marked"])
    marks: dict[str, str] = {}
    for text, mark in sentence.shortenings(Random(row["marked"])):
        marks.setdefault(text, mark)
    versions = [Version("sentence", text, mark) for text, mark in marks.items()]
    versions += [Version(style, row[style]) for style in ("headline", "phrase") if row.get(style)]
    return Lesson(sentence.without([]), versions + _verdicts(row))


def _of_ladder(row: dict[str, Any]) -> Lesson:
    source = row["sentence"]
    versions = [Version("sentence", s["text"], _one_of(s["mark"], MARKS)) for s in row["shorter"]]
    aim = DEFAULT_SHARE * count_words(source)
    good = [version.text for version in versions if version.mark in SOUND]
    best = min(good, key=lambda text: abs(count_words(text) - aim), default=source)
    versions = [Version("sentence", best), *(v for v in versions if v.text != best)]
    if headline := row.get("headline"):
        mark = "best" if headline["mark"] == "good" else _one_of(headline["mark"], MARKS)
        versions.append(Version("headline", headline["text"], mark))
    return Lesson(source, versions + _verdicts(row))


def _verdicts(row: dict[str, Any]) -> list[Version]:
    return [
        Version(v["style"], v["text"], _one_of(v["mark"], MARKS)) for v in row.get("verdicts", [])
    ]


def _one_of(value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise ValueError(f"{value!r:.40} is none of {', '.join(choices)}")
    return value
