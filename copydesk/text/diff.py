"""A source with its deleted words marked, as `git diff --word-diff` marks them."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from copydesk.text.tokens import Token, fold, tokenize


def marked(source: str, output: str) -> str:
    """ "Ships sank at noon.", "Ships sink." -> "Ships [-sank at noon-] {+sink+}." """
    given, written = tokenize(source), tokenize(output)
    keys = ([fold(t.text) if t.key != "an" else "a" for t in side] for side in (given, written))
    pieces = []
    matcher = SequenceMatcher(None, next(keys), next(keys))
    for change, i, j, k, m in matcher.get_opcodes():
        if change == "equal":
            pieces.append(_run(given, i, j, "", ""))
        else:
            pieces += [_run(given, i, j, "[-", "-]"), _run(written, k, m, "{+", "+}")]
    return "".join(pieces).strip()


def _run(tokens: Sequence[Token], start: int, end: int, opening: str, closing: str) -> str:
    text = ""
    for i in range(start, end):
        touches = tokens[i].clings == "left" or (i > 0 and tokens[i - 1].clings == "right")
        text += ("" if touches else tokens[i].space) + opening * (i == start) + tokens[i].text
    return text + closing * (start < end)
