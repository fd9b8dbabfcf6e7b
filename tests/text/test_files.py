import bz2
import gzip
import io
import lzma
import os
import sys

import pytest

from copydesk import InputError
from copydesk.text import files
from copydesk.text.files import read_lines, write_atomically

LINES = ["Café “Añil” shut – for €5.", "", "Then it rained."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, end):
    (tmp_path / "a").write_bytes((end.join(LINES) + end).encode(encoding))
    assert list(read_lines(tmp_path / "a")) == LINES


@pytest.mark.parametrize("line", ["It cost ₿7300 in fees.", "é", "Мост", "\x1b[1m♥♥♥", "中", "###"])
def test_valid_utf8_is_always_read_as_utf8(tmp_path, line):
    (tmp_path / "a").write_bytes(line.encode())
    assert list(read_lines(tmp_path / "a")) == [line]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files_and_their_truncation(tmp_path, suffix, module):
    path, data = tmp_path / f"a.{suffix}", module.compress("\n".join(LINES).encode())
    path.write_bytes(data)
    assert list(read_lines(path)) == LINES
    path.write_bytes(data[:-12])
    with pytest.raises(InputError, match=f"a.{suffix}: "):
        list(read_lines(path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_stream_goes_by_its_bom_and_its_line_ends(monkeypatch, encoding, end):
    data = gzip.compress((end.join(LINES * 9) + "\n").encode(encoding))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert list(read_lines()) == LINES * 9


def test_only_a_line_feed_ends_a_line_in_a_file_that_has_one(tmp_path):
    (tmp_path / "a").write_bytes("a\rb\r\nc\u2028d\n".encode())
    assert list(read_lines(tmp_path / "a")) == ["a\rb", "c\u2028d"]


def test_bad_input_is_named(tmp_path, monkeypatch):
    path = tmp_path / "a"
    with pytest.raises(InputError, match="No such file"):
        list(read_lines(path))
    path.write_bytes(b"PK\x03\x04\0\0")
    with pytest.raises(InputError, match="not text"):
        list(read_lines(path))
    path.write_bytes("José didn’t pay.\n".encode() + b"\xa35\n")
    with pytest.raises(InputError, match="line 2: not UTF-8"):
        list(read_lines(path))
    monkeypatch.setattr(files, "MAX_WHOLE_FILE_BYTES", 4)
    path.write_bytes(b"fine\ncaf\xe9\n")
    with pytest.raises(InputError, match="line 2: not UTF-8"):
        list(read_lines(path))
    with pytest.raises(InputError, match="line 1: longer than"):
        list(read_lines(path, limit=3))


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    write_atomically(tmp_path / "a", b"old")

    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_write_follows_a_link_and_keeps_the_mode(tmp_path):
    link, target = tmp_path / "link", tmp_path / "folder" / "target"
    target.parent.mkdir()
    link.symlink_to("folder/target")
    write_atomically(link, b"first")
    target.chmod(0o600)
    write_atomically(link, b"second")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"second", 0o600)


def test_a_write_goes_straight_to_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (link := tmp_path / "link").symlink_to(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"one ")
        write_atomically(link, b"two")
        assert reader.read() == b"one two"
    assert pipe.is_fifo() and link.is_symlink()


def test_a_draft_that_was_left_behind_is_not_written_through(tmp_path):
    (other := tmp_path / "other").write_bytes(b"kept")
    (tmp_path / ".a.partial").symlink_to(other)
    write_atomically(tmp_path / "a", b"new")
    assert (other.read_bytes(), (tmp_path / "a").read_bytes()) == (b"kept", b"new")
