"""The rows `bpe-learn`, `bpe-encode`, `bleu` and `rouge`. Their peers are written in Rust."""

import math
import operator
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from copydesk.bpe import BPE
from copydesk.bpe.words import word_pattern
from copydesk.errors import InputError
from copydesk.eval import corpus_bleu, sentence_rouge
from copydesk.hot_loop import compile_all
from copydesk.study.arena import Arena, Row
from copydesk.study.measuring import Work

VOCABULARY = 16_000
CHARACTERS = (1_000_000, 10_000_000)
_ROUGES = ["rouge1", "rouge2", "rougeL"]


def _race(arena: Arena, name: str, lines: Sequence[str], *sides: Any, how: str = "") -> Row:
    megabytes = sum(len(line.encode()) for line in lines) / 1e6
    on_cpu = replace(arena, device=torch.device("cpu"))
    return on_cpu.race(name, f"{megabytes:.2g} MB{how}", (megabytes, "MB"), *sides)


def _sizes(lines: Sequence[str]) -> list[Sequence[str]]:
    """The first lines, to each of the sizes or as far as there are any."""
    ends = np.searchsorted(np.cumsum([len(line) for line in lines]), CHARACTERS) + 1
    return [lines[:end] for end in sorted({min(end, len(lines)) for end in ends})]


def _learn(lines: Sequence[str]) -> BPE:
    with warnings.catch_warnings(action="ignore"):  # That a small text has too few pairs.
        return BPE.learn(lines, VOCABULARY)


def _rustbpe(lines: Sequence[str], size: int) -> Any:
    import rustbpe

    peer = rustbpe.Tokenizer()
    peer.train_from_iterator(iter(lines), size, pattern=word_pattern())
    return peer


def _tokenizers(merges: Sequence[tuple[int, int]] = ()) -> Any:
    """Hugging Face's, with our words and ids. It spells each byte as a printable character."""
    from tokenizers import Regex, Tokenizer, models, pre_tokenizers

    hidden = [*range(33), *range(127, 161), 173]
    tokens = [chr(256 + hidden.index(byte) if byte in hidden else byte) for byte in range(256)]
    for left, right in merges:
        tokens.append(tokens[left] + tokens[right])
    pairs = [(tokens[left], tokens[right]) for left, right in merges]
    peer = Tokenizer(models.BPE({token: i for i, token in enumerate(tokens)}, pairs))
    words = pre_tokenizers.Split(
        Regex(re.sub(r"\\U(.{8})", r"\\x{\1}", word_pattern())), "isolated"
    )
    spelling = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    peer.pre_tokenizer = pre_tokenizers.Sequence([words, spelling])
    return peer


def _tokenizers_learn(lines: Sequence[str], size: int) -> int:
    from tokenizers import pre_tokenizers, trainers

    peer, alphabet = _tokenizers(), pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    peer.train_from_iterator(lines, trainer)
    return peer.get_vocab_size()


def bpe_learning(arena: Arena) -> Iterator[Row]:
    """Learning the merges, against rustbpe and tokenizers."""

    def agree(ours: BPE, theirs: Any) -> bool:
        if isinstance(theirs, int):  # tokenizers breaks ties in another order.
            return len(ours) == theirs
        ranks = sorted(theirs.get_mergeable_ranks(), key=lambda pair: pair[1])
        return ours.tokens == [bytes(token) for token, _ in ranks]

    for text in _sizes(arena.lines):
        learners, size = {"rustbpe": _rustbpe, "tokenizers": _tokenizers_learn}, len(_learn(text))
        peers = {name: partial(partial, learn, text, size) for name, learn in learners.items()}
        yield _race(arena, "bpe-learn", text, partial(_learn, text), peers, agree)


def bpe_encoding(arena: Arena) -> Iterator[Row]:
    """Encoding the second half of the text, with merges that were learned on the first."""
    seen, unseen = arena.lines[: len(arena.lines) // 2], arena.lines[len(arena.lines) // 2 :]
    bpe = _learn(seen)

    def one_by_one(encode: Callable[[str], list[int]], text: Sequence[str]) -> Work:
        return lambda: [encode(line) for line in text]

    def tiktoken(text: Sequence[str]) -> Work:
        """Its `encode_ordinary_batch` is slower on sentences: it makes a task of each."""
        from tiktoken import Encoding

        ranks = {token: rank for rank, token in enumerate(bpe.tokens)}
        peer = Encoding("ours", pat_str=word_pattern(), mergeable_ranks=ranks, special_tokens={})
        return one_by_one(peer.encode_ordinary, text)

    def rustbpe(text: Sequence[str]) -> Work:
        return partial(_rustbpe(seen, len(bpe)).batch_encode, text)

    def tokenizers(text: Sequence[str]) -> Work:
        peer = _tokenizers(bpe.merges)
        return lambda: [encoded.ids for encoded in peer.encode_batch_fast(text)]

    small = _sizes(unseen)[0]
    for text in _sizes(unseen):
        peers = {peer.__name__: partial(peer, text) for peer in (tiktoken, rustbpe, tokenizers)}
        yield _race(arena, "bpe-encode", text, partial(bpe.encode_batch, text), peers, operator.eq)
    sides = one_by_one(bpe.encode, small), {"tiktoken": partial(tiktoken, small)}, operator.eq
    yield _race(arena, "bpe-encode", small, *sides, how=", a line a call")


def _pairs(lines: Sequence[str]) -> Iterator[tuple[list[str], Sequence[str]]]:
    """ASCII lines as references, and as hypotheses the same with every sixth word left out."""
    if not (usable := [line for line in lines if line.isascii() and line.strip()]):
        raise InputError(
            "the text has no ASCII line, and only on those do the peers score as we do"
        )
    compile_all()  # Or a small row would change from the interpreter to numba between its rounds.
    for references in _sizes(usable):
        kept = ((w for i, w in enumerate(line.split()) if i % 6 < 5) for line in references)
        yield list(map(" ".join, kept)), references


def bleu(arena: Arena) -> Iterator[Row]:
    """Corpus BLEU, against bleuscore."""

    def bleuscore(hypotheses: Sequence[str], references: Sequence[str]) -> Work:
        from bleuscore import compute

        nested = [[reference] for reference in references]
        return partial(compute, nested, list(hypotheses), 4, False)

    def agree(ours: Any, theirs: Any) -> bool:
        if not theirs["bleu"]:  # Some order has no match, which we smooth and the peer does not.
            return not ours.counts[:, 2:6].sum(axis=0).all()
        return math.isclose(ours.score / 100, theirs["bleu"], abs_tol=1e-4)

    for pair in _pairs(arena.lines):
        sides = partial(corpus_bleu, *pair), {"bleuscore": partial(bleuscore, *pair)}, agree
        yield _race(arena, "bleu", [*pair[0], *pair[1]], *sides)


def rouge(arena: Arena) -> Iterator[Row]:
    """Each line's ROUGE-1, ROUGE-2 and ROUGE-L, against rouge-score-rs."""

    def peer(hypotheses: Sequence[str], references: Sequence[str]) -> Work:
        from rouge_score_rs import rouge_scorer

        scorer = rouge_scorer.RougeScorer(_ROUGES, use_stemmer=True)
        return partial(scorer.score_batch, references, hypotheses)

    def agree(ours: np.ndarray, theirs: Any) -> bool:
        return np.allclose(ours / 100, [[tuple(row[kind]) for kind in _ROUGES] for row in theirs])

    for pair in _pairs(arena.lines):
        sides = partial(sentence_rouge, *pair), {"rouge-score-rs": partial(peer, *pair)}, agree
        yield _race(arena, "rouge", [*pair[0], *pair[1]], *sides)
