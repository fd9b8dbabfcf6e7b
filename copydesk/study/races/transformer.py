"""The rows `transformer-train` and `transformer-decode`.

No peer has a copy head. So an untrained model without one is raced on equal weights, in batches of
one length, which the peers need not pad; and the shipped model against a peer of its shape.
"""

import copy
import operator
import statistics
import warnings
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import cache, partial
from typing import Any

import torch

from copydesk.bpe import BPE
from copydesk.errors import InputError
from copydesk.kernels.dispatch import choose_precision
from copydesk.models import folder
from copydesk.news.plain import as_rewriter
from copydesk.nn.subwords import END, MASK, START, Subwords
from copydesk.rewriter.batches import Pairs, Unpaired
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.loss import translation
from copydesk.rewriter.model import Rewriter, RewriterConfig
from copydesk.rewriter.objectives import back_translation
from copydesk.rewriter.recipes import WriterRecipe
from copydesk.study.arena import Arena, Row, are_near, begin_alike, check_outputs, dtype_name
from copydesk.study.measuring import Work
from copydesk.study.peers.stock_transformer import StockRewriter
from copydesk.study.peers.transformer import Bart, CTranslate2, Greedy, Sentences
from copydesk.study.races.models import as_shipped, modes, stock_update
from copydesk.train.distributed import Learner
from copydesk.train.loop import make_optimizer, update

# The shape of the recipe `write` and, for a GPU, the paper's.
SMALL = RewriterConfig(384, 12, 1536, decoder_layers=2)
PAPER = RewriterConfig()
VOCABULARY = 16_000
TRAINING_BATCH, DECODING_BATCHES = 32, (1, 64)
# With the start and end marks, 28 tokens go in and 24 come out.
READ, WRITTEN = 26, 23
FEWEST = 16  # sentences in a timing
# News without these words reads like a tweet, and the shipped model has to put them back.
_LEFT_OUT = frozenset("a an the is are was were has have had been .".split())


def _untrained(config: RewriterConfig, subwords: Subwords, arena: Arena) -> Rewriter:
    torch.manual_seed(0)
    model = Rewriter(config, subwords)
    weights = model.state_dict()
    weights["embeddings.style.weight"].zero_()  # The peers have no styles.
    weights["output_bias"][[END, START, MASK, *subwords.line_breaks]] = -30
    weights[f"decoder.{config.decoder_layers - 1}.norm.weight"].normal_()  # Or it repeats a token.
    return model.to(arena.device)


def _models(arena: Arena) -> Iterator[tuple[str, Rewriter]]:
    with warnings.catch_warnings(action="ignore"):  # That a small text has too few pairs.
        subwords = Subwords(BPE.learn(arena.lines[:50_000], VOCABULARY))
    for config in (SMALL, PAPER) if arena.on_gpu else (SMALL,):
        size = f"{config.encoder_layers}+{config.decoder_layers} x {config.width}"
        yield size, _untrained(config, subwords, arena)


def _sentences(arena: Arena, model: Rewriter, count: int) -> list[list[int]]:
    found = [ids[:READ] for ids in model.subwords.encode(arena.lines[:5000]) if len(ids) >= READ]
    if not found:
        raise InputError(f"the text has no line of {READ} tokens or more to time")
    return [found[i % len(found)] for i in range(count)]


def training(arena: Arena) -> Iterator[Row]:
    """One update of the autoencoder, then one of back-translation, with the paper's dropout."""
    for size, model in _models(arena):
        yield _train_row(arena, size, model)


def _train_row(arena: Arena, size: str, model: Rewriter) -> Row:
    recipe, B = replace(WriterRecipe(), batch=TRAINING_BATCH), TRAINING_BATCH
    clean = _sentences(arena, model, B)
    masked = [
        [MASK if (i + b) % 10 == 0 else t for i, t in enumerate(s)] for b, s in enumerate(clean)
    ]
    denoising = Pairs(masked, [0] * B, clean, [0] * B, [False] * B)
    start, optimizer = copy.deepcopy(model), make_optimizer(model, recipe)
    model.backend, _ = arena.arithmetic(training=True)

    def ours() -> list[float]:
        turns: Any = (translation, denoising), (back_translation, Unpaired(clean[::2], clean[1::2]))
        return [update(Learner(model, f), [batch], optimizer, recipe.clip)[0] for f, batch in turns]

    def set_up(build: Callable[[Rewriter], Any]) -> Work:
        peer = build(start).train()
        step = stock_update(peer, recipe, arena.device)

        def round_trip() -> torch.Tensor:
            sources = peer.greedy(clean, Rewriter.longest_output(READ))
            torch.clear_autocast_cache()  # Weights cast without a gradient must be cast again.
            return peer.loss(sources, clean)

        return lambda: [step(lambda: peer.loss(masked, clean))[0], step(round_trip)[0]]

    peers = {f"transformers, {dtype_name(choose_precision(arena.device))}": partial(set_up, Bart)}
    for name, compiled in modes(arena, "torch.nn").items() if arena.on_gpu else ():
        peers[name] = partial(set_up, partial(StockRewriter, compiled=compiled))
    size, amount = f"{size}, batch {B}", (2 * B, "sentences")
    return arena.race("transformer-train", size, amount, ours, peers, are_near)


def decoding(arena: Arena) -> Iterator[Row]:
    """Greedy decoding, by untrained models and then by the shipped one."""
    for size, untrained in _models(arena):
        model, exact = as_shipped(untrained, arena)
        sources = _sentences(arena, model, max(*DECODING_BATCHES, FEWEST))
        expected = _ours(exact, sources, len(sources), WRITTEN)
        if arena.on_gpu:
            oracle: Greedy = StockRewriter(exact).greedy
        else:
            oracle = CTranslate2(exact).set_to("float32", 1, 0)
        theirs = _theirs(oracle, sources, len(sources), expected)
        check_outputs("transformer-decode", expected, theirs)
        yield from _decode_rows(arena, size, model, exact, sources, expected, WRITTEN)

    place = "write", str(arena.device), arena.backend
    model, exact = as_rewriter(folder.load(*place)), as_rewriter(folder.load(*place, torch.float32))
    terse = (
        " ".join(word for word in line.split() if word.lower() not in _LEFT_OUT)
        for line in arena.lines[:5000]
    )
    sources = sorted(model.subwords.encode(terse), key=lambda ids: abs(len(ids) - WRITTEN))
    sources = [ids[:READ] for ids in sources[: max(*DECODING_BATCHES, FEWEST)]]
    # The peer has the same layers and vocabulary, but no copy head.
    shape = {field.name: getattr(exact.config, field.name) for field in fields(RewriterConfig)}
    plain = replace(RewriterConfig(**shape), copy=False, follow=False)
    twin = _untrained(plain, model.subwords, arena)
    expected = _ours(exact, sources, 64, None)
    yield from _decode_rows(arena, "write", model, twin, sources, expected, None)


def _ours(model: Any, sources: Sentences, B: int, limit: int | None) -> list[list[int]]:
    news = model.style("news")
    batches = (sources[i : i + B] for i in range(0, len(sources), B))
    return [ids for batch in batches for ids in generate_ids(model, batch, news, news, limit=limit)]


def _theirs(greedy: Greedy, sources: Sentences, B: int, ours: Sentences) -> list[list[int]]:
    """It writes as many tokens for each batch as we do."""
    steps = (round(statistics.mean(map(len, ours[i : i + B]))) for i in range(0, len(ours), B))
    batches = zip((sources[i : i + B] for i in range(0, len(sources), B)), steps, strict=True)
    return [ids for batch, n in batches for ids in greedy(batch, n)]


def _decode_rows(
    arena: Arena,
    size: str,
    model: Any,
    twin: Rewriter,
    sources: Sentences,
    expected: Sentences,  # our outputs in float32
    limit: int | None,
) -> Iterator[Row]:
    def set_up(build: Callable[[], Greedy], B: int, count: int) -> Work:
        known = [[i % len(twin.subwords) for i in source] for source in sources[:count]]
        return partial(_theirs, build(), known, B, expected[:count])

    def agree(mine: Sentences, theirs: Sentences) -> bool:
        """A peer's int8 rounds its activations to 8 bits, which changes most untrained outputs."""
        if limit:
            same = [sum(map(operator.eq, side, expected)) for side in (mine, theirs)]
            arena.say(
                f"of {len(mine)} outputs, {same[0]} of ours and {same[1]} of a peer's are float32's"
            )
        return begin_alike(mine, expected[: len(mine)])

    converted, cores = cache(partial(CTranslate2, twin)), torch.get_num_threads()
    half = choose_precision(arena.device)

    def ctranslate2(*setting: Any) -> Greedy:
        return converted().set_to(*setting)

    def stock(compiled: bool) -> Greedy:
        return StockRewriter(twin, half, compiled).greedy

    for B in DECODING_BATCHES:
        builds: dict[str, Callable[[], Greedy]] = {
            f"CTranslate2, int8, {n}x{threads} threads": partial(ctranslate2, "int8", n, threads)
            for n, threads in {(1, cores), (1 if arena.on_gpu else min(cores, B), 1)}
        }
        if arena.on_gpu:
            precision = dtype_name(half)
            builds[f"CTranslate2, {precision}"] = partial(ctranslate2, precision, 1, 1)
            builds[f"transformers, {precision}"] = lambda: Bart(twin, half).greedy
            for name, compiled in modes(arena, "torch.nn").items():
                builds[name] = partial(stock, compiled)
        count = min(max(B, FEWEST), len(sources))
        peers = {name: partial(set_up, build, B, count) for name, build in builds.items()}
        sides = partial(_ours, model, sources[:count], B, limit), peers, agree
        yield arena.race("transformer-decode", f"{size}, batch {B}", (count, "sentences"), *sides)
