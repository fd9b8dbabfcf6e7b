"""Choosing donors whose phrases will fit: those that go on from a word of the sentence.

    sentence  a man was arrested .
    donor     two teenagers were arrested [for stealing a bus] .

A phrase from a random donor gives itself away by its topic. A model trained on those alone finds
nothing to delete in a real sentence, and copies on past its budget.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from copydesk.dae.corpus import Corpus
from copydesk.english.roles import OPENS_PHRASE, Role, role_of
from copydesk.text.vocabulary import END, Vocabulary

# The sentences remembered for each word, so that memory does not grow with the corpus.
PER_WORD = 128
_SCRAMBLE = 2654435761  # Odd, so multiplying by it permutes the 32-bit numbers.


class RelatedDonors:
    """For each word, some sentences in which a phrase follows it."""

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary):
        roles = [role_of(key) for key in corpus.keys]
        # By type: the id of a word that a phrase may follow, and whether a phrase starts there.
        ids = np.array([vocabulary.ids.get(key, END) for key in corpus.keys])
        ids[np.array(roles) > Role.VERB] = END
        opens = np.isin(roles, OPENS_PHRASE)
        self.ids, self.is_joint = ids.tolist(), (opens | np.equal(roles, Role.STOP)).tolist()

        # Of the sentences that compete for a place, the highest scrambled number wins: a fair draw.
        self.table = np.zeros((len(vocabulary), PER_WORD), np.uint32)
        for start, tokens in corpus.chunks():
            found = np.flatnonzero((ids[tokens[:-1]] != END) & opens[tokens[1:]])
            numbers = np.searchsorted(corpus.offsets, start + found, "right")  # From 1: 0 is none.
            scrambled = numbers.astype(np.uint32) * np.uint32(_SCRAMBLE)
            np.maximum.at(self.table, (ids[tokens[found]], numbers % PER_WORD), scrambled)
        self.table *= np.uint32(pow(_SCRAMBLE, -1, 1 << 32))
        self.table.sort(axis=1)
        self.counts = np.count_nonzero(self.table, axis=1).tolist()

    def draw(self, sentence: Sequence[int], count: int, rng: Generator) -> list[int]:
        """Up to `count` sentence numbers. The first two go on from the sentence's last word."""
        joints = zip(sentence, [*(self.is_joint[t] for t in sentence[1:]), True], strict=True)
        words = [self.ids[t] for t, joint in joints if joint and self.counts[self.ids[t]]]
        words = words[-1:] * 2 + [words[i] for i in rng.permutation(max(len(words) - 1, 0))]
        return [
            int(self.table[word, -1 - int(rng.random() * self.counts[word])]) - 1
            for word in words[:count]
        ]
