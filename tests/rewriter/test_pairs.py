"""What holds of the pairs that the rewriter learns from, whatever is drawn."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from copydesk.noise.debris import Debris
from copydesk.rewriter import pairs
from copydesk.rewriter.additions.examples import ExtendedWriterExamples
from tests.trees import LEXICON, facts, news_trees, trees, untagged

DEBRIS = Debris(["update"], ["Daily Courier"], ["so sad"], ["#pray"])
seeds = st.integers(0, 2**32)
news = st.lists(news_trees(), min_size=1, max_size=3)


def some_pairs(name, pool, seed):
    rng = default_rng(seed)
    draw = pairs.Draw(lambda: pool[rng.integers(len(pool))], rng, LEXICON, DEBRIS)
    return [ExtendedWriterExamples.paired[name][0](draw) for _ in range(5)]


@pytest.mark.parametrize("name", ["synthetic", "merge", "headline", "post", "fuse"])
@given(st.lists(trees, min_size=1, max_size=3), seeds)
def test_even_wrong_parses_give_a_side_of_news_and_no_empty_word(name, pool, seed):
    for source, target in some_pairs(name, pool, seed):
        assert source if name == "post" else target
        assert all(isinstance(word, str) and word for word in source + target)


@pytest.mark.parametrize("name", ["merge", "headline", "post", "fuse"])
@given(news, seeds)
def test_both_sides_have_words_and_the_same_names_numbers_and_negations(name, pool, seed):
    for source, target in some_pairs(name, pool, seed):
        assert min(len(source), len(target)) >= 2
        assert facts(source) == facts(target)


@given(news, seeds)
def test_a_synthetic_tweet_matches_its_news_sentence_word_for_word(pool, seed):
    for source, target in some_pairs("synthetic", pool, seed):
        assert target in [tree.words for tree in pool]
        own = untagged(word for word in source if word != "#pray")
        assert all(set(new) <= set(old) for new, old in zip(own, target, strict=True))


@given(news, seeds)
def test_debris_is_never_a_target(pool, seed):
    debris = {word for texts in DEBRIS for text in texts for word in text.split()}
    for _, target in some_pairs("headline", pool, seed) + some_pairs("post", pool, seed):
        assert debris.isdisjoint(target)


@pytest.mark.parametrize("name", ["merge", "fuse"])
@given(news, seeds)
def test_merging_takes_in_sentences_and_gives_no_more_of_them(name, pool, seed):
    for source, target in some_pairs(name, pool, seed):
        assert source[-1] == target[-1] == "."
        assert target.count(".") <= source.count(".")
        assert target.count(".") == 1 or target == source
