"""The corpus for restyling and merging: parsed news, posts' facts, and the debris around them.

Besides the store's tokens it keeps `trees.jsonl`, with `trees.int64` for where each line starts.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from copydesk.data.store import by_style
from copydesk.english import cues
from copydesk.english.figures import is_number
from copydesk.english.lexicon import PLACE
from copydesk.english.posts.cleaning import untagged
from copydesk.english.posts.reader import MAX_POST_CHARACTERS, Post, Reader
from copydesk.errors import InputError
from copydesk.noise.debris import Debris
from copydesk.rewriter.pretraining.corpus import Spool
from copydesk.rewriter.recipes import OBJECTIVES, WriterRecipe
from copydesk.text.files import name_of
from copydesk.text.tokens import is_word
from copydesk.text.tree import Tree, read_trees
from copydesk.text.words import DASH, JOINT, TAG, Word, join, keys_of

MAX_TREE_WORDS = 50
POOL = 4000  # texts of each kind of debris
_TREES, _STARTS = "trees.jsonl", "trees.int64"
_MEANINGFUL = cues.NEGATIONS | cues.HEDGES | cues.DENIALS | cues.SAYING | cues.SPEAKERS


class Trees:
    def __init__(self, folder: Path):
        self.text = np.memmap(folder / _TREES, np.uint8, "r")
        self.starts = np.memmap(folder / _STARTS, np.int64, "r")

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, i: int) -> Tree:
        return Tree.of(self.text[self.starts[i] : self.starts[i + 1]].tobytes())


class TweetSpool(Spool):
    def __init__(self, data: Sequence[str], folder: Path, recipe: WriterRecipe):
        given = {style for style, _ in by_style(data, recipe.model.styles.split(","))}
        needed = {"news", *(OBJECTIVES[name] for name in recipe.turns)} - {"clauses"}
        if not needed <= given <= {"news", "tweet"}:
            raise InputError("--data takes news=TREES" + " and tweet=POSTS" * ("tweet" in needed))
        self.reader, self.starts = Reader.load(), array("q", [0])
        self.found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        (folder / _TREES).unlink(missing_ok=True)
        super().__init__(data, folder, recipe, paired=False)
        (folder / _STARTS).write_bytes(self.starts.tobytes())
        self.index["debris"] = {kind: _pool(kind, self.found[kind]) for kind in Debris._fields}

    def texts(self, lines: Iterable[str], style: str, path: str) -> Iterable[str]:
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
            for kind, words in self._debris(post):
                self.found[kind][join(words)] += 1
            yield from (" ".join(word.key for word in sentence) for sentence in post.facts)

    def _debris(self, post: Post) -> Iterator[tuple[str, Sequence[Word]]]:
        """Whatever could change a claim is no debris: a model must not learn to drop it."""
        for sentence in post.facts + post.chatter:
            keys = [word.key for word in sentence]
            for start in (i for i, key in enumerate(keys) if key == TAG):
                end = next(
                    i for i in range(start + 2, len(keys) + 3, 2) if keys[i : i + 1] != [JOINT]
                )
                yield "hashtags", sentence[start:end]
        for sentence in post.facts:
            keys = [word.key for word in sentence]
            label = sentence[: keys.index(":")] if ":" in keys[1:4] else []
            if _is_idle(label) and not any(word.text[0].isupper() for word in label):
                yield "labels", label
            credit = sentence[-keys[::-1].index(DASH) :] if DASH in keys[-5:-1] else []
            is_place = len(credit) < 3 and any(
                self.reader.lexicon.has(w.key, PLACE) for w in credit[:1]
            )
            if _is_idle(credit) and any(word.text[0].isupper() for word in credit) and not is_place:
                yield "credits", credit
        for words in map(untagged, post.chatter):
            words = [word for word in words if word.key not in (".", "!")]
            is_short = 0 < len(words) < 10 and words[-1].key != "?"
            if is_short and _is_idle(words) and self.reader.classifier(words).fact < 0.15:
                yield "chatter", words


def _is_idle(words: Sequence[Word]) -> bool:
    changes = any(w.key in _MEANINGFUL or w.key == TAG or is_number(w.key) for w in words)
    return any(is_word(word.text) for word in words) and not changes


def _pool(kind: str, counts: Counter[str]) -> list[str]:
    """A label is known by coming back. Common texts stand more often."""
    least = 2 if kind == "labels" else 1
    common = [(text, n) for text, n in counts.most_common(POOL) if n >= least]
    power = 0.75 if kind == "labels" else 0.4
    return [text for text, n in common for _ in range(int(n**power))]
