"""Hash tables of words, which stay in the buffer that they came in.

A table is an array of slots, each empty or holding the number of a row of `words.split`. When a
slot is taken, the next one is tried.
"""

import numpy as np

from copydesk.bpe.jit import inlined, kernel
from copydesk.bpe.words import EXACT_KEY_BYTES, KEY, SIZE, START

EMPTY = -1


@inlined
def table_size(entries: int) -> int:
    """A power of two that leaves a hash table at least half empty."""
    size = 2
    while size < 2 * entries:
        size *= 2
    return size


@inlined
def scatter(key: int) -> int:
    """Fibonacci hashing: a product's high bits depend on all the bits of the key below them."""
    return key * -0x61C8864680B583EB >> 32


@inlined
def find_word(
    slots: np.ndarray,
    held_data: bytes,
    held: np.ndarray,
    data: bytes,
    words: np.ndarray,
    word: int,
) -> int:
    """The slot of the row of `held` that equals `words[word]`, or the empty one where it goes."""
    mask = len(slots) - 1
    start, size, key = words[word, START], words[word, SIZE], words[word, KEY]
    slot = scatter(key) & mask
    while slots[slot] != EMPTY:
        row = slots[slot]
        if held[row, KEY] == key and held[row, SIZE] == size:
            same = size if size <= EXACT_KEY_BYTES else 0
            while same < size and held_data[held[row, START] + same] == data[start + same]:
                same += 1
            if same == size:
                break
        slot = (slot + 1) & mask
    return slot


@kernel
def distinct(data: bytes, words: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's number among the distinct words; the distinct words' rows; their table."""
    slots = np.empty(table_size(len(words)), np.int32)
    slots[:] = EMPTY
    numbers = np.empty(len(words), np.int32)
    held = np.empty((len(words), 3), np.int64)
    count = 0
    for word in range(len(words)):
        slot = find_word(slots, data, held, data, words, word)
        if slots[slot] == EMPTY:
            slots[slot] = count
            for column in range(3):
                held[count, column] = words[word, column]
            count += 1
        numbers[word] = slots[slot]
    return numbers, held[:count], slots
