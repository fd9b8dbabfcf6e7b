"""The user's text, read once and kept in the corpus's folder while a BPE is learned from it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from copydesk.data.store import Reading, Store, write_sentences
from copydesk.nn.subwords import Subwords
from copydesk.text.files import stream_lines


class Spool(ABC):
    """Lines in named groups. A subclass adds them, and says how they become numbers."""

    def __init__(self, folder: Path):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.reading = folder, Reading()
        self.files: dict[str, Path] = {}  # by group
        self.index: dict[str, Any] = {}  # what else the store is to hold

    def add(self, group: str, lines: Iterable[str]) -> None:
        """Append lines to a group."""
        mode = "ab" if group in self.files else "wb"
        path = self.files.setdefault(group, self.folder / f"{len(self.files)}.txt")
        with path.open(mode) as file:
            file.writelines(line.encode() + b"\n" for line in lines)

    def bpe_lines(self) -> Iterator[str]:
        """The text to learn a BPE from, with a space first, as `Subwords` encodes it."""
        for path in self.files.values():
            yield from (" " + text for line in stream_lines(path) for text in self.texts_in(line))

    def encode(self, subwords: Subwords) -> Store:
        """Write the store, one group after another, and delete the spooled text."""
        kept = dict.fromkeys(self.files, 0)

        def sentences() -> Iterator[Sequence[int]]:
            for group, path in self.files.items():
                for example in self.examples(group, stream_lines(path), subwords):
                    kept[group] += 1
                    yield from example
                path.unlink()

        write_sentences(self.folder, sentences())
        named = {self.name_of(group): count for group, count in kept.items()}
        self.reading.finish(self.folder, named, groups=kept, **self.index)
        return Store(self.folder)

    def name_of(self, group: str) -> str:
        """What the run's summary calls a group's examples."""
        return group

    @abstractmethod
    def texts_in(self, line: str) -> list[str]:
        """The texts that a spooled line holds."""

    @abstractmethod
    def examples(
        self, group: str, lines: Iterator[str], subwords: Subwords
    ) -> Iterator[Sequence[Sequence[int]]]:
        """Each usable line, as the sentence or the pair of sentences to store."""
