"""Batches for restyling and merging. The objectives take turns, one update each (section IV-C)."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from numpy.random import Generator, default_rng

from copydesk import noise
from copydesk.data.examples import Examples
from copydesk.data.order import Split
from copydesk.data.store import Store
from copydesk.english.lexicon import shipped_lexicon
from copydesk.nn.subwords import MASK
from copydesk.noise.debris import Debris
from copydesk.rewriter import objectives, pairs
from copydesk.rewriter.batches import Pairs, Unpaired
from copydesk.rewriter.corpus import Trees
from copydesk.rewriter.loss import translation
from copydesk.rewriter.model import Rewriter
from copydesk.rewriter.objectives import Turn
from copydesk.rewriter.pairs import Draw, Pair
from copydesk.rewriter.recipes import WriterRecipe
from copydesk.text.tree import Tree
from copydesk.text.words import keys_of

HELD_OUT_BATCHES = 8  # of each objective

_UNPAIRED = {
    "back": objectives.back_translation,
    "discriminator": objectives.discrimination,
    "adversarial": objectives.adversarial,
}


class WriterExamples(Examples[Turn]):
    """The batches of the paper's objectives, for a rewriter that restyles or merges."""

    recipe: WriterRecipe
    # What makes an objective's pairs, and the styles of their sources and targets.
    paired: ClassVar[dict[str, tuple[Callable[[Draw], Pair], str, str]]] = {
        "synthetic": (pairs.synthetic, "tweet", "news"),
        "merge": (pairs.merge, "clauses", "news"),
    }

    def __init__(self, folder: Path, model: Rewriter, recipe: WriterRecipe):
        self.store, self.trees = Store(folder), Trees(folder)
        self.model, self.recipe, self.size = model, recipe, len(self.trees)
        self.debris, counts = Debris(**self.store.index["debris"]), self.store.index["groups"]
        self.first_tweet = counts["news"] if next(iter(counts)) == "news" else 0
        self.news_split, self.tweet_split = Split(self.size), Split(counts.get("tweet", 1))

    def training(self, step: int, rank: int = 0, processes: int = 1) -> list[Turn]:
        """The step's batches. Denoising's have a weight, which falls over the run."""
        turns = super().training(step, rank, processes)
        if self.recipe.objective_at(step) != "denoise":
            return turns
        weight = self.recipe.denoising_weight(step, self.recipe.total_steps(self.size, processes))
        return [turn._replace(weight=weight) for turn in turns]

    def training_batch(self, numbers: range, step: int) -> Turn:
        """A batch for the objective whose turn it is at this step."""
        seeds = [[0, self.recipe.seed, n] for n in numbers]
        return self.turn(self.recipe.objective_at(step), seeds)

    def turn(self, name: str, seeds: Sequence[list[int]], held_out: bool = False) -> Turn:
        """The named objective with its batch: an example for each seed."""
        rngs = [default_rng(seed) for seed in seeds]
        if name in self.paired:
            return Turn(translation, self._pairs(name, rngs, held_out))
        news_rngs, tweet_rngs = rngs[::2], rngs[1::2] or rngs
        news = self._encode([_keys(self._tree(rng, held_out).words) for rng in news_rngs])
        tweets = [self._tweet(rng, held_out) for rng in tweet_rngs]
        if name in _UNPAIRED:
            return Turn(_UNPAIRED[name], Unpaired(news, tweets))
        # Denoising: from C(x) to x, in its own style.
        batch = Unpaired(news, tweets).across(self.model)
        clean = zip(news + tweets, news_rngs + tweet_rngs, strict=True)
        noised = [noise.corrupt(tokens, rng, MASK) for tokens, rng in clean]
        return Turn(translation, batch._replace(sources=noised, target_styles=batch.source_styles))

    def pair(self, name: str, draw: Draw) -> Pair:
        """One source and target of a paired objective, as keys: lower-case tokens."""
        source, target = self.paired[name][0](draw)
        return _keys(source), _keys(target)

    def validation(self) -> dict[str, list[Turn]]:
        """Held-out batches. Back-translation has none: a model that only copies would win."""
        names = [name for name in dict.fromkeys(self.recipe.turns) if name not in _UNPAIRED]
        return {
            name: [self._held_out(name, i) for i in range(HELD_OUT_BATCHES)]
            for name in names or ["denoise"]
        }

    def samples(self, model: Rewriter) -> list[tuple[str, str]]:
        """Outputs across the styles if back-translation has a turn; else the first objective's."""
        turns = self.recipe.turns
        name = "back" if "back" in turns else next(n for n in turns if n not in _UNPAIRED)
        batch = self._held_out(name, 0).batch
        return (batch if isinstance(batch, Pairs) else batch.across(model)).rewritten(model)

    def _held_out(self, name: str, i: int) -> Turn:
        return self.turn(name, [[1, i, n] for n in range(32)], held_out=True)

    def _tree(self, rng: Generator, held_out: bool) -> Tree:
        return self.trees[self.news_split.draw(rng, held_out)]

    def _tweet(self, rng: Generator, held_out: bool) -> list[int]:
        return self.store[self.first_tweet + self.tweet_split.draw(rng, held_out)]

    def _pairs(self, name: str, rngs: Sequence[Generator], held_out: bool) -> Pairs:
        lexicon, B = shipped_lexicon(), len(rngs)
        draws = (Draw(partial(self._tree, r, held_out), r, lexicon, self.debris) for r in rngs)
        sources, targets = map(self._encode, zip(*(self.pair(name, d) for d in draws), strict=True))
        source_style, target_style = map(self.model.style, self.paired[name][1:])
        return Pairs(sources, [source_style] * B, targets, [target_style] * B, [False] * B)

    def _encode(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        """BPE ids. As in the paper, a text longer than the model's positions is cut off."""
        texts = map(" ".join, sentences)
        return [ids[: self.model.config.positions - 2] for ids in self.model.subwords.encode(texts)]


def _keys(words: Sequence[str]) -> list[str]:
    return keys_of(" ".join(words))
