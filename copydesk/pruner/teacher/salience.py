"""How much of a sentence's meaning each word carries, by a pretrained sentence encoder.

Such an encoder's embedding is the mean of its top states. So a word's share of that embedding is
its own state's component along it, and one pass weighs every word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch

from copydesk.bpe import BPE
from copydesk.kernels.dispatch import choose_device, choose_precision
from copydesk.nn.ragged import Ragged
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.pretrained import Checkpoint
from copydesk.text.tokens import fold
from copydesk.text.tree import Tree

BATCH = 24
_PARTS = re.compile(r"\w+|\S")


class Weigher:
    """Called on trees, it adds the salience of each word."""

    def __init__(self, name: str, device: str = "auto"):
        checkpoint, where = Checkpoint(name), choose_device(device)
        # It is not trained here, so it must read its own pieces and not a BPE of ours.
        model = checkpoint.with_subwords(Subwords(BPE([])))
        table = checkpoint.weights["embeddings.token.weight"]
        model.embeddings.token = torch.nn.Embedding.from_pretrained(table)
        self.model = model.to(where, choose_precision(where)).eval()
        self.end, self.start = checkpoint.specials[:2]

        @lru_cache(maxsize=1 << 17)
        def spell(word: str) -> list[int]:
            parts = _PARTS.findall(fold(word).replace("#", "5"))
            return [piece for part in parts for piece in checkpoint.spell(" " + part)]

        self.spell = spell

    def __call__(self, trees: Sequence[Tree]) -> Iterator[Tree]:
        """The trees with their salience, in standard deviations from each sentence's mean."""
        for first in range(0, len(trees), BATCH):
            yield from self._weigh(trees[first : first + BATCH])

    def _weigh(self, trees: Sequence[Tree]) -> Iterator[Tree]:
        model, limit = self.model, self.model.config.positions - 2
        spellings = [[self.spell(word) for word in tree.words] for tree in trees]
        ids = [[self.start, *[i for w in s for i in w][:limit], self.end] for s in spellings]
        with torch.inference_mode():
            text = Ragged.of(ids, [0] * len(ids)).to(model.device)
            encoded = model.encode(text).float().cpu().numpy()
        each = np.split(encoded, np.cumsum([len(sentence) for sentence in ids]))
        for tree, words, states in zip(trees, spellings, each, strict=False):
            shares = (states @ states.mean(axis=0))[1:-1]
            owners = np.repeat(np.arange(len(words)), [len(word) for word in words])[:limit]
            n = max(len(words), 1)
            means = np.bincount(owners, shares, n) / np.bincount(owners, minlength=n).clip(1)
            scores = (means - means.mean()) / (means.std() + 1e-6)
            yield replace(tree, salience=scores[: len(words)].round(2).tolist())
