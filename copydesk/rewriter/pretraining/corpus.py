"""The transformer's corpus: lines of each style as BPE tokens, one style after another."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from copydesk.data.store import Reading, Store, by_style, write_sentences
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.recipes import RewriterRecipe
from copydesk.text.files import stream_lines

# The one group of a corpus for the translation LM. Its lines hold the first two styles.
PAIRS = "pairs"


class Spool:
    """The user's text, read once and kept in the corpus's folder while the BPE is learned."""

    def __init__(self, data: Sequence[str], folder: Path, recipe: RewriterRecipe, paired: bool):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.recipe, self.reading = folder, recipe, Reading()
        self.files: dict[str, Path] = {}
        self.index: dict[str, Any] = {}
        for style, path in by_style(data, recipe.model.styles.split(",")):
            group = PAIRS if paired else style
            mode = "ab" if group in self.files else "wb"
            with self.files.setdefault(group, folder / f"{len(self.files)}.txt").open(mode) as file:
                texts = self.texts(self.reading.lines(path, paired, style), style, path)
                file.writelines(text.encode() + b"\n" for text in texts)

    def texts(self, lines: Iterable[str], style: str, path: str) -> Iterable[str]:
        """What the model is to read of one file's lines."""
        return lines

    def lines(self) -> Iterator[str]:
        """As `Subwords` will hand them to the BPE."""
        for path in self.files.values():
            yield from (" " + side for line in stream_lines(path) for side in line.split("\t"))

    def encode(self, subwords: Subwords) -> Store:
        """Write the store, and delete the spooled text."""
        kept = dict.fromkeys(self.files, 0)
        write_sentences(self.folder, (s for g in kept for s in self._sentences(g, subwords, kept)))
        for path in self.files.values():
            path.unlink()
        named = {group if group == PAIRS else f"{group} lines": n for group, n in kept.items()}
        self.reading.finish(self.folder, named, groups=kept, **self.index)
        return Store(self.folder)

    def _sentences(
        self, group: str, subwords: Subwords, kept: dict[str, int]
    ) -> Iterator[list[int]]:
        lines, limit = stream_lines(self.files[group]), self.recipe.max_tokens
        while block := list(islice(lines, 10_000)):
            sides = (
                zip(*(line.split("\t") for line in block), strict=True)
                if group == PAIRS
                else [block]
            )
            for example in zip(*map(subwords.encode, sides), strict=True):
                if max(map(len, example)) > limit:
                    self.reading.skipped["line", f"over max_tokens={limit}"] += 1
                else:
                    kept[group] += 1
                    yield from example
