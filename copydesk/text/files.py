"""Reading lines from plain or compressed files, and writing files atomically.

Only a line feed ends a line. A carriage return before it is dropped; one elsewhere, like
U+2028, is part of the line, so that parallel files stay aligned. In a file that starts with more
bare carriage returns than line feeds, both end a line.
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
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from copydesk.errors import InputError

STDIN = "-"
MAX_LINE_BYTES = 1 << 24
# Telling the encoding takes the whole file, so anything larger goes by its BOM, or is UTF-8.
MAX_WHOLE_FILE_BYTES = 1 << 23

_PEEK = 1 << 16  # the bytes that show how lines end
_SURROGATE = re.compile("[\udc80-\udcff]")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_PACKERS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_MARKS = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh\d(1AY&SY|\x17rE)", ".xz": rb"\xfd7zXZ"}

Source = str | Path | zipfile.Path  # a file, a member of a zip archive, or STDIN


def name_of(path: Source) -> str:
    """What a message calls this input."""
    return "standard input" if isinstance(path, str) and path == STDIN else str(path)


def is_file(path: Source) -> bool:
    """Whether it can be read twice, as a pipe cannot."""
    return path != STDIN and Path(path).is_file() if isinstance(path, str) else path.is_file()


def read_bytes(path: Source, limit: int) -> bytes:
    """At most the first `limit` bytes of a file, unpacked."""
    with _open(path) as file:
        return file.read(limit)


def read_lines(path: Source = STDIN, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """The lines of a file saved as UTF-8, UTF-16 or Windows-1252, or of standard input."""
    if is_file(path):
        data = read_bytes(path, MAX_WHOLE_FILE_BYTES + 1)
        if len(data) <= MAX_WHOLE_FILE_BYTES:
            return _lines(io.BufferedReader(io.BytesIO(_as_utf8(data, path)), _PEEK), path, limit)
    return stream_lines(path, limit)


def stream_lines(path: Source = STDIN, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """The lines of a UTF-8 file, or a UTF-16 one with its BOM, in constant memory."""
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
def _open(path: Source) -> Iterator[io.BufferedReader]:
    try:
        with ExitStack() as opened:
            file: Any
            if isinstance(path, str) and path == STDIN:
                file = sys.stdin.buffer
            else:
                source = Path(path) if isinstance(path, str) else path
                file = opened.enter_context(source.open("rb"))
            if not isinstance(file, io.BufferedReader):
                file = io.BufferedReader(file, _PEEK)
                opened.callback(file.detach)  # Or it would close standard input.
            start = file.peek(10)
            for suffix, mark in _MARKS.items():
                if re.match(mark, start):
                    file = io.BufferedReader(_PACKERS[suffix].open(file), _PEEK)
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{name_of(path)}: {getattr(error, 'strerror', None) or error}") from error


def _as_utf8(data: bytes, path: Source) -> bytes:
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
    return text.encode()


def _lines(file: io.BufferedReader, path: Source, limit: int) -> Iterator[str]:
    start = file.peek(_PEEK)
    encoding = "utf-16" if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    sample = start.decode(encoding, "ignore").replace("\r\n", "\n")
    newline = None if sample.count("\r") > sample.count("\n") else "\n"
    # A bad byte becomes a surrogate, so that its line can be named.
    text = io.TextIOWrapper(file, encoding, "surrogateescape", newline)
    try:
        for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
            if len(line) > limit:
                raise InputError(f"{name_of(path)}, line {number}: longer than {limit >> 20} MB")
            if not line.isascii() and _SURROGATE.search(line):
                raise InputError(f"{name_of(path)}, line {number}: not UTF-8; save it as UTF-8")
            yield line.removesuffix("\n").removesuffix("\r")
    except UnicodeError as error:
        raise InputError(f"{name_of(path)}: damaged UTF-16") from error
    finally:
        if not text.closed:
            text.detach()  # Or it would close standard input.
