"""Our own codes file."""

import os
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from copydesk.bpe import BPE
from copydesk.bpe.codes import spell, unspell
from copydesk.errors import InputError
from tests.support import count_words

pytestmark = pytest.mark.filterwarnings("ignore:stopped early")

# Users hold files like this one. Neither it nor the ids and words below may ever change.
FORMAT_1 = Path(__file__).with_name("format-1.codes")
TEXT = "the flood  42 #fé\\\\▁"
IDS = [257, 263, 32, 267, 271, 265, 268, 270]


def test_format_1_gives_the_same_ids_for_ever():
    bpe = BPE.load(FORMAT_1)
    assert bpe.vocab_size == 272
    assert bpe.encode(TEXT) == IDS
    assert bpe.decode(IDS) == TEXT


def test_format_1_cuts_the_same_words_for_ever():
    words = ["RT", " ", " @", "x", "_", "9", ":", "\t", "Zoë", "’", "s", " 3", "×", "4", "\xa0"]
    words += ["km", "²…🌊❤\ufe0f", " наводнение", "\u2028", "洪水", "。", "\u3000", "बाढ़"]
    assert [word.decode() for word in count_words(["".join(words)])] == words


def test_saving_writes_format_1(tmp_path):
    BPE.load(FORMAT_1).save(tmp_path / "codes")
    assert (tmp_path / "codes").read_bytes() == FORMAT_1.read_bytes()


@given(st.binary() | st.text(" ▁\\x41\t\u2028é").map(str.encode))
def test_spelling_is_reversible_and_visible(token):
    assert unspell(spell(token)) == token
    assert spell(token).isprintable() and " " not in spell(token)


@given(st.lists(st.text(), max_size=4))
@example(["a\tb  c\u2028d\re\x85 \\x20 ▁▁ \ufeff\ufeff \x1c\x1c end merges \ud83d"])
@example([])
def test_whatever_is_learned_loads_again(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "learned.codes"
    bpe = BPE.learn(lines * 2, vocab_size=500)
    bpe.save(path)
    assert BPE.load(path).merges == bpe.merges


def test_a_file_that_went_through_an_editor_loads(tmp_path):
    edited = b"\xef\xbb\xbf" + FORMAT_1.read_bytes().replace(b"\n", b" \r\n") + b"\r\n"
    (tmp_path / "codes").write_bytes(edited)
    assert BPE.load(tmp_path / "codes").encode(TEXT) == IDS


def test_a_file_cut_anywhere_is_refused(tmp_path):
    whole = FORMAT_1.read_bytes().rstrip()
    for size in range(len(whole)):
        (tmp_path / "codes").write_bytes(whole[:size])
        with pytest.raises(InputError):
            BPE.load(tmp_path / "codes")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bpe 1", "bpe 2", "line 1: this release reads 'copydesk-bpe 1', not 'copydesk-bpe 2'"),
        ("1\nmerges", "1 merges", "line 1: lines have run together"),
        ("▁ 42\n", "", "line 2: expected 'merges 15'"),
        ("th e\n", "th e x\n", "line 4: expected two tokens, found 3"),
        ("th e\n", "ht e\n", "line 4: no earlier line makes the token 'ht'"),
        ("o o\n", "t h\n", "line 6: an earlier line makes 'th' already"),
    ],
)
def test_damage_is_named_with_its_line(tmp_path, old, new, message):
    (tmp_path / "codes").write_text(FORMAT_1.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"codes, {message}"):
        BPE.load(tmp_path / "codes")


def test_carriage_returns_end_lines_too(tmp_path):
    (tmp_path / "codes").write_bytes(FORMAT_1.read_bytes().replace(b"\n", b"\r"))
    assert BPE.load(tmp_path / "codes").merges == BPE.load(FORMAT_1).merges


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    (tmp_path / "codes").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        BPE().save(tmp_path / "codes")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
