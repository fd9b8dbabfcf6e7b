"""What two texts share: n-grams, and their longest common subsequence.

Texts are named by their index in a `Tokens`.
"""

import numpy as np

from copydesk.errors import InputError
from copydesk.eval.corpus import Tokens
from copydesk.hot_loop import hot_loop

# No exact method for subsequences beats the product of the lengths by much, so a pair that would
# run for minutes is refused. Two lines of one-letter words, a megabyte each, just fit.
MAX_LCS_CELLS = 1 << 38
# Two bits short of a word, so that a sum and its carry fit in a signed 64-bit integer.
_STRIP = 62


def shared_ngrams(
    tokens: Tokens, hypotheses: np.ndarray, bounds: np.ndarray, order: int
) -> np.ndarray:
    """[len(hypotheses), order]: how many 1-grams, 2-grams... of each are in its references.

    The references of `hypotheses[i]` are texts `bounds[i]` to `bounds[i + 1] - 1`. An n-gram counts
    at most as often as the one reference that has most of it.
    """
    sizes = np.diff(tokens.starts)
    longest = int(sizes[hypotheses].max())
    steps = int(sizes[hypotheses].sum() * order + sizes[bounds[0] : bounds[-1]].sum())
    return _shared_ngrams(*tokens, hypotheses, bounds, order, longest, size=steps)


def lcs_lengths(tokens: Tokens, hypotheses: np.ndarray, references: np.ndarray) -> np.ndarray:
    """The length of the longest common subsequence of each hypothesis and its one reference."""
    sizes = np.diff(tokens.starts)
    steps = int(sizes[hypotheses].sum() + (sizes[hypotheses] // _STRIP + 1) @ sizes[references])
    lengths = _lcs_lengths(*tokens, hypotheses, references, MAX_LCS_CELLS, size=steps)
    if lengths.min() < 0:
        pair = lengths.argmin()
        raise InputError(
            f"line {hypotheses[pair] + 1}: {sizes[hypotheses[pair]]:,} tokens against "
            f"{sizes[references[pair]]:,} are too many for ROUGE-L; put one text on each line"
        )
    return lengths


@hot_loop(allowance=300_000)
def _shared_ngrams(
    ids: np.ndarray,
    starts: np.ndarray,
    vocabulary_size: int,
    hypotheses: np.ndarray,
    bounds: np.ndarray,
    order: int,
    longest: int,
) -> np.ndarray:
    """Put a hypothesis's n-grams in a trie, then walk each reference through it.

    The trie is a hash table. An n-gram's key is the slot of its first n - 1 tokens together with
    its last token, so keys are exact and of one size whatever n is.
    """
    shared = np.zeros((len(hypotheses), order), np.int64)
    most_slots = 4 * order * longest + 1
    keys = np.empty(most_slots, np.int64)
    in_hypothesis = np.empty(most_slots, np.int32)
    in_reference = np.empty(most_slots, np.int32)
    credited = np.empty(most_slots, np.int32)

    for row, hypothesis in enumerate(hypotheses):
        slots = 4 * order * (starts[hypothesis + 1] - starts[hypothesis]) + 1
        keys[:slots] = -1
        in_hypothesis[:slots] = 0
        credited[:slots] = 0
        for turn in range(1 + bounds[row + 1] - bounds[row]):
            text = hypothesis if turn == 0 else bounds[row] + turn - 1
            end = starts[text + 1]
            in_reference[:slots] = 0
            for first in range(starts[text], end):
                slot = -1
                for n in range(min(order, end - first)):
                    token = int(ids[first + n])
                    key = (slot + 1) * vocabulary_size + token
                    digest = (token * 0x61C88647 + slot * 0x2C1B3C6D) & 0xFFFFFFFF
                    slot = (digest * slots) >> 32
                    while keys[slot] != key and keys[slot] >= 0:
                        slot = slot + 1 if slot + 1 < slots else 0
                    if turn == 0:
                        keys[slot] = key
                        in_hypothesis[slot] += 1
                        continue
                    if keys[slot] < 0:
                        break  # No longer n-gram from here can be in the hypothesis either.
                    in_reference[slot] += 1
                    if credited[slot] < in_reference[slot] <= in_hypothesis[slot]:
                        credited[slot] += 1
                        shared[row, n] += 1
    return shared


@hot_loop(allowance=150_000)
def _lcs_lengths(
    ids: np.ndarray,
    starts: np.ndarray,
    vocabulary_size: int,
    hypotheses: np.ndarray,
    references: np.ndarray,
    max_cells: int,
) -> np.ndarray:
    """The bit-parallel method of Crochemore et al. (2001); -1 for a pair above `max_cells`.

    Along a row of the usual table, the length stays flat or rises by one. `flat` keeps that as one
    bit for each token of `a`, and one addition moves the whole row on by a token of `b`. A long
    `a` goes in strips, which hand their carries to the next, so memory stays linear.
    """
    lengths = np.zeros(len(hypotheses), np.int64)
    places = np.zeros(vocabulary_size, np.int64)  # A bit for each place of a token in the strip.
    carries = np.empty(len(ids), np.uint8)

    for pair in range(len(hypotheses)):
        a = ids[starts[hypotheses[pair]] : starts[hypotheses[pair] + 1]]
        b = ids[starts[references[pair]] : starts[references[pair] + 1]]
        # A shared head and tail always belong to some longest subsequence.
        head = tail = 0
        shorter = min(len(a), len(b))
        while head < shorter and a[head] == b[head]:
            head += 1
        while head + tail < shorter and a[len(a) - 1 - tail] == b[len(b) - 1 - tail]:
            tail += 1
        a, b = a[head : len(a) - tail], b[head : len(b) - tail]
        if len(a) * len(b) > max_cells:
            lengths[pair] = -1
            break

        lengths[pair] = head + tail
        carries[: len(b)] = 0
        for first in range(0, len(a), _STRIP):
            strip = a[first : first + _STRIP]
            for place, token in enumerate(strip):
                places[token] |= 1 << place
            flat = ones = (1 << _STRIP) - 1
            for step, token in enumerate(b):
                matched = flat & places[token]
                total = flat + matched + int(carries[step])
                carries[step] = total >> _STRIP
                flat = (total | (flat - matched)) & ones
            for place, token in enumerate(strip):
                lengths[pair] += 1 - ((flat >> place) & 1)
                places[token] = 0
    return lengths
