"""Arguments that mean the same in every command."""

from __future__ import annotations

import mmap
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from copydesk import DEFAULT_MODEL, load
from copydesk.errors import InputError
from copydesk.text.files import STDIN

if TYPE_CHECKING:
    from copydesk.models.folder import Model
    from copydesk.text.budget import Settings


def add_input(parser: ArgumentParser) -> None:
    """Add one input file, as `args.file`."""
    parser.add_argument("file", nargs="?", default=STDIN, help="default: standard input")


def add_inputs(parser: ArgumentParser, help: str = "default: standard input") -> None:
    """Add any number of input files, as `args.files`."""
    parser.add_argument("files", nargs="*", default=[STDIN], metavar="FILE", help=help)


def add_list(parser: Any, flag: str, help: str, metavar: str = "FILE", **more: Any) -> None:
    """Add an option that takes one value or more, and adds to them when it is given again."""
    more |= {"metavar": metavar, "help": help}
    parser.add_argument(flag, nargs="+", action="extend", default=[], **more)


def is_typed(path: str) -> bool:
    """Whether the input comes from someone at a terminal, who waits for each answer."""
    return path == STDIN and sys.stdin.isatty()


class FileKind(NamedTuple):
    """What an output option writes, and a pattern that matches such a file from its start."""

    name: str
    pattern: bytes


PAGE = FileKind(
    "a page that copydesk wrote",
    rb'<!doctype html>\s<html lang="en"><head>.{,200}content="default-src \'none\'; style-src',
)
CHART = FileKind("a chart", rb"(\x89PNG|%PDF|<\?xml).*Matplotlib")
CODES = FileKind("a file of copydesk's BPE codes", rb"copydesk-bpe \d")
CHROME_TRACE = FileKind("a Chrome trace", rb'\s*\{\s*"schemaVersion".*"traceEvents"')
PTX = FileKind("a kernel's PTX", rb"//.{,200}\n\.version ")


def check_output(out: Path | None, kind: FileKind, *inputs: str) -> None:
    """An output replaces only an empty file or one of its own kind, and never an input.

    The shell turns `--html day*.csv` into `--html day1.csv day2.csv`, so the name proves nothing.
    Call this before the work, which may be long, or read a pipe that cannot be read again.
    """
    if out is None:
        return
    if out.is_dir() or not (out.exists() or Path(os.path.realpath(out)).parent.is_dir()):
        raise InputError(f"{out}: not a file in an existing folder")
    if not out.is_file():  # It is new, or a pipe or a device, which holds nothing to lose.
        return
    if any(_is_same_file(out, name) for name in inputs):
        raise InputError(f"{out}: that would replace the input")
    if out.stat().st_size and not _is_of_kind(out, kind):
        raise InputError(f"{out}: exists and is not {kind.name}; name another file, or remove it")


def _is_same_file(path: Path, name: str) -> bool:
    try:
        other = os.fstat(sys.stdin.fileno()) if name == STDIN else Path(name).stat()
    except OSError:  # An input that cannot be opened is reported when it is read.
        return False
    return os.path.samestat(path.stat(), other)


def _is_of_kind(path: Path, kind: FileKind) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return bool(re.match(kind.pattern, data, re.DOTALL))


def add_settings(parser: ArgumentParser) -> None:
    """Add `--set`, which may be given many times."""
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe"
    )


def add_device(parser: ArgumentParser) -> None:
    """Add `--device` and `--backend`."""
    parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda, cuda:N or mps")
    parser.add_argument(
        "--backend",
        choices=["auto", "reference", "cpu", "triton"],
        default="auto",
        help="which kernels run; one asked for by name never falls back",
    )


def add_model(parser: ArgumentParser, help: str = f"default: {DEFAULT_MODEL}") -> None:
    """Add `--model`, and the options for where it runs."""
    parser.add_argument("--model", metavar="NAME|DIR", help=help)
    add_device(parser)


def load_model(args: Namespace, name: str | None = None) -> Model:
    """The model of this name, or else that of `--model`, on the device that was asked for."""
    return load(name or args.model or DEFAULT_MODEL, args.device, args.backend)


def model_label(args: Namespace) -> str:
    """What a table calls the model of `--model`."""
    return Path(args.model or DEFAULT_MODEL).name or args.model


def add_budget(parser: ArgumentParser) -> None:
    """Add the three kinds of length limit, `--style` and `--beam`."""
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--words", type=int, metavar="N", help="at most N words a line")
    budget.add_argument(
        "--ratio", type=float, metavar="R", help="at most this share of each line's words"
    )
    budget.add_argument("--chars", type=int, metavar="N", help="at most N characters a line")
    parser.add_argument("--style", default="sentence", help="sentence (default) or headline")
    parser.add_argument("--beam", type=int, metavar="K", help="for write and dae: 1 is greedy")


def budget_settings(args: Namespace, *keep: str) -> Settings:
    """What the options of `add_budget` ask for."""
    from copydesk.text.budget import Settings

    return Settings(args.words, args.ratio, args.style, args.beam, chars=args.chars, keep=keep)


def add_column(parser: ArgumentParser) -> None:
    """Add `--column`, for the text of a table or of JSON."""
    parser.add_argument("--column", metavar="NAME", help="the text's column, or a.dotted.field")


def add_time_column(parser: ArgumentParser) -> None:
    """Add `--time-column` and `--date-order`."""
    parser.add_argument(
        "--time-column", metavar="NAME", help="the time's column; `none` keeps the file's order"
    )
    parser.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 03/04/2024")


def add_classifier(parser: ArgumentParser) -> None:
    """Add `--classifier`, for the user's own filter of posts."""
    parser.add_argument(
        "--classifier", metavar="FILE", help="from `prepare classifier`; default: the shipped one"
    )


def add_seed(parser: ArgumentParser, default: int | None = 0) -> None:
    """Add `--seed`."""
    parser.add_argument("--seed", type=_seed, default=default, help="default 0")


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"a seed is a whole number, 0 or more, not {text!r}")
    return int(text)
