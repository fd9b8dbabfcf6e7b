"""What surrounds the fact in a post: labels, credits, chatter and hashtags, from real posts."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.random import Generator


class Debris(NamedTuple):
    """Pieces of real posts, to draw from. A common one may be listed several times."""

    labels: Sequence[str] = ()  # "breaking news"
    credits: Sequence[str] = ()  # "Daily Courier"
    chatter: Sequence[str] = ()  # "so sad"
    hashtags: Sequence[str] = ()  # "#stay_safe"


# The kind, its chance, and the forms that it takes before and after the sentence.
_PLACES = (
    ("chatter", 0.05, ("{} ,", "{} -", "{} :", "{}"), ()),
    ("chatter", 0.09, (), (", {}", "- {}", "{}", "{}")),
    ("credits", 0.09, ("{} -",), ("- {}", "- {}", "- {}", "( {} )")),
    ("labels", 0.18, ("{} :", "{} :", "{} :", "{} -", "{}", "[ {} ]"), ()),
    ("labels", 0.04, (), ("( {} )", "[ {} ]", "- {}", ": {}")),
    ("hashtags", 0.07, ("{}",), ()),
    ("hashtags", 0.20, (), ("{}",)),
    ("hashtags", 0.08, (), ("{}",)),
    ("hashtags", 0.03, (), ("{}",)),
)


def add_debris(words: Sequence[str], debris: Debris, rng: Generator, rate: float = 1) -> list[str]:
    """Put debris before and after a sentence, which stays whole. `rate` scales every chance.

    dam bursts  ->  update : dam bursts - Daily Courier #stay_safe
    """
    noised = list(words)
    for kind, chance, before, after in _PLACES:
        if (pool := getattr(debris, kind)) and rng.random() < chance * rate:
            pick = int(rng.integers(len(before) + len(after)))
            added = (before + after)[pick].format(pool[rng.integers(len(pool))]).split()
            noised = added + noised if pick < len(before) else noised + added
    return noised
