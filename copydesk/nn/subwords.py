"""A transformer's tokens: three specials, then the BPE's. And what each costs of a word budget."""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property

import numpy as np

from copydesk.bpe import BPE, ImportedBPE
from copydesk.bpe.codes import spell
from copydesk.errors import InputError
from copydesk.text.tokens import is_word

# They come first so that the commonest ids, a short list, are one slice that includes the end.
END, START, MASK, FIRST_TOKEN = range(4)


class Subwords:
    """A BPE, with its ids moved up to make room for the specials."""

    def __init__(self, bpe: BPE):
        if isinstance(bpe, ImportedBPE):
            raise InputError("a model needs codes from `copydesk bpe learn`, not imported ones")
        self.bpe = bpe

    def __len__(self) -> int:
        return FIRST_TOKEN + len(self.bpe)

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        """Each text's ids. A space goes first, so that a word has the same tokens anywhere."""
        encoded = self.bpe.encode_batch(" " + text if text else "" for text in texts)
        return [[FIRST_TOKEN + i for i in ids] for ids in encoded]

    def encode_exactly(self, text: str) -> list[int]:
        """A text's ids, with no space put first."""
        return [FIRST_TOKEN + i for i in self.bpe.encode(text)]

    def decode(self, ids: Iterable[int]) -> str:
        """The text that the ids spell, without the specials."""
        return self.bpe.decode(i - FIRST_TOKEN for i in ids if i >= FIRST_TOKEN).removeprefix(" ")

    def labels(self, ids: Iterable[int]) -> list[str]:
        """For people: a piece of a word has no mark before it, and a new word has "▁"."""
        specials = ["[end]", "[start]", "[mask]"]
        return [
            specials[i] if i < FIRST_TOKEN else spell(self.bpe.tokens[i - FIRST_TOKEN]) for i in ids
        ]

    @cached_property
    def texts(self) -> list[str]:
        """By id. Part of a character reads U+FFFD, and a special is empty."""
        return [""] * FIRST_TOKEN + [token.decode(errors="replace") for token in self.bpe.tokens]

    @cached_property
    def opens(self) -> list[bool]:
        """By id: whether the token starts with white space."""
        return [text[:1].isspace() for text in self.texts]

    @cached_property
    def wordy(self) -> list[bool]:
        """By id: whether the token holds a letter, a digit or "#", or may be part of one."""
        return [is_word(text) or "\ufffd" in text for text in self.texts]

    @cached_property
    def word_flags(self) -> tuple[np.ndarray, np.ndarray]:
        """`opens` and `wordy` as arrays, for a search."""
        return np.array(self.opens), np.array(self.wordy)

    @cached_property
    def line_breaks(self) -> list[int]:
        """The ids that would end a line."""
        return [i for i, text in enumerate(self.texts) if "\n" in text or "\r" in text]

    def spelled_with(self, ids: Iterable[int], listed: int, others: Container[int]) -> list[int]:
        """The same text, with merges undone until every id is below `listed` or among `others`."""
        spelled, pending = [], list(ids)[::-1]
        while pending:
            if (i := pending.pop()) < listed or i in others:
                spelled.append(i)
            else:
                merge = self.bpe.merges[i - len(self)]  # The last merge makes the last id.
                pending += [FIRST_TOKEN + part for part in reversed(merge)]
        return spelled

    def countdown(self, ids: Sequence[int]) -> list[int]:
        """The words left before each token, and before the end, where it is 0.

        A token costs a word if it is the first wordy one since white space. A symbol or a space
        that is cut into bytes is taken for a letter, so such text may be miscounted.
        """
        written, paid = [0], False
        for i in ids:
            paid &= not self.opens[i]
            written.append(written[-1] + (self.wordy[i] and not paid))
            paid |= self.wordy[i]
        return [written[-1] - so_far for so_far in written]
