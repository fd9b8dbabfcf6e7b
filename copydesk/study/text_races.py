"""The rows `bpe-learn`, `bpe-encode`, `bleu` and `rouge`. Their peers are written in Rust."""

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from copydesk.bpe import BPE
from copydesk.bpe.words import word_pattern
from copydesk.eval import corpus_bleu, sentence_rouge
from copydesk.study.race import Row, WrongResult, race

VOCABULARY = 16_000


def _amount(lines: Sequence[str]) -> tuple[str, str, tuple[float, str]]:
    """A row's size, device and amount."""
    megabytes = sum(len(line.encode()) for line in lines) / 1e6
    return f"{megabytes:.2g} MB", "cpu", (megabytes, "MB")


def _sizes(lines: Sequence[str]) -> list[Sequence[str]]:
    return [lines[: math.ceil(len(lines) / 20)], lines]


def _learn(lines: Sequence[str]) -> BPE:
    with warnings.catch_warnings(action="ignore"):  # That a small text has too few pairs.
        return BPE.learn(lines, VOCABULARY)


def _rust_learn(lines: Sequence[str], size: int, pattern: str | None) -> Any:
    import rustbpe

    peer = rustbpe.Tokenizer()
    peer.train_from_iterator(iter(lines), size, pattern=pattern)
    return peer


def bpe_learning(lines: Sequence[str], _: torch.device, __: str, rounds: int) -> Iterator[Row]:
    for text in _sizes(lines):
        tokens = _learn(text).tokens
        peers = {
            "rustbpe, our words": partial(_rust_learn, text, len(tokens), word_pattern()),
            "rustbpe": partial(_rust_learn, text, len(tokens), None),
        }
        ranks = peers["rustbpe, our words"]().get_mergeable_ranks()
        if tokens != [bytes(token) for token, _ in sorted(ranks, key=lambda pair: pair[1])]:
            raise WrongResult("bpe-learn: our tokens are not rustbpe's")
        yield race("bpe-learn", *_amount(text), partial(_learn, text), peers, rounds)


def bpe_encoding(lines: Sequence[str], _: torch.device, __: str, rounds: int) -> Iterator[Row]:
    """Learned on the first half of the text, timed on the second."""
    import tiktoken

    seen, unseen = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    bpe = _learn(seen)
    rust = _rust_learn(seen, len(bpe), word_pattern())
    ranks = {token: rank for rank, token in enumerate(bpe.tokens)}
    tik = tiktoken.Encoding(
        "ours", pat_str=word_pattern(), mergeable_ranks=ranks, special_tokens={}
    )

    def one_by_one(encode: Any, text: Sequence[str]) -> list[list[int]]:
        return [encode(line) for line in text]

    if bpe.encode_batch(unseen) != one_by_one(tik.encode_ordinary, unseen):
        raise WrongResult("bpe-encode: our ids are not tiktoken's")
    for text in _sizes(unseen):
        peers = {"tiktoken": partial(one_by_one, tik.encode_ordinary, text)}
        batched = peers | {"rustbpe": partial(rust.batch_encode, text)}
        yield race("bpe-encode", *_amount(text), partial(bpe.encode_batch, text), batched, rounds)
    size, device, amount = _amount(unseen)
    ours = partial(one_by_one, bpe.encode, unseen)
    yield race("bpe-encode", f"{size}, a line a call", device, amount, ours, peers, rounds)


def _pairs(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """ASCII lines as references, and as hypotheses the same with every fourth word left out."""
    references = [line for line in lines if line.isascii() and line.strip()]
    hypotheses = [" ".join(w for i, w in enumerate(r.split()) if i % 4 < 3) for r in references]
    return hypotheses, references


def bleu(lines: Sequence[str], _: torch.device, __: str, rounds: int) -> Iterator[Row]:
    import bleuscore

    for hypotheses, references in map(_pairs, _sizes(lines)):
        ours = partial(corpus_bleu, hypotheses, references)
        theirs = partial(bleuscore.compute, [[r] for r in references], hypotheses, 4, False)
        if not np.allclose(ours().score / 100, theirs()["bleu"], atol=1e-4):
            raise WrongResult("bleu: our score is not bleuscore's")
        yield race("bleu", *_amount(hypotheses + references), ours, {"bleuscore": theirs}, rounds)


def rouge(lines: Sequence[str], _: torch.device, __: str, rounds: int) -> Iterator[Row]:
    from rouge_score_rs import rouge_scorer

    kinds = ["rouge1", "rouge2", "rougeL"]
    scorer = rouge_scorer.RougeScorer(kinds, use_stemmer=True)
    for hypotheses, references in map(_pairs, _sizes(lines)):
        ours = partial(sentence_rouge, hypotheses, references)
        theirs = partial(scorer.score_batch, references, hypotheses)
        if not np.allclose(ours() / 100, [[tuple(row[k]) for k in kinds] for row in theirs()]):
            raise WrongResult("rouge: our scores are not rouge-score-rs's")
        peers = {"rouge-score-rs": theirs}
        yield race("rouge", *_amount(hypotheses + references), ours, peers, rounds)
