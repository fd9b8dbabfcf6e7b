"""Blind rating sheets for both papers' human evaluations: making them, and reading them filled.

A row has a random code, and only the key tells whose output it is. Each criterion has its own
sheet, since grammar and fluency are judged without the source.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from numpy.random import Generator

from copydesk.errors import InputError
from copydesk.text.visible import visible


class Criterion(NamedTuple):
    """What raters are asked: whether they see the source, and what the scores mean."""

    shows_source: bool
    scale: str


# The first two are the compression paper's (section 5.4), the others the tweets paper's (table II).
CRITERIA = {
    "grammar": Criterion(False, "1 not grammatical at all, to 5 fully grammatical"),
    "meaning": Criterion(True, "1 keeps none of the source's information, to 5 keeps it very well"),
    "adequacy": Criterion(True, "of the meaning it keeps 1 none, 2 little, 3 much, 4 most, 5 all"),
    "fluency": Criterion(False, "1 unreadable, 2 halting, 3 like a learner's, 4 good, 5 flawless"),
}
# A code starts with a letter and has no "e", so that no spreadsheet takes it for a number or date.
_LETTERS = list("bghkqwxz")
_SCORE = re.compile(r"([1-5])([.,]0*)?")


class Item(NamedTuple):
    """One output to be rated under one criterion."""

    criterion: str
    system: str
    line: int  # from 1


def draw_items(
    lines: Sequence[int],
    systems: Iterable[str],
    criteria: Iterable[str],
    count: int,
    rng: Generator,
) -> dict[str, Item]:
    """By code: every system's output for the same `count` lines, under each criterion."""
    chosen = sorted(rng.permutation(lines)[:count].tolist())
    items = [Item(c, system, line) for c in criteria for system in systems for line in chosen]
    codes: dict[str, None] = {}
    while len(codes) < len(items):
        codes["".join(rng.choice(_LETTERS, 10))] = None
    return dict(zip(codes, items, strict=True))


def sheet(
    items: Mapping[str, Item],
    criterion: str,
    sources: Sequence[str],
    outputs: Mapping[str, Sequence[str]],
    rng: Generator,
) -> bytes:
    """One criterion's sheet as CSV, shuffled, with the mark by which spreadsheets know UTF-8."""
    shows_source, scale = CRITERIA[criterion]
    codes = [code for code, item in items.items() if item.criterion == criterion]
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    shown = ["source", "text"] if shows_source else ["text"]
    writer.writerow(["code", *shown, f"score ({criterion}: {scale})"])
    for code in rng.permutation(codes).tolist():
        _, system, line = items[code]
        texts = {"source": sources[line - 1], "text": outputs[system][line - 1]}
        writer.writerow([code, *(_as_text(texts[column]) for column in shown), ""])
    return file.getvalue().encode("utf-8-sig")


def _as_text(text: str) -> str:
    """An apostrophe keeps a cell from being read as a formula, a number or a date.

    Where lists are parted by semicolons, a spreadsheet may start a cell after one, too.
    """
    text = re.sub(r";(?=[\s\"]*[-=+@＝＋－＠])", ";'", visible(text).strip())
    return text if text[:1].isalpha() or not text else "'" + text


def read_scores(
    lines: Sequence[str], name: str, items: Mapping[str, Item]
) -> Iterator[tuple[str, int | None]]:
    """Each row's code and score; None where it is blank. Rows and columns may have been moved."""
    start, delimiter, code_at, score_at = _header(lines, name)
    reader = csv.reader(
        (line + "\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True
    )
    seen: set[str] = set()
    try:
        for cells in reader:
            code, score = (_cell(cells, at).lower() for at in (code_at, score_at))
            place = f"{name}, line {start + reader.line_num}"
            if code == "code" or not (
                code in items or score or set(map(str.strip, cells)) & {*items}
            ):
                continue  # The header again, an empty row, or a note.
            if code not in items:
                raise InputError(f"{place}: {code[:20]!r} is no code of these sheets")
            if code in seen:
                raise InputError(f"{place}: {code} stands twice; give each rater's sheet apart")
            if score and not _SCORE.fullmatch(score):
                raise InputError(
                    f"{place}: the score {score[:20]!r} is no whole number from 1 to 5"
                )
            seen.add(code)
            yield code, int(score[0]) if score else None
    except csv.Error as error:
        raise InputError(f"{name}, line {start + reader.line_num}: {error}") from error


def _cell(cells: Sequence[str], at: int) -> str:
    return cells[at].strip() if at < len(cells) else ""


def _header(lines: Sequence[str], name: str) -> tuple[int, str, int, int]:
    """Its line, its delimiter, and the columns of the code and the score."""
    for number, line in enumerate(lines[:50], 1):
        for delimiter in ",;\t|":
            (cells,) = csv.reader(
                [line[:10_000].replace("\r", "")], delimiter=delimiter, skipinitialspace=True
            )
            names = [re.split(r"[ (_]", cell.strip().lower())[0] for cell in cells]
            if names.count("code") == names.count("score") == 1:
                return number, delimiter, names.index("code"), names.index("score")
    raise InputError(f"{name}: no header with one column `code` and one `score`; save it as CSV")
