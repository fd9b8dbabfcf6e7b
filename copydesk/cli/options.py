"""Arguments that mean the same in every command."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from copydesk.text.errors import InputError
from copydesk.text.files import STDIN


def add_input(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default=STDIN, help="default: standard input")


def is_typed(path: str) -> bool:
    return path == STDIN and sys.stdin.isatty()


def check_output(out: Path | None, *inputs: str) -> None:
    """Before the work: it may be long, or read a pipe that cannot be read again."""
    if out and not (out.is_file() if out.exists() else out.parent.is_dir()):
        raise InputError(f"{out}: not a file in an existing folder")
    if out and out.exists() and any(Path(x).exists() and out.samefile(x) for x in inputs):
        raise InputError(f"{out}: that would replace the input")


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe"
    )


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda, cuda:N or mps")
    parser.add_argument(
        "--backend",
        choices=["auto", "reference", "cpu", "triton"],
        default="auto",
        help="which kernels run; one asked for by name never falls back",
    )


def add_budget(parser: ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--words", type=int, metavar="N", help="at most N words a line")
    budget.add_argument(
        "--ratio", type=float, default=0.5, metavar="R", help="a share of each line (default 0.5)"
    )
    budget.add_argument("--chars", type=int, metavar="N", help="at most N characters a line")
    parser.add_argument("--style", default="sentence", help="sentence (default) or headline")
    parser.add_argument("--beam", type=int, metavar="K", help="for dae: 1 is greedy")


def add_column(parser: ArgumentParser) -> None:
    parser.add_argument("--column", metavar="NAME", help="the text's column, or a.dotted.field")


def add_time_column(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--time-column", metavar="NAME", help="the time's column; `none` keeps the file's order"
    )
    parser.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 03/04/2024")


def add_classifier(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--classifier", metavar="FILE", help="from `prepare classifier`; default: the shipped one"
    )


def add_seed(parser: ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument("--seed", type=seed, default=default, help="default 0")


def seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"a seed is a whole number, 0 or more, not {text!r}")
    return int(text)
