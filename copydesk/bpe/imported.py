"""The codes of fastBPE and subword-nmt, and words segmented as those tools segment them.

They merge characters where we merge bytes, part words at spaces only, and mark the end of a word
with `</w>`. A line holds `left right`, and in fastBPE also a count. The mark starts out joined to
the word's last character, except in subword-nmt's version 0.1, where it is a symbol of its own.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from copydesk.bpe.merging import merge_table, merge_words
from copydesk.bpe.words import bounds_of
from copydesk.errors import InputError

END = "</w>"
# With no header to go by, this tells codes from other text: a first merge joins two characters.
_FIRST_MERGE = re.compile(rf". (.|.?{END})( [0-9]+)?")


class Segmenter:
    """Cuts words into pieces by the lines of a codes file; `name` is for messages."""

    def __init__(self, lines: Sequence[str], name: str) -> None:
        merges, self._joined = _parse(lines, name)
        # Number 0 stands for every character that no merge mentions.
        numbers: dict[str, int] = {}
        for left, right in merges:
            for symbol in (left, right, left + right):
                numbers.setdefault(symbol, len(numbers) + 1)
        self.symbols = numbers
        self._lengths = [1, *map(len, numbers)]
        self._table = merge_table([(numbers[a], numbers[b], numbers[a + b]) for a, b in merges])

    def cut(self, words: Iterable[str]) -> dict[str, list[str]]:
        """The pieces of each distinct word: ["lowest"] -> {"lowest": ["low", "est"]}."""
        pieces: dict[str, list[str]] = {word: [] for word in words if word}
        starts = [[*word[:-1], word[-1] + END] if self._joined else [*word, END] for word in pieces]
        symbols = [self.symbols.get(symbol, 0) for start in starts for symbol in start]
        tokens, bounds = merge_words(np.array(symbols, np.int32), bounds_of(starts), self._table)
        for word, (first, stop) in zip(pieces, pairwise(bounds.tolist()), strict=True):
            # Slicing the word itself leaves out the mark, and keeps a literal "</w>".
            at = 0
            for token in tokens[first:stop].tolist():
                if at < len(word):
                    pieces[word].append(word[at : at + self._lengths[token]])
                at += self._lengths[token]
        return pieces


def _parse(lines: Sequence[str], name: str) -> tuple[list[tuple[str, str]], bool]:
    """The merges, and whether the end mark starts out joined to the last character."""
    # Tabs and U+2028 can be symbols, so only a space parts the fields.
    rows = [(number, line.strip(" ")) for number, line in enumerate(lines, 1) if line.strip(" ")]
    if not rows:
        raise InputError(f"{name}: empty, not a codes file")
    number, first = rows[0]
    version, width = None, 2
    if first.startswith("#version:"):
        version = first.removeprefix("#version:").strip()
        if version not in ("0.1", "0.2"):
            raise InputError(f"{name}, line {number}: unknown subword-nmt version {version[:40]!r}")
        del rows[0]
    elif _FIRST_MERGE.fullmatch(first):
        width = first.count(" ") + 1
    else:
        raise InputError(f"{name}, line {number}: not codes of copydesk, fastBPE or subword-nmt")

    merges = []
    for number, line in rows:
        fields = line.split(" ")
        if len(fields) != width or not all(fields) or (width == 3 and not fields[2].isdigit()):
            expected = "left right count" if width == 3 else "left right"
            raise InputError(f"{name}, line {number}: expected '{expected}', found {line[:40]!r}")
        merges.append((fields[0], fields[1]))

    marked = {right for _, right in merges if right.endswith(END)}
    # GPT-2's merges carry subword-nmt's header, but spell a space as U+0120 and mark no ends.
    if not marked and any(left == "\u0120" for left, _ in merges):
        raise InputError(f"{name}: GPT-2's kind of merges, not fastBPE or subword-nmt codes")
    if version or width == 3:
        return merges, version != "0.1"
    # Either version 0.1, which needs a bare mark to make any other, or fastBPE's codes without
    # their counts, as transformers saves XLM's.
    return merges, bool(marked) and END not in marked
