"""The transformer's corpus: lines of each style as BPE tokens, one style after another."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from copydesk.data.spool import Spool
from copydesk.data.store import by_style
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.recipes import RewriterRecipe

# The one group of a corpus for the translation LM. Its lines hold the first two styles.
PAIRS = "pairs"


class LineSpool(Spool):
    """Plain lines, with a group for each style; or pairs of lines."""

    def __init__(self, data: Sequence[str], folder: Path, recipe: RewriterRecipe, paired: bool):
        super().__init__(folder)
        self.max_tokens = recipe.max_tokens
        for style, path in by_style(data, recipe.model.styles.split(",")):
            lines = self.reading.lines(path, paired, style)
            self.add(PAIRS if paired else style, self.prepared(lines, style, path))

    def prepared(self, lines: Iterable[str], style: str, path: str) -> Iterable[str]:
        """What the model is to read of one file's lines."""
        return lines

    def name_of(self, group: str) -> str:
        """What the run's summary calls a group's examples: "news lines", or pairs."""
        return group if group == PAIRS else f"{group} lines"

    def texts_in(self, line: str) -> list[str]:
        """The line's text, or the two texts of a pair."""
        return line.split("\t")

    def examples(
        self, group: str, lines: Iterator[str], subwords: Subwords
    ) -> Iterator[Sequence[list[int]]]:
        """The ids of each line or pair. Those over `max_tokens` are counted and skipped."""
        while block := list(islice(lines, 10_000)):
            sides = zip(*map(self.texts_in, block), strict=True) if group == PAIRS else [block]
            for example in zip(*map(subwords.encode, sides), strict=True):
                if max(map(len, example)) > self.max_tokens:
                    self.reading.skipped["line", f"over max_tokens={self.max_tokens}"] += 1
                else:
                    yield example
