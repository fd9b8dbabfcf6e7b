import numpy as np
import pytest

from copydesk import InputError
from copydesk.text.vocabulary import FIRST_SLOT, UNKNOWN, Vocabulary, follow, read_vectors

VOCABULARY = Vocabulary(["the", "ship", "sank", "##"])
THE = VOCABULARY.first_word


def test_clean_words_are_numbered_first_and_repeats_share_a_slot():
    clean, noised = ["zed", "the", "yak", "zed"], ["wok", "yak", "the", "zed", "zed", "vim"]
    numbered = VOCABULARY.number(clean, noised)
    a, b, c, d = range(FIRST_SLOT, FIRST_SLOT + 4)
    assert VOCABULARY.encode(clean, numbered) == [a, THE, b, a]
    assert VOCABULARY.encode(noised, numbered) == [c, b, THE, a, a, d]
    assert VOCABULARY.encode(["other"], numbered) == [UNKNOWN]


def test_slots_can_be_permuted():
    numbered = VOCABULARY.number(["x", "y"], order=range(9, -1, -1))
    assert numbered == {"x": FIRST_SLOT + 9, "y": FIRST_SLOT + 8}


def test_the_eleventh_unknown_word_and_all_after_it_come_back():
    words = [f"w{chr(97 + n)}" for n in range(25)]
    ids = VOCABULARY.encode(words, VOCABULARY.number(words))
    assert set(ids) == set(range(FIRST_SLOT, THE))
    assert [words[p] for p in follow(ids, ids)] == words
    assert [words[p] for p in follow(ids, [ids[8], ids[10], ids[12]])] == words[8:13:2]


def test_follow_prefers_the_next_then_the_unused():
    assert follow("abab", "bax") == [1, 2, -1]
    assert follow("aab", "baaa") == [2, 0, 1, 0]


def test_vectors_are_read_in_the_order_of_the_ids(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("4 2\nsank 5 6\nother 0 0\n\nthe 1 2\n12 7 8\nThe 9 9\n")
    covered, vectors = read_vectors(path, VOCABULARY)
    assert np.flatnonzero(covered).tolist() == [THE, THE + 2]
    assert vectors.tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the 1 2\nship 1\n", "line 2: not a word and 2 numbers"),
        ("the 1 2\nship 1 nan\n", "line 2"),
        ("the ship sank\n", "line 1"),
        ("other 1 2\n", "none of the vocabulary's words"),
    ],
)
def test_bad_vectors_are_named(tmp_path, text, message):
    path = tmp_path / "vectors.txt"
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        read_vectors(path, VOCABULARY)
