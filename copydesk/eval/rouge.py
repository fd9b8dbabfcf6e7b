"""ROUGE-1, ROUGE-2 and ROUGE-L (Lin, 2004), equal to rouge-score's on ASCII text.

Shapes: N hypotheses, R references in all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from copydesk.english.porter import stem_words
from copydesk.errors import InputError
from copydesk.eval.corpus import References, describe_reference_count, encode, line_up
from copydesk.eval.overlap import lcs_lengths, shared_ngrams
from copydesk.eval.tokenizers import LOWER_AND_DROP_PUNCTUATION, ascii_words, unicode_words

ROUGE_TOKENIZERS = {"unicode": unicode_words, "ascii": ascii_words}
_SHORTEST_STEMMED = 4


class RougeScore(NamedTuple):
    """One of ROUGE's measures, from 0 to 100."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Rouge:
    """A corpus's mean ROUGE, from 0 to 100, and the scores of its `sentences` [N, 3, 3]."""

    rouge1: RougeScore
    rouge2: RougeScore
    rougeL: RougeScore
    signature: str
    sentences: np.ndarray = field(repr=False, compare=False)


def corpus_rouge(
    hypotheses: Sequence[str],
    references: References,
    stem: bool = True,
    *,
    tokenizer: str = "unicode",
    max_words: int | None = None,
    max_bytes: int | None = None,
) -> Rouge:
    """Mean ROUGE. `references[i]` is the reference, or the list of references, of `hypotheses[i]`.

    Of several references, each of the three measures takes the one with the best F1.
    `max_words` (parted by white space) and `max_bytes` (of UTF-8) cut the hypotheses short.
    """
    if tokenizer not in ROUGE_TOKENIZERS:
        raise InputError(f"no tokenizer {tokenizer!r}; choose {' or '.join(ROUGE_TOKENIZERS)}")
    texts, bounds = line_up(hypotheses, references)
    texts[: bounds[0]] = _truncate(texts[: bounds[0]], max_words, max_bytes)
    sentences = _score(texts, bounds, stem, tokenizer)
    rouge1, rouge2, rougeL = (RougeScore(*row) for row in sentences.mean(axis=0).tolist())
    signature = (
        f"rouge|refs:{describe_reference_count(bounds)}|tokenizer:{tokenizer}"
        f"|stem:{'porter' if stem else 'no'}|words:{max_words or 'all'}|bytes:{max_bytes or 'all'}"
    )
    return Rouge(rouge1, rouge2, rougeL, signature, sentences)


def sentence_rouge(
    hypotheses: Sequence[str],
    references: References,
    stem: bool = True,
    *,
    tokenizer: str = "unicode",
    max_words: int | None = None,
    max_bytes: int | None = None,
) -> np.ndarray:
    """[N, 3 (ROUGE-1, 2, L), 3 (precision, recall, F1)]: the scores `corpus_rouge` averages."""
    return corpus_rouge(
        hypotheses, references, stem, tokenizer=tokenizer, max_words=max_words, max_bytes=max_bytes
    ).sentences


def _truncate(texts: list[str], max_words: int | None, max_bytes: int | None) -> list[str]:
    for name, limit in (("max_words", max_words), ("max_bytes", max_bytes)):
        if limit is not None and limit < 1:
            raise InputError(f"{name} must be at least 1, not {limit}")
    if max_bytes:
        # A character that the cut falls inside goes whole.
        texts = [
            text.encode(errors="replace")[:max_bytes].decode(errors="ignore") for text in texts
        ]
    if max_words:
        texts = [" ".join(text.split()[:max_words]) for text in texts]
    return texts


def _score(texts: list[str], bounds: np.ndarray, stem: bool, tokenizer: str) -> np.ndarray:
    split = ROUGE_TOKENIZERS[tokenizer]

    def words(piece: bytes) -> bytes:
        return " ".join(split(piece.decode(errors="surrogatepass"))).encode()

    def tokenize(pieces: bytes) -> bytes:
        # The byte map has made each ASCII piece one lower-case word already.
        text = bytearray(b"\n").join(p if p.isascii() else words(p) for p in pieces.split(b"\n"))
        if stem:
            stem_words(np.frombuffer(text, np.uint8), _SHORTEST_STEMMED, size=len(text))
        return bytes(text)

    tokens = encode(texts, tokenize, LOWER_AND_DROP_PUNCTUATION)

    # Each reference is scored alone against its hypothesis, which makes R pairs.
    hypotheses = np.repeat(np.arange(bounds[0]), np.diff(bounds))
    references = np.arange(bounds[0], bounds[-1])
    ngrams = shared_ngrams(tokens, hypotheses, np.append(references, bounds[-1]), order=2)
    shared = np.column_stack([ngrams, lcs_lengths(tokens, hypotheses, references)])

    # A text has one bigram fewer than it has tokens. An empty one scores 0 / 1.
    sizes = np.maximum(np.diff(tokens.starts)[:, None] - [0, 1, 0], 1)
    precision, recall = shared / sizes[hypotheses], shared / sizes[references]
    f1 = 2 * precision * recall / np.where(shared > 0, precision + recall, 1)
    scores = 100 * np.stack([precision, recall, f1], axis=-1)
    if len(references) == bounds[0]:
        return scores

    # The sort is stable, so of references with equal F1 the first wins, as in rouge-score.
    firsts = bounds[:-1] - bounds[0]
    best = np.column_stack([np.lexsort((-column, hypotheses))[firsts] for column in f1.T])
    return scores[best, np.arange(3)]
