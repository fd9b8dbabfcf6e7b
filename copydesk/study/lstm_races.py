"""The rows `lstm-train` and `lstm-decode`: the paper's model against the same on stock torch.nn.

Both sides get the same batches, each of sentences of one length. That is the peer's best case,
since it has no padding to compute and can use its fused encoder. Weights are untrained.
"""

import copy
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from copydesk.kernels.dispatch import choose_precision
from copydesk.models.compressor import Compressor
from copydesk.models.decoding import Choice, rewrite, sources_of
from copydesk.study.race import Row, WrongResult, race
from copydesk.study.stock_lstm import StockCompressor
from copydesk.text.errors import InputError
from copydesk.text.tokens import Token, is_word, tokenize, words_in
from copydesk.text.vocabulary import END, Vocabulary
from copydesk.train import corpus as corpora
from copydesk.train import recipes
from copydesk.train.batches import Batch, Batches
from copydesk.train.loop import make_optimizer, update
from copydesk.train.objectives import reconstruction

# Tokens in a sentence. Gigaword's sources average 31.
LENGTHS = (22, 31, 40)


def training(
    lines: Sequence[str], device: torch.device, backend: str, rounds: int
) -> Iterator[Row]:
    for name, recipe in (("small", recipes.small()), ("paper", recipes.paper())):
        yield _train_row(name, recipe, lines, device, backend, rounds)


def decoding(
    lines: Sequence[str], device: torch.device, backend: str, rounds: int
) -> Iterator[Row]:
    for new_words in (False, True):
        model = _model(recipes.paper(), lines, device, backend)
        model.config = replace(model.config, new_words=new_words)
        for rows in (1, 128):
            yield _decode_row(model, [_of_length(lines, n, rows) for n in LENGTHS], rounds)


def _model(
    recipe: recipes.CompressorRecipe, lines: Sequence[str], device: torch.device, backend: str
) -> Compressor:
    """Untrained, with a vocabulary of the recipe's full size however short the text is."""
    keys = list(dict.fromkeys(token.key for line in lines[:20_000] for token in tokenize(line)))
    spare = (f"unused{n}".translate(_LETTERS) for n in range(recipe.vocabulary))
    torch.manual_seed(0)
    model = Compressor(recipe.model, Vocabulary([*keys, *spare][: recipe.vocabulary]))
    model.backend = backend
    # Like a trained model, it then writes words up to its budget and stops. Left to chance, it
    # would go on with commas, which cost no budget.
    marks = [i for word, i in model.vocabulary.ids.items() if not is_word(word)]
    with torch.no_grad():
        model.output.bias[END], model.output.bias[marks] = -2, -4
    return model.to(device)


_LETTERS = str.maketrans("0123456789", "abcdefghij")


def _of_length(lines: Sequence[str], length: int, rows: int) -> list[list[Token]]:
    """The beginnings of the first sentences that are long enough, repeated if too few are."""
    found = []
    for tokens in map(tokenize, lines):
        if len(tokens) >= length and words_in(tokens[:length]) > length // 2:
            # As tokenised text, so that whether a token is a word follows from its id alone.
            found.append([Token(t.key, t.key, is_word(t.key), "") for t in tokens[:length]])
        if len(found) == rows:
            break
    if not found:
        raise InputError(f"the text has no line of {length} tokens or more to time")
    return [found[i % len(found)] for i in range(rows)]


def _noised(
    sentences: list[list[Token]], model: Compressor, recipe: recipes.CompressorRecipe
) -> Batch:
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.txt")
        # Every mark as a comma, so that no full stop parts the line.
        lines = (" ".join(t.key if t.is_word else "," for t in tokens) for tokens in sentences)
        text.write_text("\n".join(lines), encoding="utf-8")
        corpus = corpora.prepare([str(text)], Path(folder), replace(recipe, max_words=100))
        exact = replace(recipe, add_least=0.5, add_most=0.5)
        return Batches(corpus, model.vocabulary, exact).training(0)[0]


def _train_row(
    name: str,
    recipe: recipes.CompressorRecipe,
    lines: Sequence[str],
    device: torch.device,
    backend: str,
    rounds: int,
) -> Row:
    model = _model(recipe, lines, device, backend)
    batches = [_noised(_of_length(lines, n, recipe.batch), model, recipe) for n in LENGTHS]
    stock = StockCompressor(model)
    with torch.no_grad():
        losses = reconstruction(model, batches[0]).item(), stock.loss(batches[0]).item()
    if not np.isclose(*losses, rtol=1e-3):
        raise WrongResult(f"lstm-train: our loss is {losses[0]}, stock torch.nn's {losses[1]}")
    optimizer, stock_optimizer = make_optimizer(model, recipe), make_optimizer(stock, recipe)

    def ours() -> None:
        for batch in batches:
            update(model, reconstruction, [batch], optimizer, recipe.clip)

    def theirs(dtype: torch.dtype) -> None:
        for batch in batches:
            stock_optimizer.zero_grad()
            with torch.autocast(device.type, torch.bfloat16, enabled=dtype is torch.bfloat16):
                loss = stock.loss(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(stock.parameters(), recipe.clip)
            stock_optimizer.step()

    dtype = choose_precision(device)
    setting = "torch.nn, bfloat16 autocast" if dtype is torch.bfloat16 else "torch.nn, float32"
    amount, size = (recipe.batch * len(batches), "sentences"), f"{name}, batch {recipe.batch}"
    return race(
        "lstm-train", size, str(device), amount, ours, {setting: partial(theirs, dtype)}, rounds
    )


def _decode_row(model: Compressor, batches: list[list[list[Token]]], rounds: int) -> Row:
    new_words, device = model.config.new_words, model.device

    def halves(batch: list[list[Token]]) -> list[int]:
        return [words_in(sentence) // 2 for sentence in batch]

    def ours(model: Compressor) -> list[list[Choice]]:
        return [output for batch in batches for output in rewrite(model, batch, halves(batch))]

    def theirs(stock: StockCompressor) -> list[list[int]]:
        found = (stock.greedy(sources_of(model, b), halves(b), new_words) for b in batches)
        return [output for outputs in found for output in outputs]

    # Compared in float32, where untrained weights leave few ties.
    stock, vocabulary = StockCompressor(model), model.vocabulary
    sources = [[token.key for token in sentence] for batch in batches for sentence in batch]
    same = [
        vocabulary.encode(
            [c.key if isinstance(c, Token) else keys[c] for c in mine], vocabulary.number(keys)
        )
        == expected
        for keys, mine, expected in zip(sources, ours(model), theirs(stock), strict=True)
    ]
    if np.mean(same) < 0.9:
        raise WrongResult(
            f"lstm-decode: only {np.mean(same):.0%} of outputs equal stock torch.nn's"
        )

    dtype = choose_precision(device, model.backend)
    peers = {
        f"torch.nn, {str(d).removeprefix('torch.')}": partial(theirs, copy.deepcopy(stock).to(d))
        for d in {torch.float32, choose_precision(device)}
    }
    size = f"paper, batch {len(batches[0])}, {'any word' if new_words else 'source words'}"
    work = partial(ours, copy.deepcopy(model).to(dtype))
    return race("lstm-decode", size, str(device), (len(sources), "sentences"), work, peers, rounds)
