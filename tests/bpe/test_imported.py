"""Codes of fastBPE and subword-nmt, with subword-nmt itself as the oracle."""

import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from subword_nmt.apply_bpe import BPE as SubwordNMT
from subword_nmt.learn_bpe import learn_bpe

from copydesk.bpe import BPE, ImportedBPE
from copydesk.errors import InputError

FASTBPE = ["l o 9", "lo w 7", "e s 6", "es t</w> 6", "lo w</w> 2"]
TEXT = st.lists(st.sampled_from([*"aaabb  é\t\u2028🦩", "</w>", "@@"]), max_size=30).map("".join)
# Any order and any repeats, so that a merge can make a pair that outranks it.
LEFT = ["a", "b", "é", "\t", "aa", "ab", "ba", "aab"]
RIGHT = [*LEFT, "</w>", *(symbol + "</w>" for symbol in LEFT)]
MERGES = st.lists(
    st.tuples(st.sampled_from(LEFT), st.sampled_from(RIGHT)).map(" ".join), min_size=1, max_size=40
)


def oracle(lines):
    return SubwordNMT(io.StringIO("\n".join(lines) + "\n"))


@pytest.mark.parametrize("version", ["0.1", "0.2"])
@given(MERGES, st.lists(TEXT, max_size=6))
@example(["ab a", "a b"], ["ababb", "aaaaa"])
def test_segments_equal_subword_nmts(version, merges, texts):
    lines = [f"#version: {version}", *merges]
    ours = [" ".join(pieces) for pieces in ImportedBPE(lines).segment_batch(texts)]
    assert ours == list(map(oracle(lines).segment, texts))


def test_codes_that_subword_nmt_learned(tmp_path):
    corpus = "the flooded roads were closed\nflooding closed the café and the cafés\n" * 2
    with (tmp_path / "codes").open("w", encoding="utf-8") as file:
        learn_bpe(io.StringIO(corpus), file, 25)
    theirs = oracle((tmp_path / "codes").read_text("utf-8").splitlines())
    text = " the floods  enclosed a café\tor two "
    assert " ".join(BPE.load(tmp_path / "codes").segment(text)) == theirs.segment(text)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (FASTBPE, "low@@ est low s@@ low@@ e@@ r"),
        ([line.rsplit(" ", 1)[0] for line in FASTBPE], "low@@ est low s@@ low@@ e@@ r"),
        (["l o", "lo w", "t </w>", "s t</w>", "e r"], "low@@ e@@ st low s@@ low@@ er"),
    ],
    ids=["fastBPE", "fastBPE without counts", "subword-nmt 0.1"],
)
def test_files_without_a_header(tmp_path, lines, expected):
    ImportedBPE(lines).save(tmp_path / "codes")
    bpe = BPE.load(tmp_path / "codes")
    assert bpe.segment("lowest low slower") == expected.split()
    assert bpe.join(expected.split()) == "lowest low slower"


def test_there_is_one_id_for_each_known_piece():
    bpe = ImportedBPE(FASTBPE)
    assert [bpe.tokens[number] for number in bpe.encode("lowest low")] == [b"low", b"est ", b"low "]


@given(MERGES, TEXT | st.text())
def test_ids_come_back_exactly(merges, text):
    bpe = ImportedBPE(["#version: 0.2", *merges])
    assert bpe.decode(bpe.encode(text)) == text


def test_a_megabyte_long_word():
    pieces = ImportedBPE(FASTBPE).segment("low" * 350_000)
    assert pieces == ["low@@"] * 349_999 + ["low"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "codes: empty"),
        (["Bridge closed"], "line 1: not codes of"),
        (["the 4021", "of 2011"], "line 1: not codes of"),
        (["#version: 0.3", "a b"], "line 1: unknown subword-nmt version '0.3'"),
        (["#version: 0.2", "a b", "ab"], "line 3: expected 'left right'"),
        (["a b 3", "ab c"], "line 2: expected 'left right count'"),
        (["a b 3", "ab c d"], "line 2: expected 'left right count'"),
        (["#version: 0.2", "Ġ t", "h e"], "GPT-2"),
    ],
)
def test_other_files_are_refused(lines, message):
    with pytest.raises(InputError, match=message):
        ImportedBPE(lines)
