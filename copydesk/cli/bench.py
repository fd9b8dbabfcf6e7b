"""`copydesk bench`: race our code against other libraries."""

import dataclasses
import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from copydesk.cli import options
from copydesk.cli.output import print_table, say
from copydesk.errors import InputError
from copydesk.text.files import read_lines


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `bench`."""
    options.add_list(parser, "--data", "real text to time on (default: generated text)")
    options.add_list(parser, "--only", "rows such as lstm-decode", "NAME")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each side (default 3)")
    options.add_device(parser)
    options.add_seed(parser)
    parser.add_argument("--json", action="store_true", help="a list of rows")
    parser.add_argument("--plot", type=Path, metavar="OUT", help="also a chart: .png, .svg or .pdf")


def run(args: Namespace) -> None:
    """Run the chosen races, and print their rows."""
    from copydesk.kernels.dispatch import choose_backend, choose_device
    from copydesk.study import bench, plots
    from copydesk.study.arena import Arena, WrongResult

    names = [name for given in args.only or bench.RACES for name in given.split(",")]
    if unknown := [name for name in names if name not in bench.RACES]:
        raise InputError(f"no row is named {unknown[0]}; choose from {', '.join(bench.RACES)}")
    if args.rounds < 1:
        raise InputError(f"--rounds must be 1 or more, not {args.rounds}")
    if args.plot:
        options.check_output(args.plot, options.CHART, *args.data)
        plots.check_drawable(args.plot)
    device = choose_device(args.device)
    backend = choose_backend(args.backend, device)
    if backend == "triton" and os.environ.get("TRITON_INTERPRET") == "1":
        raise InputError("Triton's interpreter gives no timings; unset TRITON_INTERPRET")
    if args.data:
        lines = [line for path in args.data for line in read_lines(path) if line.strip()]
        if len(lines) < 2:
            raise InputError(f"{args.data[0]}: timing needs 2 lines of text or more")
    else:
        lines = bench.generated_text(seed=args.seed)

    say(f"{bench.describe(device)}; {len(lines):,} {'given' if args.data else 'generated'} lines")
    rows, faults = bench.run(names, Arena(lines, device, backend, args.rounds, say))
    if args.json:
        print(json.dumps([dataclasses.asdict(row) for row in rows], indent=2))
    elif rows:
        print_table(bench.table(rows))
    if args.plot:
        plots.draw_speedups(rows, args.plot)
    if causes := "; ".join(map(str, faults)):
        is_wrong = any(isinstance(fault, WrongResult) for fault in faults)
        raise SystemExit(f"copydesk: {causes}") if is_wrong else InputError(causes)
