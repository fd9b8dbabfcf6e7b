"""A corpus, tokenised once and then memory-mapped: memory follows its distinct words, not its size.

`tokens.int32` holds one type number for each token, `offsets.int64` where each sentence starts,
and `corpus.json` the types. Paired text has each source followed by its target.
"""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from copydesk.text.errors import InputError
from copydesk.text.files import name_of, read_lines, write_atomically
from copydesk.text.sentences import split_sentences, without_dateline
from copydesk.text.tokens import Token, tokenize, words_in
from copydesk.train.recipes import Recipe

MIN_SENTENCES = 4
_TOKENS, _OFFSETS, _INDEX = "tokens.int32", "offsets.int64", "corpus.json"


class Corpus:
    def __init__(self, folder: Path):
        index = json.loads((folder / _INDEX).read_bytes())
        self.keys: list[str] = index["keys"]  # by type
        self.is_word: list[bool] = index["is_word"]
        self.fingerprint: str = index["fingerprint"]
        self.summary: str = index["summary"]
        self.tokens = np.memmap(folder / _TOKENS, np.int32, "r").view(np.ndarray)
        self.offsets = np.memmap(folder / _OFFSETS, np.int64, "r").view(np.ndarray)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, i: int) -> list[int]:
        return self.tokens[self.offsets[i] : self.offsets[i + 1]].tolist()

    def chunks(self, size: int = 1 << 20) -> Iterator[tuple[int, np.ndarray]]:
        """All the tokens, a piece at a time, each with its offset."""
        return ((i, self.tokens[i : i + size]) for i in range(0, len(self.tokens), size))

    def commonest(self, n: int) -> list[str]:
        """The vocabulary. A word seen once is left out, so that the OOV slots are trained too."""
        by_type = np.zeros(len(self.keys), np.int64)
        for _, tokens in self.chunks():
            by_type += np.bincount(tokens, minlength=len(by_type))
        counts: Counter[str] = Counter()
        for key, count in zip(self.keys, by_type.tolist(), strict=True):
            counts[key] += count
        ranked = sorted(counts, key=lambda key: (-counts[key], key))
        return [key for key in ranked[:n] if counts[key] > 1]


def fingerprint(paths: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for _, _, line in _numbered_lines(paths):
        digest.update(line.encode() + b"\n")
    return digest.hexdigest()


def prepare(paths: Sequence[str], folder: Path, recipe: Recipe) -> Corpus:
    folder.mkdir(parents=True, exist_ok=True)
    types: dict[tuple[str, bool], int] = {}
    skipped: Counter[tuple[str, str]] = Counter()
    digest, lines, kept, written = hashlib.sha256(), 0, 0, 0
    with (folder / _TOKENS).open("wb") as tokens, (folder / _OFFSETS).open("wb") as offsets:
        array("q", [0]).tofile(offsets)
        progress = tqdm(_numbered_lines(paths), "reading", unit=" lines", disable=None, leave=False)
        for path, number, line in progress:
            lines += 1
            digest.update(line.encode() + b"\n")
            if recipe.pairs and line.strip() and line.count("\t") != 1:
                raise InputError(f"{name_of(path)}, line {number}: not source<TAB>target")
            for sentence in _usable(line, recipe, skipped):
                ids = [types.setdefault((t.key, t.is_word), len(types)) for t in sentence]
                kept, written = kept + 1, written + len(ids)
                array("i", ids).tofile(tokens)
                array("q", [written]).tofile(offsets)
    kept //= 1 + recipe.pairs
    reasons = [f"{n:,} {unit}{'s' * (n > 1)} {why}" for (unit, why), n in sorted(skipped.items())]
    summary = (
        f"read {lines:,} lines; kept {kept:,} {'pairs' if recipe.pairs else 'sentences'}; "
        f"skipped {', '.join(reasons) or 'none'}"
    )
    if kept < MIN_SENTENCES:
        names = ", ".join(map(name_of, paths))
        raise InputError(f"{names}: training needs {MIN_SENTENCES} sentences or more: {summary}")
    keys, is_word = zip(*types, strict=True)
    index = {
        "fingerprint": digest.hexdigest(),
        "summary": summary,
        "keys": keys,
        "is_word": is_word,
    }
    write_atomically(folder / _INDEX, json.dumps(index).encode())
    return Corpus(folder)


def _numbered_lines(paths: Iterable[str]) -> Iterator[tuple[str, int, str]]:
    return ((path, n, line) for path in paths for n, line in enumerate(read_lines(path), 1))


def _usable(line: str, recipe: Recipe, skipped: Counter[tuple[str, str]]) -> list[Sequence[Token]]:
    """The line's sentences that can be trained on. The others are counted in `skipped`."""
    if not line.strip():
        skipped["line", "with no text"] += 1
        return []
    sentences: list[Sequence[Token]]
    if recipe.pairs:
        sentences = [tokenize(side) for side in line.split("\t")]
    else:
        sentences = list(split_sentences(tokenize(without_dateline(line))))
    faults = [_fault(sentence, recipe) for sentence in sentences]
    if all(faults) or (recipe.pairs and any(faults)):
        skipped["line", max(faults)] += 1
        return []
    skipped.update(("sentence", fault) for fault in faults if fault)
    return [sentence for sentence, fault in zip(sentences, faults, strict=True) if not fault]


def _fault(sentence: Sequence[Token], recipe: Recipe) -> str:
    words = words_in(sentence)
    if words > recipe.max_words or len(sentence) > 3 * recipe.max_words:
        return f"over max_words={recipe.max_words}"
    return f"under min_words={recipe.min_words}" if words < recipe.min_words else ""
