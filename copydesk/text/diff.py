"""A source with its deleted words marked, as `git diff --word-diff` marks them."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

from copydesk.text.tokens import Token, fold, tokenize


def marked(source: str, output: str) -> str:
    """ "Ships sank at noon.", "Ships sink." -> "Ships [-sank at noon-] {+sink+}." """
    given, written = tokenize(source), tokenize(output)
    old, new = ([fold(t.text) if t.key != "an" else "a" for t in side] for side in (given, written))
    pieces = []
    for change, i, j, k, m in _changes(old, new):
        if change == "equal":
            pieces.append(_run(given, i, j, "", ""))
        else:
            pieces += [_run(given, i, j, "[-", "-]"), _run(written, k, m, "{+", "+}")]
    return "".join(pieces).strip()


def _changes(old: list[str], new: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    """difflib takes the longest runs first, and so may see an insertion in a pure deletion."""
    changes = SequenceMatcher(None, old, new).get_opcodes()
    if all(change[0] in ("equal", "delete") for change in changes):
        return changes
    places = iter(range(len(old)))
    kept = {next((i for i in places if old[i] == key), None) for key in new}
    if None in kept:
        return changes
    runs = ((stays, list(run)) for stays, run in groupby(range(len(old)), kept.__contains__))
    return [("equal" if stays else "delete", run[0], run[-1] + 1, 0, 0) for stays, run in runs]


def _run(tokens: Sequence[Token], start: int, end: int, opening: str, closing: str) -> str:
    text = ""
    for i in range(start, end):
        touches = tokens[i].clings == "left" or (i > 0 and tokens[i - 1].clings == "right")
        text += "" if touches else tokens[i].space
        text += opening + tokens[i].text if i == start else tokens[i].text
    return text + closing if text else ""
