import copy
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.random import default_rng

from copydesk import noise
from copydesk.english.shorthand import LONG_FORMS
from copydesk.noise.debris import Debris
from copydesk.noise.propositions import propositions
from copydesk.noise.splitting import mention
from copydesk.noise.tweetish import drop_letter, drop_vowels, swap_letters
from tests.trees import CRASH, FACTS, LEXICON, STORM, facts, news_trees, trees, typed, untagged

seeds = st.integers(0, 2**32)
spellings = st.text("abeiorstQ", min_size=1, max_size=9)
DEBRIS = Debris(["update"], ["Daily Courier"], ["so sad"], ["#stay_safe"])

# Each takes a tree, a generator and a rate.
EVERY_TWEET_NOISE = {
    "abbreviate": lambda tree, rng, rate: noise.abbreviate(tree.words, rng, rate),
    "add_debris": lambda tree, rng, rate: noise.add_debris(tree.words, DEBRIS, rng, rate),
    "headline_style": lambda tree, rng, rate: noise.headline_style(tree, LEXICON, rng, rate),
    "inject_hashtag": lambda tree, rng, rate: noise.inject_hashtag(tree.words, ["#x"], rng, rate),
    "misspell": lambda tree, rng, rate: noise.misspell(tree.words, rng, rate),
    "tag_entities": lambda tree, rng, rate: noise.tag_entities(tree.words, [(0, 1)], rng, rate),
    "synthetic_tweet": lambda tree, rng, _: noise.synthetic_tweet(tree, ["#x"], rng),
    "proposition_paragraph": lambda tree, *_: noise.proposition_paragraph(tree),
    "shorten": lambda tree, rng, _: noise.shorten(tree, rng).words,
    "split_in_two": lambda tree, rng, _: noise.split_in_two(tree, LEXICON, rng),
}
WITHOUT_A_RATE = {"synthetic_tweet", "proposition_paragraph", "shorten", "split_in_two"}


def outcomes(function, count=400):
    return Counter(" ".join(function(default_rng(seed))) for seed in range(count))


@pytest.mark.parametrize("name", EVERY_TWEET_NOISE)
@given(trees, seeds)
def test_same_seed_same_result_and_the_tree_untouched(name, tree, seed):
    before = copy.deepcopy(tree)
    first, second = (EVERY_TWEET_NOISE[name](tree, default_rng(seed), 0.7) for _ in range(2))
    assert first == second
    assert tree == before


@pytest.mark.parametrize("name", sorted(set(EVERY_TWEET_NOISE) - WITHOUT_A_RATE))
@given(trees, seeds)
def test_zero_rate_is_the_identity(name, tree, seed):
    assert EVERY_TWEET_NOISE[name](tree, default_rng(seed), 0) == tree.words


@given(trees, seeds, st.booleans())
def test_a_mention_has_only_the_sentences_words_a_pronoun_or_the(tree, seed, pronoun):
    allowed = {*tree.words, "the", *["he", "she", "it", "they"] * pronoun}
    for noun in range(len(tree.words)):
        assert set() < set(mention(tree, noun, default_rng(seed), pronoun)) <= allowed


@given(trees, seeds)
@example(typed(",/,/ROOT/, the/DT/prep/,"), 0)
def test_shortening_leaves_some_word(tree, seed):
    assert noise.shorten(tree, default_rng(seed)).words


@given(spellings, seeds)
def test_the_three_spelling_mistakes(word, seed):
    swapped, dropped, bare = (
        f(word, default_rng(seed)) for f in (swap_letters, drop_letter, drop_vowels)
    )
    moved = [i for i, (a, b) in enumerate(zip(word, swapped, strict=True)) if a != b]
    assert sorted(swapped) == sorted(word)
    assert not moved or moved == [moved[0], moved[0] + 1]
    assert dropped in ([word[:i] + word[i + 1 :] for i in range(len(word))] if word[1:] else [word])
    assert bare == ("".join(c for c in word if c in "brstQ") or word)


@given(st.lists(spellings | st.sampled_from(["1,200", "4-1", "."])), seeds)
def test_misspelling_spares_figures_and_keeps_every_word(words, seed):
    for old, new in zip(words, noise.misspell(words, default_rng(seed), 1), strict=True):
        assert new and Counter(new) <= Counter(old)
        assert old.isalpha() or new == old


def test_the_papers_rates_are_15_percent():
    rng, n = default_rng(0), 9000
    wrong = Counter(noise.misspell(["mudslide"] * n, rng))
    assert n - wrong["mudslide"] == pytest.approx(0.15 * n, rel=0.08)
    assert wrong["mdsld"] == pytest.approx(0.05 * n, rel=0.15)
    tagged = noise.tag_entities(["Peru"] * n, [(i, i + 1) for i in range(n)], rng)
    assert tagged.count("#Peru") == pytest.approx(0.15 * n, rel=0.08)
    injected = sum(len(noise.inject_hashtag([], ["#x"], rng)) for _ in range(n))
    assert injected == pytest.approx(0.15 * n, rel=0.08)


@given(st.lists(spellings, min_size=5), seeds, st.floats(0, 1))
def test_only_entities_are_tagged_and_no_word_is_lost(words, seed, rate):
    noised = noise.tag_entities(words, [(0, 1), (2, 4)], default_rng(seed), rate)
    assert " ".join(noised).replace("#", "").replace("_", " ").split() == words
    assert {w for w in noised if "#" in w} <= {f"#{words[0]}", f"#{words[2]}_{words[3]}"}


@given(st.lists(spellings), seeds)
def test_one_hashtag_is_injected(words, seed):
    noised = noise.inject_hashtag(words, ["#a", "#b"], default_rng(seed), 1)
    assert [word for word in noised if word[0] != "#"] == words
    assert len(noised) == len(words) + 1


@given(st.lists(st.sampled_from(["people", "Government", "near", "dam", "12"])), seeds)
def test_shorthand_can_be_spelled_out_again(words, seed):
    for old, new in zip(words, noise.abbreviate(words, default_rng(seed), 1), strict=True):
        assert old.lower() in LONG_FORMS[new] if old not in ("dam", "12") else new == old


@given(st.lists(st.sampled_from("xyz"), min_size=1), seeds)
def test_debris_goes_around_the_words(words, seed):
    noised = noise.add_debris(words, DEBRIS, default_rng(seed), 5)
    start = next(i for i, word in enumerate(noised) if word in "xyz")
    assert noised[start : start + len(words)] == words
    assert sum(word in "xyz" for word in noised) == len(words)


@given(trees | news_trees(), seeds)
def test_headlines_keep_names_numbers_negations_and_hedges(tree, seed):
    noised = noise.headline_style(tree, LEXICON, default_rng(seed))
    for word in (*FACTS, "may", "police"):
        assert noised.count(word) == tree.words.count(word)


def test_headline_habits():
    seen = outcomes(lambda rng: noise.headline_style(CRASH, LEXICON, rng))
    assert seen.most_common(1)[0][0].startswith("Six killed when bus hits wall in Lima")
    assert seen["Six killed when bus hits wall in Lima - police"] > 20
    assert any(line.startswith("police : Six") for line in seen)
    assert outcomes(lambda rng: noise.headline_style(STORM, LEXICON, rng))[
        "storm hits Peru , kills six"
    ]


@given(trees, seeds)
def test_a_shortened_tree_is_a_tree_of_words_in_their_order(tree, seed):
    less, rest = noise.shorten(tree, default_rng(seed)), iter(tree.words)
    assert all(word in rest for word in less.words)
    assert all(0 <= head < len(less.words) for head in less.heads)


@given(trees, seeds)
def test_two_parts_add_no_name_or_number(tree, seed):
    parts = noise.split_in_two(tree, LEXICON, default_rng(seed))
    assert len(parts) in (0, 2)
    assert all(part[-1] == "." for part in parts)
    new = {word for part in parts for word in part} - set(tree.words)
    assert new <= set("the it they he she is are was were killed .".split())


@given(news_trees(), seeds)
def test_two_parts_keep_every_name_number_and_negation(tree, seed):
    if parts := noise.split_in_two(tree, LEXICON, default_rng(seed)):
        assert facts(parts[0] + parts[1]) == facts(tree.words)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("", "", "They did help ."),
        ("not/RB/neg/stop", "", "They did not help ."),
        ("", "not/RB/neg/help", "They did not help ."),
        ("not/RB/neg/stop", "never/RB/neg/help", "They did never help ."),
    ],
)
def test_a_shared_auxiliary_brings_its_negation(first, second, expected):
    tree = typed(
        f"""They/PRP/nsubj/stop did/VBD/aux/stop {first} stop/VB/ROOT/stop
        and/CC/cc/stop {second} help/VB/conj/stop"""
    )
    assert " ".join(noise.split_in_two(tree, LEXICON, default_rng(0))[1]) == expected


@pytest.mark.parametrize(
    ("word", "label", "is_verb"),
    [
        ("flooding", "dobj", True),
        ("including", "dobj", True),
        ("including", "pobj", False),
        ("following", "pobj", False),
        ("according", "prep", False),
        ("banking", "dobj", False),
    ],
)
def test_an_ing_word_becomes_a_sentences_verb_only_if_it_is_used_as_one(word, label, is_verb):
    tree = typed(
        f"""Rain/NN/nsubj/fell fell/VBD/ROOT/fell ,/,/punct/fell
        {word}/VBG/advcl/fell towns/NNS/{label}/{word}"""
    )
    assert bool(noise.split_in_two(tree, LEXICON, default_rng(0))) == is_verb


@given(trees, seeds)
def test_a_synthetic_tweet_has_each_word_or_a_misspelling_and_tags_only_entities(tree, seed):
    tweet = noise.synthetic_tweet(tree, ["#0"], default_rng(seed))
    assert tweet.count("#0") <= 1
    words = [(part, word[0] == "#") for word in tweet if word != "#0" for part in untagged([word])]
    names = {word for start, end, _ in tree.entities for word in tree.words[start:end]}
    for old, (new, is_tagged) in zip(tree.words, words, strict=True):
        assert new == old or (old.isalpha() and Counter() < Counter(new) <= Counter(old))
        assert old in names or not is_tagged


def test_a_synthetic_tweet_starts_from_the_paraphrase_and_takes_every_step():
    tree = replace(STORM, paraphrase="Peru flooded")
    seen = outcomes(lambda rng: noise.synthetic_tweet(tree, ["#x"], rng))
    assert seen.most_common(1)[0][0] == "Peru flooded"
    assert {"Peru fldd", "#Peru flooded", "Peru #x flooded"} <= set(seen)


@given(news_trees())
def test_a_paragraph_of_propositions_keeps_every_name_number_and_negation(tree):
    paragraph = noise.proposition_paragraph(tree)
    assert paragraph.count(".") == len(propositions(tree)) > 0
    assert facts(paragraph) == facts(tree.words)


@given(trees)
def test_a_paragraph_of_propositions_is_never_empty_and_adds_no_fact(tree):
    paragraph = noise.proposition_paragraph(tree)
    assert paragraph
    assert facts(paragraph) <= facts(tree.words)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (STORM, "A storm hit Peru . the storm killed six people ."),
        (STORM, "A storm hit Peru . it killed six people ."),
        (
            typed(
                """Roads/NNS/nsubjpass/closed were/VBD/auxpass/closed closed/VBN/ROOT/closed
                and/CC/cc/closed schools/NNS/nsubj/shut shut/VBD/conj/closed ././punct/closed"""
            ),
            "Roads were closed . schools shut .",
        ),
        (
            typed(
                """Rain/NN/nsubj/hit hit/VBD/ROOT/hit Ica/NNP/dobj/hit ,/,/punct/Ica
                which/WDT/nsubj/lost lost/VBD/relcl/Ica power/NN/dobj/lost ././punct/hit"""
            ),
            "Rain hit Ica . Ica lost power .",
        ),
    ],
)
def test_seams(tree, expected):
    assert expected in outcomes(lambda rng: sum(noise.split_in_two(tree, LEXICON, rng), []), 30)
