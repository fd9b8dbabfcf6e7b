"""A long job that turns each line into a line, shows its progress and survives being killed.

Results grow in OUT.partial, each after a checksum of the job and its input line. A second run keeps
the results whose checksums still agree. OUT itself appears only when it is whole.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile
from pathlib import Path

from tqdm import tqdm

from copydesk.errors import InputError

_STAMP = 9  # eight hex digits and a space


def run_job(
    name: str,  # the job and every setting that its results depend on
    convert: Callable[[Sequence[str]], Iterable[str]],
    lines: Iterable[str],
    out: Path,
    block: int,
) -> tuple[int, int]:
    """Convert the lines into `out`. Gives their count, and how many an earlier run had done."""
    if out.exists():
        raise InputError(f"{out}: exists already; choose a new --out")

    def stamp(line: str) -> bytes:
        return b"%08x " % zlib.crc32(f"{name}\n{line}".encode())

    partial, pending, done, size = out.with_name(out.name + ".partial"), iter(lines), 0, 0
    with partial.open("a+b") as file:
        file.seek(0)
        for result in takewhile(lambda result: result.endswith(b"\n"), file):
            if (line := next(pending, None)) is None or not result.startswith(stamp(line)):
                raise InputError(f"{partial}: holds another job's results; choose a new --out")
            done, size = done + 1, size + len(result)
        file.truncate(size)
        count = done
        with tqdm(desc=out.name, initial=done, unit=" lines", disable=None, leave=False) as bar:
            while chunk := list(islice(pending, block)):
                for line, text in zip(chunk, convert(chunk), strict=True):
                    file.write(stamp(line) + text.encode() + b"\n")
                file.flush()
                count += len(chunk)
                bar.update(len(chunk))

    out = out.resolve()  # A link stays a link.
    whole = out.with_name(f".{out.name}.whole")
    with partial.open("rb") as results, whole.open("wb") as target:
        target.writelines(result[_STAMP:] for result in results)
    whole.replace(out)
    partial.unlink()
    return count, done
