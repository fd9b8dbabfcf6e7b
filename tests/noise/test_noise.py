import ast
import re
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from copydesk import noise
from copydesk.noise import (
    add_then_shuffle,
    add_words,
    blank_tokens,
    corrupt,
    drop_words,
    insert_phrases,
    mask_tokens,
    shuffle_bigrams,
    shuffle_locally,
    shuffle_unigrams,
)
from copydesk.noise.additive import draw_amount
from tests.noise.test_tweet_noise import EVERY_TWEET_NOISE

WORDS = ["the", "a", "of", "in", "and", "who", ",", ".", "was", "sailed", "ship", "port", "old"]
seeds = st.integers(0, 2**32)
sentences = st.lists(st.sampled_from(WORDS), max_size=30)
donor_lists = st.lists(sentences, max_size=3)
rates = st.tuples(st.floats(0, 2), st.floats(0, 2)).map(lambda pair: tuple(sorted(pair)))


def labelled(words, origin):
    """Tokens that can be told apart even where their words repeat."""
    return [(word, origin, position) for position, word in enumerate(words)]


def add_phrases(tokens, donors, rng, rate=(0.4, 0.6)):
    return insert_phrases(tokens, donors, rng, rate, lambda token: token[0])


EVERY_NOISE = {
    "add_then_shuffle": add_then_shuffle,
    "corrupt": lambda tokens, _, rng: corrupt(tokens, rng, "MASK"),
    "add_words": add_words,
    "insert_phrases": add_phrases,
    "drop_words": lambda tokens, _, rng: drop_words(tokens, rng, 0.3),
    "mask_tokens": lambda tokens, _, rng: mask_tokens(tokens, rng, "MASK", WORDS)[0],
    "blank_tokens": lambda tokens, _, rng: blank_tokens(tokens, rng, "MASK", 0.3),
    "shuffle_locally": lambda tokens, _, rng: shuffle_locally(tokens, rng),
    "shuffle_unigrams": lambda tokens, _, rng: shuffle_unigrams(tokens, rng),
    "shuffle_bigrams": lambda tokens, _, rng: shuffle_bigrams(tokens, rng),
}


def example(words, donors):
    return labelled(words, "own"), [labelled(donor, n) for n, donor in enumerate(donors)]


def test_every_public_function_is_under_property_test():
    assert set(noise.__all__) == {*EVERY_NOISE, *EVERY_TWEET_NOISE}


def test_so_is_every_function_that_draws_even_if_it_is_not_exported():
    def functions(folder):
        trees = (ast.parse(path.read_text(encoding="utf-8")) for path in folder.glob("*.py"))
        return [node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)]

    drawing = {
        function.name
        for function in functions(Path(noise.__file__).parent)
        if function.name[0] != "_" and "rng" in [argument.arg for argument in function.args.args]
    }
    properties = " ".join(
        s for s in map(ast.unparse, functions(Path(__file__).parent)) if "@given" in s
    )
    assert drawing - {*EVERY_NOISE, *EVERY_TWEET_NOISE, *re.findall(r"\w+", properties)} == set()


@given(st.integers(0, 200), rates, seeds)
def test_an_amount_lies_within_its_rates_or_half_a_word_from_them(length, rate, seed):
    amount = draw_amount(length, rate, default_rng(seed))
    assert rate[0] * length - 0.51 <= amount <= rate[1] * length + 0.51


@pytest.mark.parametrize("name", EVERY_NOISE)
@given(sentences, donor_lists, seeds)
def test_same_seed_same_result_and_arguments_untouched(name, words, donors, seed):
    tokens, pool = example(words, donors)
    first, second = (EVERY_NOISE[name](tokens, pool, default_rng(seed)) for _ in range(2))
    assert first == second
    assert first is not tokens
    assert (tokens, pool) == example(words, donors)


@pytest.mark.parametrize("add", [add_words, add_phrases])
@given(sentences, donor_lists, seeds, rates)
def test_additions_come_from_the_donors_without_replacement(add, words, donors, seed, rate):
    tokens, pool = example(words, donors)
    noised = add(tokens, pool, default_rng(seed), rate)
    assert [token for token in noised if token[1] == "own"] == tokens
    added = Counter(token for token in noised if token[1] != "own")
    assert added <= Counter(token for donor in pool for token in donor)
    assert added.total() <= rate[1] * len(tokens) + 0.5 + 1e-6


@given(sentences, donor_lists, seeds)
def test_zero_rate_is_the_identity(words, donors, seed):
    tokens, pool = example(words, donors)
    assert add_words(tokens, pool, default_rng(seed), (0, 0)) == tokens
    assert add_phrases(tokens, pool, default_rng(seed), (0, 0)) == tokens
    assert drop_words(tokens, default_rng(seed), 0) == tokens


@given(st.integers(0, 60), seeds)
def test_words_are_appended_at_40_to_60_percent_in_equal_shares(length, seed):
    tokens, pool = example(["w"] * length, [["w"] * 40] * 2)
    noised = add_words(tokens, pool, default_rng(seed))
    assert noised[:length] == tokens
    added = len(noised) - length
    # No whole number lies within 40-60% of 1 or of 3.
    assert (
        added == {1: 1, 3: 2}[length] if length in (1, 3) else 2 * length <= 5 * added <= 3 * length
    )
    shares = Counter(token[1] for token in noised[length:])
    assert abs(shares[0] - shares[1]) <= 1


def test_a_long_donor_makes_up_for_a_short_one():
    noised = add_words(["own"] * 20, [["long"] * 30, ["short"]], default_rng(0), (0.5, 0.5))
    assert Counter(noised) == {"own": 20, "long": 9, "short": 1}


def test_amounts_and_donor_words_are_uniform():
    rng = default_rng(0)
    runs = [add_words([-1] * 20, [range(10), range(10, 20)], rng)[20:] for _ in range(5000)]
    amounts = Counter(map(len, runs))
    assert sorted(amounts) == [8, 9, 10, 11, 12]
    assert all(abs(n / 5000 - 0.2) < 0.02 for n in amounts.values())
    chosen = np.bincount([word for run in runs for word in run]) / 5000
    assert np.abs(chosen - 0.5).max() < 0.05


@pytest.mark.parametrize("shuffle", [shuffle_unigrams, shuffle_bigrams])
@given(sentences, seeds)
def test_shuffles_keep_the_multiset(shuffle, words, seed):
    assert Counter(shuffle(words, default_rng(seed))) == Counter(words)


@given(st.integers(0, 40), seeds)
def test_bigram_shuffle_keeps_pairs(length, seed):
    place = {token: i for i, token in enumerate(shuffle_bigrams(range(length), default_rng(seed)))}
    assert any(
        all(place[i + 1] == place[i] + 1 for i in range(first, length - 1, 2)) for first in (0, 1)
    )


def test_unigram_orders_are_equally_likely():
    rng = default_rng(0)
    orders = Counter("".join(shuffle_unigrams("abc", rng)) for _ in range(6000))
    assert len(orders) == 6
    assert all(abs(n - 1000) < 100 for n in orders.values())


def test_a_fair_coin_leaves_the_first_word_alone():
    rng = default_rng(0)
    orders = Counter("".join(shuffle_bigrams("abc", rng)) for _ in range(4000))
    assert set(orders) == {"abc", "cab", "bca"}
    assert abs(orders["cab"] - 1000) < 100
    assert abs(orders["bca"] - 1000) < 100


@given(st.integers(0, 30), seeds, st.floats(0, 1))
def test_drop_keeps_the_order_and_never_drops_all(length, seed, rate):
    kept = drop_words(range(length), default_rng(seed), rate)
    assert kept == sorted(set(kept) & set(range(length)))
    assert len(kept) >= min(length, 1)


def test_drop_rate():
    assert abs(len(drop_words(range(20_000), default_rng(0), 0.1)) - 18_000) < 150


@given(st.integers(0, 60), seeds, st.floats(0, 1))
def test_masking_changes_only_what_it_chose(length, seed, rate):
    tokens = list(range(length))
    noised, chosen = mask_tokens(tokens, default_rng(seed), -1, [-2, -3], rate)
    assert chosen == sorted(set(chosen) & set(tokens))
    assert all(
        new == old or (old in chosen and -3 <= new < 0)
        for old, new in zip(tokens, noised, strict=True)
    )
    assert mask_tokens(tokens, default_rng(seed), -1, [-2], 0) == (tokens, [])


def test_masking_takes_15_percent_and_splits_it_80_10_10():
    noised, chosen = mask_tokens(["own"] * 100_000, default_rng(0), "mask", ["a", "b"])
    shares = {fate: n / len(chosen) for fate, n in Counter(noised[i] for i in chosen).items()}
    assert len(chosen) == pytest.approx(15_000, abs=400)
    assert shares == pytest.approx({"mask": 0.8, "own": 0.1, "a": 0.05, "b": 0.05}, abs=0.01)


def test_phrases_that_hang_on_the_same_word_go_first():
    donors = ["a man fell in june .".split(), "two were arrested for theft .".split()]
    outputs = {
        " ".join(insert_phrases("he was arrested .".split(), donors, default_rng(seed), (0.5, 0.5)))
        for seed in range(30)
    }
    assert outputs == {"he was arrested for theft ."}


def test_phrases_go_whole_into_gaps_like_their_own():
    rng, donor = default_rng(0), "the captain of a ferry resigned on friday .".split()
    seen = {
        " ".join(insert_phrases("the mayor fainted .".split(), [donor], rng, (0, 1.5)))
        for _ in range(300)
    }
    assert seen == {
        "the mayor fainted .",
        "the mayor of a ferry fainted .",
        "the mayor fainted on friday .",
        "the mayor of a ferry fainted on friday .",
    }


def test_phrases_reach_the_rate_when_donors_have_enough():
    rng, tokens = default_rng(0), "the ship sailed in the night and the crew slept .".split()
    donors = ["the old port in town closed on friday after a long storm .".split()] * 6
    added = [len(insert_phrases(tokens, donors, rng)) / len(tokens) - 1 for _ in range(500)]
    assert 0.45 < np.mean(added) <= 0.55


@given(st.integers(0, 60), seeds, st.integers(0, 6))
def test_a_local_shuffle_moves_no_token_as_far_as_its_reach(n, seed, reach):
    shuffled = shuffle_locally(range(n), default_rng(seed), reach)
    assert sorted(shuffled) == list(range(n))
    assert all(abs(place - token) < max(reach, 1) for place, token in enumerate(shuffled))


def test_a_local_shuffle_swaps_neighbours_at_the_rate_of_its_uniform_draws():
    # P(U - V > 1) for U and V in (0, 3) is 2/9.
    places = np.argsort(shuffle_locally(range(20_000), default_rng(0)))
    assert (np.diff(places) < 0).mean() == pytest.approx(2 / 9, abs=0.01)


@given(sentences, seeds, st.floats(0, 1))
def test_blanking_keeps_every_place(words, seed, rate):
    blanked = blank_tokens(words, default_rng(seed), "MASK", rate)
    assert all(new in (old, "MASK") for new, old in zip(blanked, words, strict=True))
    assert rate > 0 or blanked == words


def test_a_tenth_is_blanked():
    assert blank_tokens([0] * 20_000, default_rng(0), 1).count(1) == pytest.approx(2000, abs=120)


@given(st.integers(4, 40), seeds)
def test_add_then_shuffle_hides_the_whole_sentence_in_pairs_among_half_as_many_more(length, seed):
    donors = [range(-40, 0), range(-80, -40)]
    noised = add_then_shuffle(range(length), donors, default_rng(seed))
    place = {token: i for i, token in enumerate(noised)}
    assert len(place) == len(noised)
    assert set(range(length)) <= set(noised) <= set(range(-80, length))
    assert 7 * length <= 5 * len(noised) <= 8 * length
    assert any(
        all(place[i + 1] == place[i] + 1 for i in range(first, length - 1, 2)) for first in (0, 1)
    )


@pytest.mark.parametrize(("shuffle", "kept"), [(shuffle_unigrams, 0), (shuffle_bigrams, 0.5)])
def test_add_then_shuffle_spreads_the_added_words_and_keeps_only_its_shuffles_pairs(shuffle, kept):
    noised = np.array(add_then_shuffle(range(4000), [[-1] * 4000], default_rng(0), shuffle=shuffle))
    assert (noised[:2000] < 0).mean() == pytest.approx((noised < 0).mean(), abs=0.04)
    assert (np.diff(noised) == 1).sum() / 4000 == pytest.approx(kept, abs=0.01)


@given(st.integers(1, 60), seeds)
def test_corruption_leaves_some_tokens_once_each_and_nearly_in_order(length, seed):
    noised = corrupt(range(length), default_rng(seed), -1)
    shown = [token for token in noised if token != -1]
    assert 1 <= len(noised) <= length
    assert len(set(shown) & set(range(length))) == len(shown)
    assert all(earlier - later < 3 for earlier, later in combinations(shown, 2))


def test_corruption_shuffles_drops_a_tenth_and_masks_a_tenth():
    steps = {}
    noised = corrupt(range(20_000), default_rng(0), -1, watch=steps.update)
    assert len(noised) == pytest.approx(18_000, abs=150)
    assert noised.count(-1) == pytest.approx(1800, abs=120)
    assert (np.diff([token for token in noised if token != -1]) < 0).mean() > 0.1
    assert [len(step) for step in steps.values()] == [20_000, len(noised), len(noised)]
