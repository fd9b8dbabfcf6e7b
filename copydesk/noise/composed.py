"""The four noises that the papers train on, each put together from the steps in this package."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from numpy.random import Generator

from copydesk.noise.additive import add_words
from copydesk.noise.drop import drop_words
from copydesk.noise.masking import blank_tokens
from copydesk.noise.propositions import propositions
from copydesk.noise.shuffle import shuffle_bigrams, shuffle_locally
from copydesk.noise.tweetish import find_names, inject_hashtag, misspell, tag_entities
from copydesk.text.tree import Tree

T = TypeVar("T")


def add_then_shuffle(
    tokens: Sequence[T],
    donors: Sequence[Sequence[T]],
    rng: Generator,
    rate: tuple[float, float] = (0.4, 0.6),
    shuffle: Callable[[Sequence[T], Generator], list[T]] = shuffle_bigrams,
    watch: Callable[[dict[str, list[T]]], None] | None = None,
) -> list[T]:
    """Paper A's additive noise (section 3.2). `watch` is shown the result of each step.

    a b c d, with the donor sentences (e f g) and (h i j)  ->  c d g h a b
    """
    longer = add_words(tokens, donors, rng, rate)
    shuffled = shuffle(longer, rng)
    if watch:
        watch({"words added": longer, "pairs shuffled": shuffled})
    return shuffled


def corrupt(
    tokens: Sequence[T],
    rng: Generator,
    mask: T,
    watch: Callable[[dict[str, list[T]]], None] | None = None,
) -> list[T]:
    """Paper B's C(x), for denoising (equation 1). `watch` is shown the result of each step.

    a b c d e f  ->  b a [MASK] e f
    """
    shuffled = shuffle_locally(tokens, rng)
    dropped = drop_words(shuffled, rng)
    masked = blank_tokens(dropped, rng, mask)
    if watch:
        watch({"shuffled nearby": shuffled, "words dropped": dropped, "words masked": masked})
    return masked


def synthetic_tweet(tree: Tree, hashtags: Sequence[str], rng: Generator) -> list[str]:
    """Paper B's H(y) (equation 5): a news sentence paraphrased, misspelled and given hashtags.

    The paraphrase, a translation there and back, is from `prepare paraphrase` and may be missing.

    Floods hit Port Vila .  ->  Flds struck #Port_Vila #pray .
    """
    words = tree.paraphrase.split() or tree.words
    names = find_names([tree.words[start:end] for start, end, _ in tree.entities], words)
    misspelled = misspell(words, rng)
    tagged = tag_entities(misspelled, names, rng)
    return inject_hashtag(tagged, hashtags, rng)


def proposition_paragraph(tree: Tree) -> list[str]:
    """Paper B's P(y) (equation 6): a sentence's propositions, each as a sentence of its own.

    A proposition is one clause, stated alone. A sentence with none stands for itself.

    Ana , a pilot , won .  ->  Ana is a pilot . Ana won .
    """
    sentences = [" ".join([*proposition.triple(), "."]) for proposition in propositions(tree)]
    return " ".join(sentences).split() or list(tree.words)
