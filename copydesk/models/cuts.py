"""What each deletion costs a model that only deletes, beyond its own opinion of it."""

from collections.abc import Sequence

import numpy as np

from copydesk.text.phrases import Gap, gaps, optional_spans
from copydesk.text.tokens import Token
from copydesk.text.units import tied_gaps

# In nats. Finite, so that some output exists even when the budget is shorter than a name.
BROKEN_UNIT = 30
# Training inserts only optional spans, so the model's opinion of any other deletion is a guess.
UNLIKE_THE_NOISE = 4


def cut_costs(sentences: Sequence[Sequence[Token]], longest: int) -> np.ndarray:
    """[B, longest + 1, longest + 1]: at [b, i, j], the cost of leaving out tokens i to j - 1."""
    costs = np.full((len(sentences), longest + 1, longest + 1), UNLIKE_THE_NOISE, np.uint8)
    tied, free = np.zeros(costs.shape[:2], np.uint8), bytearray()
    size = longest // 8 + 1
    for b, tokens in enumerate(sentences):
        keys, n = [token.key for token in tokens], len(tokens)
        tied[b, : n + 1] = tied_gaps(tokens)
        # One bit for each j that i reaches by leaving out one span after another.
        reach = [1 << i for i in range(longest + 1)]
        stop = next((position for position, kind in gaps(keys) if kind is Gap.ENDING), n)
        spans = [(start, end) for _, start, end in optional_spans(keys)]
        for start, end in sorted(spans + [(i, i + 1) for i in range(stop + 1, n)], reverse=True):
            reach[start] |= reach[end]
        free += b"".join(bits.to_bytes(size, "little") for bits in reach)
    bits = np.frombuffer(free, np.uint8).reshape(*tied.shape, size)
    costs *= 1 - np.unpackbits(bits, axis=2, count=longest + 1, bitorder="little")
    costs += BROKEN_UNIT * (tied[:, :, None] + tied[:, None, :])
    return costs * (1 - np.eye(longest + 1, dtype=np.uint8))
