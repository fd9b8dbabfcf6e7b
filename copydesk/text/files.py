"""Reading lines from plain or compressed files, and writing files atomically.

Only a line feed ends a line. A carriage return before it is dropped; one elsewhere, like
U+2028, is part of the line, so that parallel files stay aligned. A file with no line feed at all
is taken to end its lines with carriage returns.
"""

import bz2
import gzip
import io
import lzma
import math
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from copydesk.text.errors import InputError

STDIN = "-"
MAX_LINE_BYTES = 1 << 24
# Telling the encoding takes the whole file, so anything larger is read as a UTF-8 stream.
MAX_WHOLE_FILE_BYTES = 1 << 23

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_PACKERS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_MARKS = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh\d(1AY&SY|\x17rE)", ".xz": rb"\xfd7zXZ"}


def name_of(path: str | Path) -> str:
    """What a message calls this input."""
    return "standard input" if path == STDIN else str(path)


def read_lines(path: str | Path = STDIN, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """The lines of a file saved as UTF-8, UTF-16 or Windows-1252, or of standard input."""
    if path != STDIN and Path(path).is_file():
        with _open(path) as file:
            data = file.read(MAX_WHOLE_FILE_BYTES + 1)
        if len(data) <= MAX_WHOLE_FILE_BYTES:
            return _lines(io.BytesIO(_as_utf8(data, path)), path, limit)
    return stream_lines(path, limit)


def stream_lines(path: str | Path = STDIN, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """The lines of a UTF-8 file of any size, in constant memory."""
    with _open(path) as file:
        yield from _lines(file, path, limit)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` so that a crash or a full disk leaves the old file or the new one, whole.

    A link is followed, and the file keeps its mode. A pipe or a device is simply written to.
    """
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        mode = None
    if mode is not None and not stat.S_ISREG(mode):
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.partial")
    draft.unlink(missing_ok=True)  # What a crash left behind.
    try:
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(stat.S_IMODE(mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Atomically, and compressed if the name says so."""
    data = "".join(line + "\n" for line in lines).encode()
    packer = _PACKERS.get(path.suffix.lower())
    write_atomically(path, packer.compress(data) if packer else data)


@contextmanager
def _open(path: str | Path) -> Iterator[IO[bytes]]:
    if path == STDIN:
        yield sys.stdin.buffer
        return
    try:
        with Path(path).open("rb") as raw:
            start = raw.peek(10)
            packers = (_PACKERS[suffix] for suffix, mark in _MARKS.items() if re.match(mark, start))
            # A packer's own `readline` is written in Python.
            packer = next(packers, None)
            with io.BufferedReader(packer.open(raw)) if packer else raw as file:
                yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _as_utf8(data: bytes, path: str | Path) -> bytes:
    from charset_normalizer import from_bytes

    # Every encoding that fits is listed, and the first of ours wins. The library's own ranking
    # takes valid UTF-8 with a rare symbol in it for Windows-1252.
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    fits = [(name, m) for name in _ENCODINGS for m in matches if name in m.could_be_from_charset]
    if not fits or "\0" in (text := str(fits[0][1])):
        raise InputError(f"{path}: not text in UTF-8, UTF-16 (with its BOM) or Windows-1252")
    if fits[0][0] == "cp1252" and not data.decode(errors="ignore").isascii():
        return (
            data  # UTF-8 with a damaged line, which will be named. Windows-1252 would garble all.
        )
    return (text if "\n" in text else text.replace("\r", "\n")).encode()


def _lines(file: IO[bytes], path: str | Path, limit: int) -> Iterator[str]:
    for number, raw in enumerate(iter(partial(file.readline, limit + 1), b""), 1):
        try:
            if len(raw) > limit:
                raise ValueError(f"longer than {limit >> 20} MB")
            line = raw.decode("utf-8-sig" if number == 1 else "utf-8")
        except ValueError as error:
            cause = "not UTF-8; save it as UTF-8" if isinstance(error, UnicodeError) else error
            raise InputError(f"{name_of(path)}, line {number}: {cause}") from error
        yield line.removesuffix("\n").removesuffix("\r")
