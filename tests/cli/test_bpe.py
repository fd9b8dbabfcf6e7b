import subprocess
import sys
from pathlib import Path

import pytest

from copydesk.bpe import BPE

CODES = Path(__file__).parents[1] / "bpe" / "format-1.codes"
TEXT = "The flood closed the café.\n\n  </s> flood@@ <unk>\t🦩 ▁ \\x41 \na\rb\u2028c\n"


def test_learn_gives_the_same_codes_from_files_and_from_a_pipe(cli, tmp_path):
    one, two, out = tmp_path / "one", tmp_path / "two", tmp_path / "codes"
    one.write_text("low lower\n")
    two.write_text("lowest\n")
    assert cli("bpe", "learn", one, two, "--vocab-size", 258, "--out", out) == (0, "", "")
    assert BPE.load(out).tokens[256:] == [b"lo", b"low"]
    piped = cli("bpe", "learn", "--vocab-size", 258, stdin="low lower\nlowest\n")
    assert piped == (0, out.read_text("utf-8"), "")


def test_learn_says_that_it_stopped_early(cli):
    status, out, err = cli("bpe", "learn", "--vocab-size", 1256, stdin="ab ab\n")
    assert (status, out) == (0, "copydesk-bpe 1\nmerges 1\na b\nend\n")
    assert err.startswith("copydesk: stopped early, at 257 of 1256") and err.count("\n") == 1


def test_learn_checks_its_output_first(cli, tmp_path):
    text = tmp_path / "text"
    text.write_text("ab ab\n")
    for out in (text, tmp_path, tmp_path / "missing" / "codes"):
        status, _, err = cli("bpe", "learn", text, "--out", out)
        assert status == 2 and err.startswith(f"copydesk: {out}: ")
    assert text.read_text() == "ab ab\n"


@pytest.mark.parametrize(
    ("flags", "expected"), [([], "the ▁flood s\n"), (["--ids"], "257 263 115\n")]
)
def test_encode(cli, flags, expected):
    assert cli("bpe", "encode", "--codes", CODES, *flags, stdin="the floods") == (0, expected, "")


@pytest.mark.parametrize("flags", [[], ["--ids"]])
@pytest.mark.parametrize("text", [TEXT, "a\n\nb\u2028c\n", "\n", ""])
def test_one_line_out_for_each_line_in_and_back(cli, flags, text):
    encoded = cli("bpe", "encode", "--codes", CODES, *flags, stdin=text).out
    assert list(map(bool, encoded.splitlines())) == list(map(bool, text.split("\n")[:-1]))
    assert cli("bpe", "decode", "--codes", CODES, *flags, stdin=encoded) == (0, text, "")


def test_imported_codes_use_their_own_notation(cli, tmp_path):
    codes = tmp_path / "codes"
    codes.write_text("l o 9\nlo w 7\ne r</w> 3\n")
    encoded = cli("bpe", "encode", "--codes", codes, stdin="lower a\tb\n\n").out
    assert encoded == "low@@ er a@@ \t@@ b\n\n"
    assert cli("bpe", "decode", "--codes", codes, stdin=encoded).out == "lower a\tb\n\n"


def test_encode_writes_before_it_has_read_everything(cli):
    stdin = b"the flood\n" * 50_000 + b"\xff\n"
    status, out, err = cli("bpe", "encode", "--codes", CODES, stdin=stdin)
    assert out.startswith("the ▁flood\n")
    assert status == 2 and "standard input, line 50001: not UTF-8" in err


def test_decode_replaces_what_is_not_utf_8(cli):
    out = cli("bpe", "decode", "--codes", CODES, "--ids", stdin="195\n237 160 189\n").out
    assert out == "\ufffd\n\ufffd\n"


@pytest.mark.parametrize(
    ("flags", "line", "cause"),
    [
        ([], "bridge", "'bridge' is not a token"),
        ([], "a \\x0a b", "line feed"),
        (["--ids"], "the", "'the' is not an id"),
        (["--ids"], "272", "id 272 is not among the 272 tokens"),
        (["--ids"], "-1", "id -1 is not"),
    ],
)
def test_bad_tokens_get_one_line(cli, flags, line, cause):
    status, _, err = cli("bpe", "decode", "--codes", CODES, *flags, stdin=f"\n{line}\n")
    assert status == 2 and err.count("\n") == 1
    assert err.startswith("copydesk: standard input, line 2: ") and cause in err


def test_missing_codes_are_named(cli, tmp_path):
    status, _, err = cli("bpe", "encode", "--codes", tmp_path / "nowhere")
    assert status == 2 and "nowhere: No such file" in err


def test_it_runs_without_torch():
    script = (
        "import sys; sys.modules['torch'] = None;"
        "from copydesk.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "bpe", "encode", "--ids", "--codes", CODES]
    assert subprocess.check_output(command, input="the\n", text=True) == "257\n"


def test_decode_spells_out_control_characters_for_a_terminal_only(cli, monkeypatch):
    command, ids = ("bpe", "decode", "--codes", CODES, "--ids"), "27 91 50 74 7 194 155"
    assert cli(*command, stdin=ids).out == "\x1b[2J\x07\x9b\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli(*command, stdin=ids).out == "\\x1b[2J\\x07\\x9b\n"
