"""BLEU (Papineni et al., 2002), as sacrebleu or as Moses's multi-bleu.perl computes it.

Counts come first and the score is a function of their sums, so resampling reads no text. A row of
counts is: the hypothesis's length, the reference's, 4 numbers of matched n-grams, 4 of all n-grams.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from copydesk.errors import InputError
from copydesk.eval.corpus import References, Tokens, describe_reference_count, encode, line_up
from copydesk.eval.overlap import shared_ngrams
from copydesk.eval.tokenizers import (
    LOWER_ASCII,
    character_tokens,
    chinese_tokens,
    mteval_tokens,
    tokenizer_needed,
    undo_markup,
)

BLEU_MODES = ("sacrebleu", "multi-bleu")
BLEU_TOKENIZERS = ("13a", "zh", "char")
_ORDER = 4
# The script of the references is told from about this many, spread through them.
_SAMPLE = 200


@dataclass(frozen=True)
class Bleu:
    """A corpus's BLEU and precisions, from 0 to 100, and each sentence's `counts` [N, 10]."""

    score: float
    precisions: tuple[float, ...]
    brevity_penalty: float
    hypothesis_length: int
    reference_length: int
    signature: str
    smooth: bool = field(repr=False)
    counts: np.ndarray = field(repr=False, compare=False)

    @property
    def sentences(self) -> np.ndarray:
        """[N]: each sentence scored alone. Corpus BLEU is not their mean."""
        return _score(self.counts, self.smooth, effective_order=self.smooth)

    def score_of_mean(self, means: np.ndarray) -> np.ndarray:
        """BLEU of a corpus this size with these mean counts [..., 10]: a bootstrap's `score`."""
        return _score(means * len(self.counts), self.smooth)


def corpus_bleu(
    hypotheses: Sequence[str],
    references: References,
    *,
    lowercase: bool = False,
    mode: str = "sacrebleu",
    tokenizer: str | None = None,
) -> Bleu:
    """BLEU. `references[i]` is the reference, or the list of references, of `hypotheses[i]`.

    Mode "sacrebleu" takes raw text and smooths; "multi-bleu" takes tokenised text and does not.
    The first takes one of sacrebleu's tokenizers. With none named it is "13a", and references
    without spaces between their words are refused, since their score would mean nothing.
    """
    if mode not in BLEU_MODES:
        raise InputError(f"no mode {mode!r}; choose {' or '.join(BLEU_MODES)}")
    smooth = mode == "sacrebleu"
    if tokenizer not in (None, *BLEU_TOKENIZERS):
        raise InputError(f"no tokenizer {tokenizer!r}; choose from {', '.join(BLEU_TOKENIZERS)}")
    if tokenizer and not smooth:
        raise InputError("multi-bleu takes tokenised text; a tokenizer needs the mode sacrebleu")
    texts, bounds = line_up(hypotheses, references)
    if tokenizer is None:
        _check_spaced(texts[bounds[0] :], smooth)
        tokenizer = "13a" if smooth else "none"

    counts = _count(_tokens(texts, tokenizer, lowercase), bounds)
    sums = counts.sum(axis=0)
    return Bleu(
        score=float(_score(sums, smooth)),
        precisions=tuple((100 * _precisions(sums, smooth)).tolist()),
        brevity_penalty=float(_brevity_penalty(sums)),
        hypothesis_length=int(sums[0]),
        reference_length=int(sums[1]),
        signature=(
            f"bleu|refs:{describe_reference_count(bounds)}|case:{'lower' if lowercase else 'mixed'}"
            f"|tokenizer:{tokenizer}|smooth:{'exp' if smooth else 'none'}"
        ),
        smooth=smooth,
        counts=counts,
    )


def sentence_bleu(
    hypotheses: Sequence[str],
    references: References,
    *,
    lowercase: bool = False,
    mode: str = "sacrebleu",
    tokenizer: str | None = None,
) -> np.ndarray:
    """[N]: the BLEU of each hypothesis alone."""
    return corpus_bleu(
        hypotheses, references, lowercase=lowercase, mode=mode, tokenizer=tokenizer
    ).sentences


def _check_spaced(references: Sequence[str], takes_tokenizer: bool) -> None:
    if needed := tokenizer_needed(references[:: 1 + len(references) // _SAMPLE]):
        mode = "" if takes_tokenizer else " in the mode sacrebleu"
        raise InputError(
            "the references have no spaces between their words; "
            f"use --tokenizer {needed}{mode} (in Python, tokenizer={needed!r})"
        )


def _tokens(texts: Sequence[str], tokenizer: str, lowercase: bool) -> Tokens:
    if tokenizer == "none":
        # The Perl script reads bytes, so it knows only ASCII's spaces and capitals.
        return encode(texts, lambda pieces: pieces, LOWER_ASCII if lowercase else None)
    cased = map(str.lower, texts) if lowercase else texts
    if tokenizer == "13a":
        return encode([undo_markup(text) for text in cased], mteval_tokens)
    cut = chinese_tokens if tokenizer == "zh" else character_tokens
    return encode([" ".join(cut(text)) for text in cased], lambda pieces: pieces)


def _count(tokens: Tokens, bounds: np.ndarray) -> np.ndarray:
    lengths, reference_lengths = np.split(np.diff(tokens.starts), [bounds[0]])
    # The reference closest in length sets the brevity penalty; of two as close, the shorter.
    owners = np.repeat(np.arange(len(lengths)), np.diff(bounds))
    ranking = np.lexsort((reference_lengths, np.abs(reference_lengths - lengths[owners]), owners))
    closest = reference_lengths[ranking[bounds[:-1] - bounds[0]]]

    matched = shared_ngrams(tokens, np.arange(len(lengths)), bounds, _ORDER)
    totals = np.maximum(lengths[:, None] - np.arange(_ORDER), 0)
    return np.column_stack([lengths, closest, matched, totals])


def _score(counts: np.ndarray, smooth: bool, effective_order: bool = False) -> np.ndarray:
    """With `effective_order`, a text of two tokens is not marked down for having no 3-grams."""
    precisions = _precisions(counts, smooth)
    orders = np.clip(counts[..., 0], 1, _ORDER) if effective_order else np.array(_ORDER)
    product = np.prod(precisions, axis=-1, where=np.arange(_ORDER) < orders[..., None])
    # Working in fractions of one keeps a perfect match at exactly 100.
    return 100 * _brevity_penalty(counts) * product ** (1 / orders)


def _precisions(counts: np.ndarray, smooth: bool) -> np.ndarray:
    matched, totals = np.split(counts[..., 2:], 2, axis=-1)
    if smooth:
        # The orders without a match get half of one, a quarter... if any word matched at all.
        missed = (matched == 0) & (totals > 0) & (matched[..., :1] > 0)
        matched = np.where(missed, 0.5 ** missed.cumsum(axis=-1), matched)
    return matched / np.where(totals > 0, totals, 1)


def _brevity_penalty(counts: np.ndarray) -> np.ndarray:
    length, reference_length = counts[..., 0], counts[..., 1]
    with np.errstate(divide="ignore", invalid="ignore"):  # No output: exp(-inf), which is 0.
        return np.where(length < reference_length, np.exp(1 - reference_length / length), 1.0)
