"""The compressor's corpus: sentences of tokens, each token stored as the number of its type."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from copydesk.dae import toy
from copydesk.dae.recipes import CompressorRecipe
from copydesk.data.store import Reading, Store, write_sentences
from copydesk.english.sentences import split_sentences, without_dateline
from copydesk.text.files import STDIN, write_lines
from copydesk.text.tokens import Token, tokenize, words_in


class Corpus(Store):
    """A store whose numbers stand for the distinct tokens, or types, of the text."""

    def __init__(self, folder: Path):
        super().__init__(folder)
        self.keys: list[str] = self.index["keys"]  # by type
        self.is_word: list[bool] = self.index["is_word"]

    def key_at(self, place: int) -> str:
        """The key of the token at this place."""
        return self.keys[self.tokens.item(place)]

    def commonest(self, n: int) -> list[str]:
        """The vocabulary. A word seen once is left out, so that the OOV slots are trained too."""
        counts: Counter[str] = Counter()
        for key, count in zip(self.keys, self.counts(len(self.keys)).tolist(), strict=True):
            counts[key] += count
        ranked = sorted(counts, key=lambda key: (-counts[key], key))
        return [key for key in ranked[:n] if counts[key] > 1]


def prepare(paths: Sequence[str], folder: Path, recipe: CompressorRecipe) -> Corpus:
    """Read the files, split them into sentences, and store those that can be trained on."""
    reading = Reading()
    if not paths and recipe.generated:
        folder.mkdir(parents=True, exist_ok=True)
        write_lines(made_up := folder / "made-up.txt", toy.sentences())
        paths = [str(made_up)]
    types: dict[tuple[str, bool], int] = {}
    sentences = (
        [types.setdefault((token.key, token.is_word), len(types)) for token in sentence]
        for path in paths or [STDIN]
        for line in reading.lines(path, recipe.pairs)
        for sentence in _usable(line, recipe, reading.skipped)
    )
    count = write_sentences(folder, sentences)
    kept = {"pairs": count // 2} if recipe.pairs else {"sentences": count}
    reading.finish(folder, kept, keys=[key for key, _ in types], is_word=[w for _, w in types])
    return Corpus(folder)


def _usable(
    line: str, recipe: CompressorRecipe, skipped: Counter[tuple[str, str]]
) -> list[Sequence[Token]]:
    """The line's sentences that can be trained on. The others are counted in `skipped`."""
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


def _fault(sentence: Sequence[Token], recipe: CompressorRecipe) -> str:
    words = words_in(sentence)
    if words > recipe.max_words or len(sentence) > 3 * recipe.max_words:
        return f"over max_words={recipe.max_words}"
    return f"under min_words={recipe.min_words}" if words < recipe.min_words else ""
