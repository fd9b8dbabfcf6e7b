"""Noise: pure functions of tokens, or of a parsed sentence, and a numpy Generator. No torch.

Start at `composed`, which has the papers' four noises. Their steps are in `additive`, `shuffle`,
`drop`, `masking`, `tweetish` and `propositions`. Our own noises are in `phrases`, `headline`,
`splitting` and `debris`.

Where tokens may be of any type, training passes indices, and so learns where each one went.
"""

from copydesk.noise.additive import add_words
from copydesk.noise.composed import (
    add_then_shuffle,
    corrupt,
    proposition_paragraph,
    synthetic_tweet,
)
from copydesk.noise.debris import add_debris
from copydesk.noise.drop import drop_words
from copydesk.noise.headline import headline_style
from copydesk.noise.masking import blank_tokens, mask_tokens
from copydesk.noise.phrases import insert_phrases
from copydesk.noise.shuffle import shuffle_bigrams, shuffle_locally, shuffle_unigrams
from copydesk.noise.splitting import shorten, split_in_two
from copydesk.noise.tweetish import abbreviate, inject_hashtag, misspell, tag_entities

__all__ = [
    "abbreviate",
    "add_debris",
    "add_then_shuffle",
    "add_words",
    "blank_tokens",
    "corrupt",
    "drop_words",
    "headline_style",
    "inject_hashtag",
    "insert_phrases",
    "mask_tokens",
    "misspell",
    "proposition_paragraph",
    "shorten",
    "shuffle_bigrams",
    "shuffle_locally",
    "shuffle_unigrams",
    "split_in_two",
    "synthetic_tweet",
    "tag_entities",
]
