"""Texts to ids, with as little merging as possible.

Most words of running text are a single token, and are looked up. Of the others, each distinct
word is merged once a call. Nothing is kept between calls, so memory does not grow and threads can
share a tokenizer.
"""

from collections.abc import Sequence

import numpy as np

from copydesk.bpe.jit import kernel
from copydesk.bpe.lookup import EMPTY, distinct, find_word
from copydesk.bpe.merging import merge_table, merge_words
from copydesk.bpe.words import SIZE, START, pack, split


class Encoder:
    """The tables of one tokenizer. Call it with the result of `words.pack`."""

    def __init__(self, merges: Sequence[tuple[int, int]], tokens: Sequence[bytes]) -> None:
        first = len(tokens) - len(merges)
        self._table = merge_table([(*pair, new) for new, pair in enumerate(merges, first)])

        # Ask the merges which words are one token: in a file edited by hand, not every token is
        # what its own text merges to. Parts of characters cannot be words, and fall away here.
        texts = [token.decode("utf-8", "ignore") for token in tokens]
        self._know({})
        ids, bounds = self(*pack(texts))
        self._know({texts[i]: ids[bounds[i]] for i in np.flatnonzero(np.diff(bounds) == 1)})

    def _know(self, ids: dict[str, int]) -> None:
        data, bounds = pack(list(ids))
        _, rows, slots = distinct(data, split(data, bounds)[0])
        # As an array: numba is slow to recognise a bytes object, which shows on a single line.
        self._known = (
            slots,
            np.frombuffer(data, np.uint8),
            rows,
            np.array(list(ids.values()), np.int32),
        )

    def __call__(self, data: bytes, text_bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids of all the texts, end to end, and the bounds of each text among them."""
        return _encode(data, text_bounds, self._table, *self._known)

    def one(self, data: bytes) -> list[int]:
        """The ids of one text. For a line, making arrays to pass in and out would cost the most."""
        return _encode_one(data, self._table, *self._known)


@kernel
def _encode_one(
    data: bytes,
    table: np.ndarray,
    slots: np.ndarray,
    known: np.ndarray,
    rows: np.ndarray,
    ids: np.ndarray,
) -> list[int]:
    return list(_encode(data, np.array((0, len(data))), table, slots, known, rows, ids)[0])


@kernel
def _encode(
    data: bytes,
    text_bounds: np.ndarray,
    table: np.ndarray,
    known_slots: np.ndarray,
    known_data: np.ndarray,
    known_rows: np.ndarray,
    known_ids: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    words, first_words = split(data, text_bounds)

    # Look each word up, and move those that are not known to the front of `words`.
    known = np.empty(len(words), np.int32)
    rare = 0
    for word in range(len(words)):
        slot = find_word(known_slots, known_data, known_rows, data, words, word)
        known[word] = known_slots[slot]
        if known[word] == EMPTY:
            for column in range(3):
                words[rare, column] = words[word, column]
            rare += 1

    numbers, rows, _ = distinct(data, words[:rare])
    symbols = np.empty(len(data), np.int32)
    bounds = np.empty(len(rows) + 1, np.int64)
    bounds[0] = 0
    for row in range(len(rows)):
        for i in range(rows[row, SIZE]):
            symbols[bounds[row] + i] = data[rows[row, START] + i]
        bounds[row + 1] = bounds[row] + rows[row, SIZE]
    tokens, token_bounds = merge_words(symbols[: bounds[-1]], bounds, table)

    ids = np.empty(len(data), np.int32)
    id_bounds = np.empty(len(text_bounds), np.int64)
    id_bounds[0] = written = rare = 0
    for text in range(len(text_bounds) - 1):
        for word in range(first_words[text], first_words[text + 1]):
            if known[word] != EMPTY:
                ids[written] = known_ids[known[word]]
                written += 1
            else:
                for at in range(token_bounds[numbers[rare]], token_bounds[numbers[rare] + 1]):
                    ids[written] = tokens[at]
                    written += 1
                rare += 1
        id_bounds[text + 1] = written
    return ids[:written], id_bounds
