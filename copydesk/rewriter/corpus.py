"""The corpus for restyling and merging: parsed news, posts' facts, and the debris around them.

Besides the store's tokens it keeps `trees.jsonl`, with `trees.int64` for where each line starts.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from copydesk.data.store import by_style
from copydesk.english.posts.reader import MAX_POST_CHARACTERS, Reader
from copydesk.errors import InputError
from copydesk.rewriter.additions.debris import DebrisCounter
from copydesk.rewriter.pretraining.corpus import LineSpool
from copydesk.rewriter.recipes import OBJECTIVES, WriterRecipe
from copydesk.text.files import name_of
from copydesk.text.tree import Tree, read_trees
from copydesk.text.words import keys_of

MAX_TREE_WORDS = 50
_TREES, _STARTS = "trees.jsonl", "trees.int64"


class Trees:
    """The parsed news sentences of a stored corpus, by number."""

    def __init__(self, folder: Path):
        self.text = np.memmap(folder / _TREES, np.uint8, "r")
        self.starts = np.memmap(folder / _STARTS, np.int64, "r")

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, i: int) -> Tree:
        return Tree.of(self.text[self.starts[i] : self.starts[i + 1]].tobytes())


class TweetSpool(LineSpool):
    """Parsed news and raw posts, each reduced to the keys of its words."""

    def __init__(self, data: Sequence[str], folder: Path, recipe: WriterRecipe):
        given = {style for style, _ in by_style(data, recipe.model.styles.split(","))}
        needed = {"news", *(OBJECTIVES[name] for name in recipe.turns)} - {"clauses"}
        if not needed <= given <= {"news", "tweet"}:
            wanted = "news=TREES and tweet=POSTS" if "tweet" in needed else "news=TREES"
            raise InputError(f"--data takes {wanted}")
        self.reader, self.starts = Reader.load(), array("q", [0])
        self.debris = DebrisCounter(self.reader)
        (folder / _TREES).unlink(missing_ok=True)
        super().__init__(data, folder, recipe, paired=False)
        (folder / _STARTS).write_bytes(self.starts.tobytes())
        self.index["debris"] = self.debris.pools()

    def prepared(self, lines: Iterable[str], style: str, path: str) -> Iterable[str]:
        """The lines to spool, from a file of tweets or of news."""
        return self._posts(lines) if style == "tweet" else self._news(lines, path)

    def _news(self, lines: Iterable[str], path: str) -> Iterator[str]:
        with (self.folder / _TREES).open("ab") as file:
            for tree in read_trees(lines, name_of(path)):
                if 2 < len(tree.words) <= MAX_TREE_WORDS:
                    self.starts.append(self.starts[-1] + file.write(tree.json().encode() + b"\n"))
                    yield " ".join(keys_of(" ".join(tree.words)))
                else:
                    self.reading.skipped["line", f"outside 3 to {MAX_TREE_WORDS} words"] += 1

    def _posts(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if len(line) > MAX_POST_CHARACTERS:
                self.reading.skipped["post", f"over {MAX_POST_CHARACTERS:,} characters"] += 1
                continue
            post = self.reader.read(line)
            if post.left_out:
                self.reading.skipped["post", f"left out ({post.left_out})"] += 1
            self.debris.add(post)
            yield from (" ".join(word.key for word in sentence) for sentence in post.facts)
