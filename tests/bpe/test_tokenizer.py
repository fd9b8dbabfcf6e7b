"""Learning and encoding, against the plain version and by their properties."""

import doctest
import os
import random
import subprocess
import sys
import tracemalloc
from collections import Counter
from itertools import repeat, starmap

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from copydesk.bpe import BPE, counting, plain, tokenizer
from copydesk.bpe.learning import MAX_TOKEN_BYTES
from copydesk.bpe.words import BATCH_CHARACTERS
from copydesk.errors import InputError
from tests.support import count_words

pytestmark = pytest.mark.filterwarnings("ignore:stopped early")

# Few letters, so that pairs repeat, overlap and tie.
DENSE = st.text("aaabb  1.\té😀", max_size=40)
ANY = st.text(st.characters(exclude_categories=()) | st.sampled_from(" \ud83dthe"))
CORPUS = [
    "Floods closed the bridge, and the council closed the school.",
    "The café by the bridge reopened; the school café did not.",
    "</s> </s> <unk> <unk> flood@@ flood@@ 42 42",
]


@pytest.fixture(scope="module")
def bpe():
    return BPE.learn(CORPUS, vocab_size=400)


@pytest.mark.parametrize("module", [tokenizer, plain])
def test_the_example_in_the_docstring(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@given(st.lists(ANY, max_size=5))
def test_words_are_those_of_the_pattern(lines):
    assert count_words(lines) == Counter(word for line in lines for word in plain.split(line))


@given(st.lists(DENSE, max_size=12), st.integers(0, 60))
@example(["aaaaaaa", "aaaa abababa"], 20)
@example(["a" * 9 * MAX_TOKEN_BYTES], 20)
def test_learning_equals_the_plain_learner(lines, limit):
    assert BPE.learn(lines, vocab_size=256 + limit).merges == tuple(plain.learn(lines, limit))


@given(st.lists(DENSE, max_size=12), st.lists(DENSE, max_size=5))
def test_encoding_equals_the_plain_encoder(lines, unseen):
    bpe = BPE.learn(lines, vocab_size=300)
    texts = lines + unseen
    expected = [plain.encode(text, bpe.merges) for text in texts]
    assert bpe.encode_batch(texts) == expected
    assert [bpe.encode(text) for text in texts] == expected


@given(ANY)
@example("never seen: 🦩, \u2028, \x00, \r\n and half of one: \ud83e")
@example("\ud83e\udda9 is two code points, ▁ no space and \\x41 no A")
def test_any_text_comes_back_exactly(bpe, text):
    assert bpe.decode(bpe.encode(text)) == text
    assert bpe.join(bpe.segment(text)) == text
    assert " ".join(bpe.segment(text)).split() == bpe.segment(text)


@pytest.mark.parametrize("text", ["</s>", "a </s> b", "<unk>", "flood@@ ed", "@@", "a</w>"])
def test_the_markers_of_other_tools_stay_text(bpe, text):
    assert bpe.encode(text) == plain.encode(text, bpe.merges)
    assert bpe.decode(bpe.encode(text)) == bpe.join(bpe.segment(text)) == text


def test_a_token_is_not_used_where_the_merges_would_not_reach_it():
    a, b, c = b"abc"
    bpe = BPE([(a, b), (b, c), (a, 257)])
    assert bpe.tokens[258] == b"abc"
    assert bpe.encode("abc") == [256, c]


def test_words_with_the_same_hash_stay_apart():
    # A Thue-Morse word and its complement collide under every polynomial hash modulo 2**64.
    words = ["".join(pair[i.bit_count() % 2] for i in range(2048)) for pair in ("ab", "ba")]
    assert count_words(words) == {word.encode(): 1 for word in words}


@given(st.lists(DENSE, max_size=12), st.randoms())
def test_line_order_does_not_matter(lines, rng):
    assert BPE.learn(rng.sample(lines, len(lines)), 300).merges == BPE.learn(lines, 300).merges


def test_the_hash_seed_does_not_matter_and_torch_stays_out(bpe):
    script = (
        "import sys; from copydesk.bpe import BPE;"
        f"print(BPE.learn(set({CORPUS!a}), 400).merges, 'torch' in sys.modules)"
    )
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
        assert run.stdout.decode().strip() == f"{bpe.merges} False"


@pytest.mark.parametrize("size", [1256, 10**15])
def test_learning_stops_early_and_says_so(size):
    with pytest.warns(UserWarning, match=f"stopped early, at 257 of {size}"):
        bpe = BPE.learn(["ab ab"], vocab_size=size)
    assert bpe.tokens[256:] == [b"ab"]


def test_memory_follows_the_distinct_words(monkeypatch):
    # With threads, the peak would depend on whether their batches happened to overlap.
    monkeypatch.setattr("copydesk.bpe.counting.overlapped", starmap)

    def peak(times):
        tracemalloc.start()
        try:
            assert count_words(repeat(line, times))[b" flood"] == 40 * times
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    line = " flood" * 40
    count_words([line])
    batch = BATCH_CHARACTERS // len(line)
    assert peak(8 * batch) < 1.2 * peak(2 * batch)


def test_threads_read_only_a_few_batches_ahead():
    batches = ((number,) for number in range(100))
    results = counting.overlapped(abs, batches)
    assert next(results) == 0
    assert len(list(batches)) >= 95


def test_one_line_a_million_times():
    assert BPE.learn(repeat("ab cd", 10**6), 1000).merges == BPE.learn(["ab cd"] * 2, 1000).merges


def test_texts_keep_their_places_across_batches(bpe):
    texts = [CORPUS[0] * 200, "", CORPUS[1]]
    times = BATCH_CHARACTERS // len(texts[0]) + 2
    assert bpe.encode_batch(iter(texts * times)) == [bpe.encode(text) for text in texts] * times


@pytest.mark.parametrize("letters", ["a", "abcdefgh"])
def test_a_megabyte_long_word(letters):
    # Work that grew with the square of the length would not end.
    word = "".join(random.Random(0).choices(letters, k=1 << 20))
    bpe = BPE.learn([word], vocab_size=4000)
    ids = bpe.encode(word)
    assert bpe.decode(ids) == word
    assert len(ids) < len(word) / 3
    assert max(map(len, bpe.tokens)) <= MAX_TOKEN_BYTES


def test_a_broken_character_is_replaced(bpe):
    assert bpe.decode([ord("a"), 0xC3, ord("b")]) == "a\ufffdb"


def test_misuse_is_named(bpe):
    for number in (-1, len(bpe)):
        with pytest.raises(InputError, match=f"id {number} is not"):
            bpe.decode([number])
    with pytest.raises(InputError, match="bytes alone take 256"):
        BPE.learn(CORPUS, vocab_size=100)
    with pytest.raises(InputError, match="not made yet"):
        BPE([(97, 256)])
    with pytest.raises(InputError, match="same token"):
        BPE([(97, 98), (97, 98)])
    for call in (BPE.learn, bpe.encode_batch):
        with pytest.raises(TypeError, match="not one string"):
            call("one text")
