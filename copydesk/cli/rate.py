"""`copydesk rate`: make blind rating sheets, and sum up filled ones."""

from __future__ import annotations

import json
import zlib
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copydesk.cli import options
from copydesk.cli.output import print_table, say
from copydesk.errors import InputError
from copydesk.text.files import read_lines, write_atomically

if TYPE_CHECKING:
    from copydesk.eval.sheets import Item

KEY = "key.json"
MAX_RATERS = 1000
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `rate`."""
    actions = parser.add_subparsers(dest="action", required=True)
    make = actions.add_parser("make", help="write blind, shuffled sheets and their key")
    make.add_argument("source", help="the texts that the systems were given, one a line")
    make.add_argument("outputs", nargs="+", metavar="OUTPUT", help="each system's, line for line")
    make.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    make.add_argument(
        "--criteria",
        nargs="+",
        action="extend",
        choices=["grammar", "meaning", "adequacy", "fluency"],
        help="default: all four",
    )
    make.add_argument("--raters", type=int, default=2, metavar="N", help="default 2")
    make.add_argument("--lines", type=int, default=50, metavar="N", help="to draw; default 50")
    options.add_seed(make)
    summary = actions.add_parser("sum", help="means, standard errors and Fleiss' kappa")
    summary.add_argument("folder", type=Path, metavar="DIR", help=f"the one with {KEY}")
    summary.add_argument("sheets", nargs="*", type=Path, metavar="SHEET", help="default: DIR's")
    summary.add_argument("--json", action="store_true", help="as JSON")


def run(args: Namespace) -> None:
    """Make the sheets, or sum them up."""
    action = _make if args.action == "make" else _sum
    action(args)


def _make(args: Namespace) -> None:
    from numpy.random import default_rng

    from copydesk.eval import sheets

    if args.lines < 1 or not 1 <= args.raters <= MAX_RATERS:
        raise InputError(f"--lines must be 1 or more, and --raters from 1 to {MAX_RATERS:,}")
    if args.out.exists() and (not args.out.is_dir() or any(args.out.iterdir())):
        raise InputError(f"{args.out}: is not empty, and may hold ratings; choose a new --out")
    sources, outputs = list(read_lines(args.source)), {p: list(read_lines(p)) for p in args.outputs}
    if not (lines := [number for number, line in enumerate(sources, 1) if line.strip()]):
        raise InputError(f"{args.source}: no text")
    for path, own in outputs.items():
        if len(own) < lines[-1] or any(map(str.strip, own[len(sources) :])):
            raise InputError(f"{path} has {len(own):,} lines, but {args.source} has {lines[-1]:,}")
    # With other texts come other codes, so that sheets cannot be summed under the wrong key.
    digest = zlib.crc32(json.dumps([sources, outputs, args.lines, args.criteria]).encode())
    rng = default_rng([args.seed, digest])
    criteria = list(dict.fromkeys(args.criteria or sheets.CRITERIA))
    items = sheets.draw_items(lines, outputs, criteria, args.lines, rng)
    args.out.mkdir(parents=True, exist_ok=True)
    write_atomically(args.out / KEY, json.dumps({"format": 1, "items": items}).encode())
    for rater in range(1, args.raters + 1):
        for criterion in criteria:
            path = args.out / f"rater-{rater}-{criterion}.csv"
            write_atomically(path, sheets.sheet(items, criterion, sources, outputs, rng))
    rows, count = len(items) // len(criteria), args.raters * len(criteria)
    say(f"{count} sheets of {rows:,} rows are in {args.out}; keep {KEY} from the raters")


def _read_key(path: Path) -> dict[str, Item]:
    from copydesk.eval.sheets import Item

    if not path.is_file():
        raise InputError(f"{path.parent}: no {KEY} here; name the folder that `rate make` wrote")
    try:
        fields = json.loads(path.read_bytes())["items"].items()
        return {code: Item(str(c), str(system), line) for code, (c, system, line) in fields}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: damaged, or not written by `copydesk rate make`") from error


def _sheets_in(folder: Path) -> list[Path]:
    """Not the lock files beside an open sheet, nor a workbook that was saved as CSV too."""
    files = [path for path in folder.iterdir() if path.name[0] not in ".~"]
    tables = [path for path in files if path.suffix.lower() in (".csv", ".tsv")]
    books = [path for path in files if path.suffix.lower() in _WORKBOOKS]
    saved = {path.stem: path.stat().st_mtime for path in tables}
    return tables + [path for path in books if saved.get(path.stem, 0) < path.stat().st_mtime]


def _sum(args: Namespace) -> None:
    from copydesk.eval.agreement import fleiss_kappa, mean_and_error
    from copydesk.eval.sheets import read_scores

    items, ratings = _read_key(args.folder / KEY), defaultdict[str, list[int]](list)
    seen: dict[tuple[Any, ...], Path] = {}
    for path in sorted({p.resolve(): p for p in args.sheets or _sheets_in(args.folder)}.values()):
        if path.suffix.lower() in _WORKBOOKS:
            raise InputError(f"{path}: save it as CSV")
        scores = dict(read_scores(list(read_lines(path)), str(path), items))
        if any(scores.values()) and (twin := seen.setdefault((*scores.items(),), path)) != path:
            say(f"{path} has the very rows and scores of {twin}; if it is a copy, remove it")
        if blank := sum(score is None for score in scores.values()):
            say(f"{path}: {blank:,} of {len(scores):,} rows have no score")
        for code, score in scores.items():
            if score is not None:
                ratings[code].append(score)
    if not ratings:
        raise InputError(f"{args.folder}: no sheet has a score yet")

    grouped: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    for code in filter(ratings.__contains__, items):
        grouped[items[code].criterion][items[code].system].append(ratings[code])
    report: dict[str, Any] = {}
    table = [["Criterion", "System", "Mean", "Standard error", "Outputs", "Ratings", "Kappa"]]
    for criterion, systems in grouped.items():
        kappa = fleiss_kappa([scores for own in systems.values() for scores in own])
        report[criterion] = {"kappa": kappa, "systems": {}}
        for system, own in systems.items():
            mean, error = mean_and_error(own)
            counts = {"outputs": len(own), "ratings": sum(map(len, own))}
            report[criterion]["systems"][system] = {"mean": mean, "standard_error": error} | counts
            shown = ["-" if x is None else f"{x:.2f}" for x in (mean, error, kappa)]
            table.append([criterion, system, *shown[:2], *map(str, counts.values()), shown[2]])
    if args.json:
        print(json.dumps(report, indent=1))
    else:
        print_table(table)
