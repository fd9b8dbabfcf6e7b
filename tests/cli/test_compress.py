import json
import subprocess
import sys

import pytest

import copydesk
from copydesk.text.tokens import count_words

LINE = "A café in the old town of Añasco closed on Friday after 40 years, its owner said."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.slow
def test_a_file_from_windows_gives_the_same_lines(cli, tmp_path, encoding):
    (tmp_path / "in").write_bytes(f"{LINE}\r\n\r\n{LINE}".encode(encoding))
    short = copydesk.compress([LINE], words=7)[0]
    assert cli("compress", tmp_path / "in", "--words", 7) == (0, f"{short}\n\n{short}\n", "")


def test_other_scripts_on_standard_input(cli):
    lines = [
        "\ufeffМост через реку закрыт до утра из-за сильного ветра.",
        "桥已关闭。",
        "a\u2028b c d",
    ]
    outputs = cli("compress", "--ratio", 0.5, stdin="\r\n".join(lines)).out.split("\n")
    assert [len(output) > 0 for output in outputs] == [True, True, True, False]
    assert set(outputs[0].lower().rstrip(".").split()) < set(lines[0][1:-1].lower().split())
    assert outputs[1] == lines[1]


def test_json(cli):
    row = json.loads(cli("compress", "--json", "--ratio", 0.4, stdin=LINE).out)
    assert (row["source"], row["budget"]) == (LINE, 7)
    assert row["words"] == count_words(row["text"]) <= 7


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        (["--words", 0], "words must be"),
        (["--model", "nobody"], "nobody: neither a folder nor a shipped model (dae"),
        (["--device", "abacus"], "no device 'abacus'"),
        ([], "standard input, line 2: not UTF-8"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, argv, message):
    result = cli("compress", *argv, stdin=b"fine\ncaf\xe9\n")
    assert result.status == 2
    assert message in result.err
    assert result.err.count("\n") == 1


def test_a_terminal_is_not_given_control_characters(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("compress", stdin="\x1b[2Jhello").out == "\\x1b[2Jhello\n"


@pytest.mark.slow
def test_a_closed_pipe_is_no_error(tmp_path):
    (tmp_path / "in").write_text("word\n" * 100_000)
    command = f"'{sys.executable}' -m copydesk compress '{tmp_path / 'in'}' | head -n 1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("word\n", "")
