"""What each deletion costs a model that only deletes, beyond its own opinion of it."""

from collections.abc import Sequence

import numpy as np

from copydesk.english.function_words import CONDITIONS
from copydesk.english.phrases import Gap, gaps, main_verb, optional_spans
from copydesk.english.roles import Role, role_of
from copydesk.english.units import tied_gaps
from copydesk.text.tokens import Token

# In nats. Finite, so that some output exists even when the budget is shorter than a name.
HARMFUL = 30
# Training inserts only optional spans, so the model's opinion of any other deletion is a guess.
UNLIKE_THE_NOISE = 2

_CAN_END_A_PHRASE = (Role.CONTENT, Role.VERB, Role.COMMA)


def cut_costs(sentences: Sequence[Sequence[Token]], longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Of leaving out tokens i to j - 1, at [b, i, j]; and of a new word before token i, at [b, i].

    Both i and j run from 0 to `longest`.
    """
    shape, size = (len(sentences), longest + 1), longest // 8 + 1
    tied, ended, needed = (np.zeros(shape, np.uint8) for _ in range(3))
    # What leaves the sentence's start or a function word hanging is worse than a guess.
    unusual, optional = np.full(shape, HARMFUL, np.uint8), bytearray()
    for b, tokens in enumerate(sentences):
        keys, n = [token.key for token in tokens], len(tokens)
        verb = main_verb(keys)
        stop = next((position for position, kind in gaps(keys) if kind is Gap.ENDING), n)
        tied[b, : n + 1], ended[b, stop + 1 :] = tied_gaps(tokens), 1
        # A claim without its condition is false, which is worse than a fragment with no verb.
        needed[b, 1 : n + 1] = [3 if key in CONDITIONS else 0 for key in keys]
        if verb is not None:
            needed[b, verb + 1] += 1
        unusual[b, [i for i, key in enumerate(keys, 1) if role_of(key) in _CAN_END_A_PHRASE]] = (
            UNLIKE_THE_NOISE
        )
        # One bit for each j that i reaches by leaving out one optional span after another.
        reach = [1 << i for i in range(longest + 1)]
        spans = [(start, end) for _, start, end in optional_spans(keys)]
        for start, end in sorted(spans + [(i, i + 1) for i in range(stop + 1, n)], reverse=True):
            reach[start] |= reach[end]
        optional += b"".join(bits.to_bytes(size, "little") for bits in reach)

    packed = np.frombuffer(optional, np.uint8).reshape(*shape, size)
    costs = unusual[:, :, None] * (1 - np.unpackbits(packed, 2, longest + 1, bitorder="little"))
    passed = needed.cumsum(axis=1, dtype=np.int16)
    lost = (passed[:, None, :] - passed[:, :, None]).clip(0, 4).astype(np.uint8)
    costs += HARMFUL * (tied[:, :, None] + tied[:, None, :] + lost)
    return costs * (1 - np.eye(longest + 1, dtype=np.uint8)), HARMFUL * (tied + ended)
