"""The rows `lstm-train`, `lstm-decode` and `countdown-decoder`, against stock torch.nn.

Both sides get the same batches, each of sentences of one length. That is the peer's best case,
since it has no padding to compute and can use its fused encoder. Weights are untrained.
"""

import copy
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from copydesk.dae import corpus as corpora
from copydesk.dae import recipes
from copydesk.dae.collating import Batch
from copydesk.dae.decoding import Choice, rewrite, sources_of
from copydesk.dae.examples import CompressorExamples
from copydesk.dae.loss import reconstruction
from copydesk.dae.model import Compressor
from copydesk.errors import InputError
from copydesk.kernels.dispatch import choose_precision
from copydesk.kernels.support.graphs import Graphed
from copydesk.nn.lstm import Memory, State
from copydesk.study.arena import Arena, Row, are_near, begin_alike, check_outputs, dtype_name
from copydesk.study.measuring import Cost, Work
from copydesk.study.peers.lstm import StockCompressor
from copydesk.study.races.models import as_shipped, modes, stock_update
from copydesk.text.tokens import Token, is_word, tokenize, words_in
from copydesk.text.vocabulary import END, Vocabulary
from copydesk.train.distributed import Learner
from copydesk.train.loop import make_optimizer, update

# Tokens in a sentence: the mean of Gigaword's sources.
LENGTH = 31
DECODING_BATCHES = (1, 128)
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "abcdefghij")


def _model(recipe: recipes.CompressorRecipe, arena: Arena) -> Compressor:
    """Untrained, with a vocabulary of the recipe's full size however short the text is."""
    keys = dict.fromkeys(token.key for line in arena.lines[:20_000] for token in tokenize(line))
    spare = (f"unused{n}".translate(_DIGITS_TO_LETTERS) for n in range(recipe.vocabulary))
    torch.manual_seed(0)
    model = Compressor(recipe.model, Vocabulary([*keys, *spare][: recipe.vocabulary]))
    model.backend, _ = arena.arithmetic(training=True)
    # Like a trained model, it then writes words up to its budget and stops. Left to chance, it
    # would go on with commas, which cost no budget.
    marks = [i for word, i in model.vocabulary.ids.items() if not is_word(word)]
    with torch.no_grad():
        model.output.bias[END], model.output.bias[marks] = -2, -4
    return model.to(arena.device)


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
        batch = CompressorExamples(corpus, model.vocabulary, exact).training(0)[0]
        del corpus  # It maps its files, and Windows cannot delete a file that is mapped.
    return batch


def training(arena: Arena) -> Iterator[Row]:
    """One update of the recipes `small` and `paper`."""
    for name, recipe in (("small", recipes.small()), ("paper", recipes.paper())):
        yield _train_row(arena, name, recipe)


def _train_row(arena: Arena, name: str, recipe: recipes.CompressorRecipe) -> Row:
    model = _model(recipe, arena)
    batch = _noised(_of_length(arena.lines, LENGTH, recipe.batch), model, recipe)
    start, optimizer = copy.deepcopy(model), make_optimizer(model, recipe)

    def ours() -> tuple[float, float]:
        return update(Learner(model, reconstruction), [batch], optimizer, recipe.clip)

    def set_up(compiled: bool) -> Work:
        stock = StockCompressor(start, compiled)
        return partial(stock_update(stock, recipe, arena.device), partial(stock.loss, batch))

    peers = {setting: partial(set_up, mode) for setting, mode in modes(arena, "torch.nn").items()}
    size, amount = f"{name}, batch {recipe.batch}", (recipe.batch, "sentences")
    return arena.race("lstm-train", size, amount, ours, peers, are_near)


def decoding(arena: Arena) -> Iterator[Row]:
    """Greedy decoding to half the length, with the source's words alone and with any word."""
    model, exact = as_shipped(_model(recipes.paper(), arena), arena)
    for new_words in (False, True):
        for each in (model, exact):
            each.config = replace(each.config, new_words=new_words)
        for B in DECODING_BATCHES:
            yield _decode_row(arena, model, exact, B)


def _decode_row(arena: Arena, model: Compressor, exact: Compressor, B: int) -> Row:
    sentences, new_words = _of_length(arena.lines, LENGTH, max(B, 4)), model.config.new_words
    batches = [sentences[i : i + B] for i in range(0, len(sentences), B)]
    halves = [[words_in(sentence) // 2 for sentence in batch] for batch in batches]
    jobs = list(zip(batches, halves, strict=True))

    def ours(model: Compressor) -> list[list[Choice]]:
        return [output for job in jobs for output in rewrite(model, *job)]

    def set_up(dtype: torch.dtype, compiled: bool) -> Work:
        stock = StockCompressor(exact, compiled).to(dtype)
        return lambda: [
            x for b, n in jobs for x in stock.greedy(sources_of(exact, b), n, new_words)
        ]

    def ids(outputs: list[list[Choice]]) -> list[list[int]]:
        encode, number = model.vocabulary.encode, model.vocabulary.number
        return [
            encode(
                (c.key if isinstance(c, Token) else s[c].key for c in o), number(t.key for t in s)
            )
            for s, o in zip(sentences, outputs, strict=True)
        ]

    expected: Any = set_up(torch.float32, False)()
    check_outputs("lstm-decode", ids(ours(exact)), expected)
    peers = {}
    for dtype in {torch.float32, choose_precision(arena.device)}:
        name = f"torch.nn, {dtype_name(dtype)}"
        peers[name] = partial(set_up, dtype, False)
        if arena.on_gpu and dtype is not torch.float32:
            peers[f"{name}, compiled"] = partial(set_up, dtype, True)
    size = f"paper, batch {B}, {'any word' if new_words else 'source words'}"
    sides = partial(ours, model), peers, lambda mine, theirs: begin_alike(ids(mine), theirs)
    return arena.race("lstm-decode", size, (len(sentences), "sentences"), *sides)


def countdown_decoder(arena: Arena) -> Iterator[Row]:
    """The decoder's loop alone, with attention, forward and backward: 32 steps over 48 states."""
    recipe, device, (backend, dtype) = recipes.paper(), arena.device, arena.arithmetic(True)
    model = _model(recipe, arena).to(dtype)
    B, T, S = recipe.batch, 32, 48
    E, H, L = recipe.model.width, recipe.model.hidden, recipe.model.layers
    shapes: Any = (T, B, E), (B, S, H), (B, S, H), (L, B, H), (L, B, H), (T, B, H)
    *inputs, d = (torch.randn(shape, device=device, dtype=dtype) / 4 for shape in shapes)
    countdown = torch.arange(T, 0, -1, device=device)[:, None].expand(T, B)
    owners = torch.arange(B, device=device)

    def gradients(module: torch.nn.Module, loop: Any, *given: Tensor) -> tuple[Tensor, ...]:
        leaves = [x.detach().requires_grad_() for x in given]
        outputs = loop(*leaves).view_as(d)
        learned = (p for p in module.parameters() if p.requires_grad)
        found = torch.autograd.grad(outputs, [*leaves, *learned], d, allow_unused=True)
        return found[: len(leaves)]

    def ours(embedded: Tensor, keys: Tensor, values: Tensor, h: Tensor, c: Tensor) -> Tensor:
        state = State(h, c, torch.zeros_like(h[0]))
        memory = Memory(keys, values, torch.full_like(owners, S))
        rows = embedded.flatten(0, 1), countdown.flatten(), (B,) * T
        return model.decoder(*rows, state, memory, owners, backend)[0]

    def set_up(compiled: bool, graphed: bool) -> Work:
        stock = StockCompressor(model, compiled)
        padding = torch.zeros(B, S, dtype=torch.bool, device=device)

        def loop(embedded: Tensor, keys: Tensor, values: Tensor, h: Tensor, c: Tensor) -> Tensor:
            states = list(zip(h, c, strict=True))
            return stock.unroll(embedded, countdown, states, (keys, values, padding))

        work = partial(gradients, stock, loop)
        run: Any = Graphed(work) if graphed else work
        if graphed:  # The second call records, and is the one that may fail.
            run(*inputs)
        return partial(run, *inputs)

    settings = {"": (False, False)}
    if arena.on_gpu:
        settings |= {", compiled": (True, False), ", CUDA graph": (False, True)}
        settings |= {", compiled, CUDA graph": (True, True)}
    peers = {
        f"LSTMCell loop, {dtype_name(dtype)}{k}": partial(set_up, *v) for k, v in settings.items()
    }
    weights = sum(p.numel() for name, p in model.decoder.named_parameters() if "key" not in name)
    moved = 2 * (sum(x.nbytes for x in (*inputs, d)) + weights * d.itemsize)
    cost = Cost(6 * B * T * (weights + 2 * S * H), moved, dtype, backend)
    work, size = partial(gradients, model.decoder, ours, *inputs), f"paper, batch {B}"
    yield arena.race("countdown-decoder", size, (B, "sentences"), work, peers, are_near, cost)
