from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from copydesk.english.porter import stem, stem_words

pytestmark = pytest.mark.usefixtures("both_ways")

ORACLE = PorterStemmer()
ROOTS = "a b y by ay ow hop box fil tr geo rat yy byy fizz fall contr gener 19 stat"
SUFFIXES = """s ss sses ies ied eed ed ing y e l ll at bl iz ational tional ency ancy izer ably bly
ally ently ely ously ization ation ator alism iveness fulness ousness ality ivity bility fully logy
icate ative alize icity ical ful ness al ance ence er ic able ible ant ement ment ent ion sion tion
ou ism ate ity ous ive ize"""


def disagreements(words):
    words = [word for word in words if word]
    text = np.frombuffer(bytearray("\n".join([*words, ""]).encode()), np.uint8)
    stem_words(text, 1, size=0)
    together = zip(words, text.tobytes().decode().split(), strict=True)
    return [word for word, found in together if not stem(word) == found == ORACLE.stem(word)]


def test_other_letters_are_kept():
    assert [stem(word) for word in ("cafés", "naïvely", "")] == ["café", "naïv", ""]


def test_every_suffix_on_every_shape_of_root():
    endings = ["", "s", "ed", "ing", "ly", "e", "ness"]
    words = map("".join, product(["", *ROOTS.split()], SUFFIXES.split(), endings))
    assert disagreements(words) == []


def test_every_short_word_of_the_letters_that_matter():
    words = ("".join(word) for size in range(5) for word in product("aeiydlsw", repeat=size))
    assert disagreements(words) == []


def test_irregular_words():
    assert disagreements(ORACLE.pool) == []


@given(st.text("abeilostyz", max_size=6), st.lists(st.sampled_from(SUFFIXES.split()), max_size=4))
def test_stacked_suffixes(root, suffixes):
    assert disagreements([root + "".join(suffixes)]) == []
