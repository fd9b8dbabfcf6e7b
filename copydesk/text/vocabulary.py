"""The vocabulary with numbered out-of-vocabulary slots (paper A, section 3.5).

Ids run: END, START, UNKNOWN, the slots, then the words from commonest to rarest. The specials
have no spelling, so no text can pose as one.
"""

from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np

from copydesk.errors import InputError
from copydesk.text.files import read_lines
from copydesk.text.tokens import key_of

END, START, UNKNOWN, FIRST_SLOT = range(4)


class Vocabulary:
    """The ids of known words, and `slots` more for the unknown words of a sentence."""

    def __init__(self, words: Sequence[str], slots: int = 10):
        self.words, self.slots = list(words), slots
        self.first_word = FIRST_SLOT + slots
        self.ids = {word: i for i, word in enumerate(self.words, self.first_word)}

    def __len__(self) -> int:
        return self.first_word + len(self.words)

    def number(
        self, clean: Iterable[str], noised: Iterable[str] = (), order: Sequence[int] | None = None
    ) -> dict[str, int]:
        """The slot of each unknown word: first the clean sentence's, then those that noise added.

        Words past the last slot share slots, from the first again. They are told apart on the way
        back by position (see `follow`), so none is lost. `order` permutes the slots.
        """
        numbered: dict[str, int] = {}
        for key in (*clean, *noised):
            if key not in numbered and key not in self.ids:
                n = len(numbered) % self.slots
                numbered[key] = FIRST_SLOT + (n if order is None else order[n])
        return numbered

    def encode(self, keys: Iterable[str], numbered: dict[str, int]) -> list[int]:
        """Each key's id, or its slot from `number`."""
        return [self.ids.get(key) or numbered.get(key, UNKNOWN) for key in keys]

    def text(self) -> str:
        """The stored form: one word a line."""
        return "".join(f"{word}\n" for word in self.words)


def follow(source: Sequence[Hashable], output: Iterable[Hashable]) -> list[int]:
    """The source position that each output item stands for, or -1 if the source lacks it.

    Of several, it is the next one after the last position, and one not yet used if there is any.

    >>> follow("abab", "bax")
    [1, 2, -1]
    """
    places: dict[Hashable, list[int]] = {}
    for position, item in enumerate(source):
        places.setdefault(item, []).append(position)
    positions: list[int] = []
    last = -1
    for item in output:
        found = min(places.get(item, [-1]), key=lambda p: (p in positions, p <= last, p))
        positions.append(found)
        last = last if found < 0 else found
    return positions


def read_vectors(path: str | Path, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """From a GloVe text file: which ids it covers [V], and their vectors in the order of the ids.

    Numbers are left to be learned: the key "##" stands for 90 of GloVe's words.
    """
    found: dict[int, np.ndarray] = {}
    width = 0
    for number, line in enumerate(read_lines(path), 1):
        fields = line.split(maxsplit=1)
        if not fields or (number == 1 and all(map(str.isdigit, line.split()))):
            continue  # A blank line, or word2vec's header.
        key = key_of(fields[0])
        i = None if "#" in key else vocabulary.ids.get(key)
        if width and (i is None or i in found):
            continue
        try:
            with np.errstate(over="ignore"):  # Too large a number is refused below.
                vector = np.array(line.split()[1:], dtype=np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        width = width or len(vector)
        if not width or len(vector) != width or not np.isfinite(vector).all():
            raise InputError(f"{path}, line {number}: not a word and {width or 'its'} numbers")
        if i is not None:
            found[i] = vector
    if not found:
        raise InputError(f"{path}: none of the vocabulary's words has a vector here")
    covered = np.zeros(len(vocabulary), dtype=bool)
    covered[list(found)] = True
    return covered, np.stack([found[i] for i in sorted(found)])
