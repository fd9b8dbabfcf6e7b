"""Noise: pure functions of tokens and a numpy Generator. No torch.

Tokens may be of any type. Training passes indices, and so learns where each token went.
"""

from copydesk.noise.additive import add_words
from copydesk.noise.drop import drop_words
from copydesk.noise.masking import mask_tokens
from copydesk.noise.phrases import insert_phrases
from copydesk.noise.shuffle import shuffle_bigrams, shuffle_unigrams

__all__ = [
    "add_words",
    "drop_words",
    "insert_phrases",
    "mask_tokens",
    "shuffle_bigrams",
    "shuffle_unigrams",
]
