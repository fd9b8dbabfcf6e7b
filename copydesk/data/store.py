"""Sentences as numbers, written once and then memory-mapped: memory does not follow their count.

`tokens.int32` holds the tokens, `offsets.int64` where each sentence starts, and `corpus.json`
whatever else is known. Paired text has each source followed by its target.
"""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from copydesk.errors import InputError
from copydesk.text.files import name_of, read_lines, write_atomically

MIN_EXAMPLES = 4
_TOKENS, _OFFSETS, _INDEX = "tokens.int32", "offsets.int64", "corpus.json"


class Store:
    """A stored corpus: `store[i]` is the numbers of sentence i."""

    def __init__(self, folder: Path):
        try:
            self.index: dict[str, Any] = json.loads((folder / _INDEX).read_bytes())
            self.tokens = np.memmap(folder / _TOKENS, np.int32, "r").view(np.ndarray)
            self.offsets = np.memmap(folder / _OFFSETS, np.int64, "r").view(np.ndarray)
            if self.offsets[-1] != len(self.tokens) or "fingerprint" not in self.index:
                raise ValueError("its files do not match")
        except (FileNotFoundError, ValueError, TypeError) as error:
            advice = f"to go on from the model, train into a new --out with --from {folder.parent}"
            raise InputError(f"{folder}: missing, cut off or damaged; {advice}") from error
        self._offsets = self.offsets.data  # Reading one number is faster from a memoryview.

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, i: int) -> list[int]:
        return self.tokens[self._offsets[i] : self._offsets[i + 1]].tolist()

    def places(self, i: int) -> range:
        """Where a sentence lies among the tokens."""
        return range(self._offsets[i], self._offsets[i + 1])

    def chunks(self, size: int = 1 << 20) -> Iterator[tuple[int, np.ndarray]]:
        """All the tokens, a piece at a time, each with its offset."""
        return ((i, self.tokens[i : i + size]) for i in range(0, len(self.tokens), size))

    def counts(self, kinds: int) -> np.ndarray:
        """How often each of the numbers below `kinds` occurs."""
        return sum(
            (np.bincount(c, minlength=kinds) for _, c in self.chunks()), np.zeros(kinds, int)
        )


class Reading:
    """One pass over the user's files, with an account of what was read and what was skipped."""

    def __init__(self) -> None:
        self.digest, self.count = hashlib.sha256(), 0
        self.skipped: Counter[tuple[str, str]] = Counter()  # by "line" or "sentence", and why

    def lines(self, path: str, paired: bool = False, style: str = "") -> Iterator[str]:
        """The lines that have text."""
        lines = tqdm(read_lines(path), name_of(path), unit=" lines", disable=None, leave=False)
        for number, line in enumerate(lines, 1):
            self.count += 1
            self.digest.update((style + line).encode() + b"\n")
            if not line.strip():
                self.skipped["line", "with no text"] += 1
            elif paired and line.count("\t") != 1:
                raise InputError(f"{name_of(path)}, line {number}: not source<TAB>target")
            else:
                yield line

    def summary(self, kept: str) -> str:
        """The account in words: "read 9 lines; kept 8 sentences; skipped 1 line with no text"."""
        skipped = ", ".join(
            f"{n:,} {unit if n == 1 else unit + 's'} {why}"
            for (unit, why), n in sorted(self.skipped.items())
        )
        return f"read {self.count:,} lines; kept {kept}; skipped {skipped or 'none'}"

    def finish(self, folder: Path, kept: dict[str, int], **index: Any) -> None:
        """Write the index, which makes the store whole. `kept` counts each kind of example."""
        summary = self.summary(", ".join(f"{n:,} {kind}" for kind, n in kept.items()))
        if min(kept.values()) < MIN_EXAMPLES:
            raise InputError(f"training needs {MIN_EXAMPLES} examples or more: {summary}")
        index |= {"fingerprint": self.digest.hexdigest(), "summary": summary}
        write_atomically(folder / _INDEX, json.dumps(index).encode())


def fingerprint(files: Iterable[tuple[str, str]]) -> str:
    """The checksum of the text in (style, path) files, by which a resumed run knows it."""
    reading = Reading()
    for style, path in files:
        for _ in reading.lines(path, style=style):
            pass
    return reading.digest.hexdigest()


def write_sentences(folder: Path, sentences: Iterable[Sequence[int]]) -> int:
    """Write a store's tokens and offsets. Returns the number of sentences."""
    folder.mkdir(parents=True, exist_ok=True)
    count = written = 0
    with (folder / _TOKENS).open("wb") as tokens, (folder / _OFFSETS).open("wb") as offsets:
        array("q", [0]).tofile(offsets)
        for sentence in sentences:
            count, written = count + 1, written + len(sentence)
            array("i", sentence).tofile(tokens)
            array("q", [written]).tofile(offsets)
    return count


def by_style(data: Sequence[str], styles: Sequence[str]) -> list[tuple[str, str]]:
    """Each "STYLE=FILE" as the two. A bare FILE has the style named before it, or the first."""
    found, style = [], styles[0]
    for item in data:
        name, equals, rest = item.partition("=")
        if equals and not Path(item).exists():
            if name not in styles:
                raise InputError(f"--data {item}: the styles are {', '.join(styles)}")
            style, item = name, rest
        found.append((style, item))
    return found
