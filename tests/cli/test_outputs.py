"""Every output option replaces only an empty file or one of its own kind, and never an input."""

import os
import sys

import pytest

from copydesk import InputError
from copydesk.cli import options
from tests.models.test_folder import FORMAT_1

LINE = "The union closed the harbour in Belisa after a storm.\n"
MODEL = FORMAT_1 / "compressor"
# Each command up to its output's name, and a name that it accepts.
QUICK = [
    (["bpe", "learn", "--vocab-size", 260, "--out"], "out.txt"),
    (["trace", "--model", MODEL, "--html"], "out.html"),
    (["profile", "--model", MODEL, "--chrome"], "out.json"),
    *((["plot", MODEL, "--out"], f"out.{suffix}") for suffix in ("png", "svg", "pdf")),
]
OTHERS = [
    (["brief", "--html"], "out.html"),
    (["bench", "--plot"], "out.png"),
    (["prepare", "parse", "--out"], "out.txt"),
    (["rate", "make", "-", "-", "--out"], "out"),
    (["train", "tiny", "--out"], "out"),
]
USERS_FILES = [
    b"time,text\n09:00,Dam bursts\n",
    b'<!doctype html>\n<html lang="en"><head><title>Exported chat</title>',
    b"\x89PNG\r\n\x1a\n a photograph",
    b'{"posts": []}',
]


@pytest.mark.parametrize(("command", "name"), QUICK + OTHERS)
def test_a_file_of_another_kind_is_kept(cli, tmp_path, command, name):
    for data in USERS_FILES:
        (out := tmp_path / name).write_bytes(data)
        result = cli(*command, out, stdin=LINE)
        assert result.status == 2 and str(out) in result.err
        assert out.read_bytes() == data


@pytest.mark.parametrize(("command", "name"), QUICK)
@pytest.mark.slow
def test_an_empty_file_and_then_an_earlier_output_are_replaced(cli, tmp_path, command, name):
    (out := tmp_path / name).touch()
    for _ in range(2):
        assert cli(*command, out, stdin=LINE).status == 0
        assert out.stat().st_size


def test_an_input_is_kept_though_it_is_of_the_outputs_kind(tmp_path, monkeypatch):
    (out := tmp_path / "codes").write_text("copydesk-bpe 1\n")
    (link := tmp_path / "link").symlink_to(out)
    options.check_output(out, options.CODES, str(tmp_path / "missing"))
    with out.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        for name in (str(link), "-"):
            with pytest.raises(InputError, match="would replace the input"):
                options.check_output(out, options.CODES, name)


def test_an_output_may_be_a_pipe(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert cli("bpe", "learn", "--vocab-size", 260, "--out", pipe, stdin=LINE).status == 0
        assert reader.read().startswith(b"copydesk-bpe")
