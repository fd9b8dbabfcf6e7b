"""Batches for restyling and merging: the step says whose turn it is, and seeds its examples."""

from collections.abc import Sequence
from pathlib import Path

from numpy.random import Generator, default_rng

from copydesk import noise
from copydesk.data.examples import Examples
from copydesk.data.order import Split
from copydesk.data.store import Store
from copydesk.english.endings import with_marks
from copydesk.english.lexicon import shipped_lexicon
from copydesk.nn.subwords import MASK
from copydesk.noise.debris import Debris
from copydesk.rewriter import objectives
from copydesk.rewriter import pairs as tweet_pairs
from copydesk.rewriter.corpus import Trees
from copydesk.rewriter.loss import translation
from copydesk.rewriter.model import Rewriter
from copydesk.rewriter.objectives import Turn, Unpaired
from copydesk.rewriter.pretraining.examples import Pairs
from copydesk.rewriter.recipes import WriterRecipe
from copydesk.text.words import keys_of

HELD_OUT_BATCHES = 8  # of each objective

# What makes an objective's pairs, and the styles of their sources and targets.
_PAIRED = {
    "synthetic": (tweet_pairs.synthetic, "tweet", "news"),
    "merge": (tweet_pairs.merge, "clauses", "news"),
    "headline": (tweet_pairs.headline, "tweet", "news"),
    "post": (tweet_pairs.post, "news", "tweet"),
    "fuse": (tweet_pairs.fuse, "clauses", "news"),
}
_THE_PAPERS = ("synthetic", "merge")  # These spell every word out.
_UNPAIRED = {
    "back": objectives.back_translation,
    "discriminator": objectives.discrimination,
    "adversarial": objectives.adversarial,
}


class TweetBatches(Examples):
    def __init__(self, folder: Path, model: Rewriter, recipe: WriterRecipe):
        self.store, self.trees, self.model, self.recipe = (
            Store(folder),
            Trees(folder),
            model,
            recipe,
        )
        self.debris, counts = Debris(**self.store.index["debris"]), self.store.index["groups"]
        self.first_tweet = counts["news"] * (next(iter(counts)) == "news")
        self.size = len(self.trees)
        self.splits = {"news": Split(self.size), "tweet": Split(counts.get("tweet", 1))}

    def training(self, step: int, rank: int = 0, processes: int = 1) -> list[Turn]:
        recipe = self.recipe
        name, weight = recipe.turns[step % len(recipe.turns)], 1.0
        if name == "denoise":
            weight = recipe.denoising_weight(step, recipe.total_steps(self.size, processes))
        return [
            self.turn(name, [[0, recipe.seed, n] for n in numbers])._replace(weight=weight)
            for numbers in recipe.example_numbers(step, rank, processes)
        ]

    def validation(self) -> dict[str, list[Turn]]:
        """Only objectives with fixed pairs: a round trip is best served by copying."""
        names = [name for name in dict.fromkeys(self.recipe.turns) if name not in _UNPAIRED]
        return {
            name: [self._held_out(name, i) for i in range(HELD_OUT_BATCHES)]
            for name in names or ["denoise"]
        }

    def samples(self, model: Rewriter) -> list[tuple[str, str]]:
        """Across the styles if back-translation has a turn; else the first objective's."""
        turns = self.recipe.turns
        name = "back" if "back" in turns else next(n for n in turns if n not in _UNPAIRED)
        batch = self._held_out(name, 0).batch
        return (batch if isinstance(batch, Pairs) else batch.across(model)).rewritten(model)

    def turn(self, name: str, seeds: Sequence[list[int]], held_out: bool = False) -> Turn:
        rngs = [default_rng(seed) for seed in seeds]
        if name in _PAIRED:
            return Turn(translation, self._pairs(name, rngs, held_out))
        # Examples take the styles in turn.
        sides = rngs[::2], rngs[1::2] or rngs
        trees = (self.trees[self._pick("news", rng, held_out)] for rng in sides[0])
        news = self._encode([_keys(tree.words) for tree in trees])
        tweets = [self.store[self.first_tweet + self._pick("tweet", r, held_out)] for r in sides[1]]
        if name in _UNPAIRED:
            return Turn(_UNPAIRED[name], Unpaired(news, tweets))
        own = Unpaired(news, tweets).across(self.model)
        clean = zip(news + tweets, sides[0] + sides[1], strict=True)
        noised = [noise.corrupt(tokens, rng, MASK) for tokens, rng in clean]
        return Turn(translation, own._replace(sources=noised, target_styles=own.source_styles))

    def _held_out(self, name: str, i: int) -> Turn:
        return self.turn(name, [[1, i, n] for n in range(32)], held_out=True)

    def _pick(self, group: str, rng: Generator, held_out: bool) -> int:
        split = self.splits[group]
        picks = (0, split.held_out) if held_out else (split.held_out, split.n)
        return split[int(rng.integers(*picks))]

    def _pairs(self, name: str, rngs: Sequence[Generator], held_out: bool) -> Pairs:
        make, source_style, target_style = _PAIRED[name]

        def pair(rng: Generator) -> tweet_pairs.Pair:
            return make(
                tweet_pairs.Draw(
                    lambda: self.trees[self._pick("news", rng, held_out)],
                    rng,
                    shipped_lexicon(),
                    self.debris,
                )
            )

        given, wanted = (
            [_keys(words) for words in side] for side in zip(*map(pair, rngs), strict=True)
        )
        if name not in _THE_PAPERS:
            wanted = [
                with_marks(t, s, shipped_lexicon()) for t, s in zip(wanted, given, strict=True)
            ]
        sources, targets = self._encode(given), self._encode(wanted)
        styles = [[self.model.style(style)] * len(rngs) for style in (source_style, target_style)]
        return Pairs(sources, styles[0], targets, styles[1], [False] * len(rngs))

    def _encode(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        """As in the paper, what passes the position table is cut off."""
        texts = map(" ".join, sentences)
        return [ids[: self.model.config.positions - 2] for ids in self.model.subwords.encode(texts)]


def _keys(words: Sequence[str]) -> list[str]:
    return keys_of(" ".join(words))
