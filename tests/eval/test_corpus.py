import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.errors import InputError
from copydesk.eval import corpus, corpus_bleu, corpus_rouge


def ids_by_text(tokens):
    return [ids.tolist() for ids in np.split(tokens.ids, tokens.starts[1:-1])]


@given(st.lists(st.text("ab\0é😀\ud800 \t\n\r", max_size=12), min_size=1, max_size=6))
def test_tokens_are_numbered_in_order_of_appearance(both_ways, texts):
    numbers = {}
    expected = [
        [numbers.setdefault(token, len(numbers)) for token in text.replace("b", " ").split()]
        for text in texts
    ]
    tokens = corpus.encode(texts, lambda pieces: pieces.replace(b"b", b" "))
    assert ids_by_text(tokens) == expected
    assert tokens.vocabulary_size == len(numbers)


def test_threads_give_the_same_tokens(both_ways, monkeypatch):
    texts = ["a b", "", "b c c", "d\na", "e", "", "a"]
    alone = corpus.encode(texts, bytes.upper)
    monkeypatch.setattr(corpus, "_TEXTS_FOR_THREADS", 2)
    monkeypatch.setattr(corpus, "WORKERS", 3)
    together = corpus.encode(texts, bytes.upper)
    assert (ids_by_text(together), together.vocabulary_size) == (ids_by_text(alone), 5)


def test_the_table_grows_and_each_piece_is_tokenized_once(both_ways, monkeypatch):
    monkeypatch.setattr(corpus, "_FIRST_TABLE_SLOTS", 4)
    words = [str(number) for number in range(500)]
    seen = []
    tokens = corpus.encode([" ".join(words)] * 2, lambda pieces: seen.append(pieces) or pieces)
    assert seen == ["\n".join([*words, ""]).encode()]
    assert ids_by_text(tokens) == [list(range(500))] * 2


@pytest.mark.parametrize("metric", [corpus_bleu, corpus_rouge])
@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (["a", "b"], ["a", "b", "c"], "2 hypotheses but references for 3"),
        (["a", "b"], [["a", "b"]], "2 hypotheses but references for 1"),  # Transposed.
        ("ab", "ab", "must be lists"),
        (["a", "b"], "ab", "must be lists"),
        ([], [], "no hypotheses"),
        (["a", "b"], ["a", []], r"references\[1\] is an empty list"),
        (["a", "b"], [["a", "b"], None], r"references\[1\]: expected a string, not NoneType"),
        (["a", ["b"]], ["a", "b"], r"hypotheses\[1\]: expected a string, not list"),
    ],
)
def test_misshapen_input_is_an_error_not_a_score(metric, hypotheses, references, message):
    with pytest.raises(InputError, match=message):
        metric(hypotheses, references)


def test_numba_loads_only_once_it_pays_and_torch_never():
    program = """
import sys
from copydesk.eval import corpus_bleu, corpus_rouge
for copies in (1, 30_000):
    corpus_bleu(["the dam burst"] * copies, ["a dam burst"] * copies)
    corpus_rouge(["the dam burst"] * copies, ["a dam burst"] * copies)
    print("numba" in sys.modules, "torch" in sys.modules)
"""
    out = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert out.splitlines() == ["False False", "True False"]
