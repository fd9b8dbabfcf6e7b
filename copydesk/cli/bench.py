"""copydesk bench"""

import dataclasses
import json
import os
from argparse import ArgumentParser, Namespace

from copydesk.cli import options
from copydesk.cli.output import print_table, say
from copydesk.text.errors import InputError
from copydesk.text.files import read_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data", nargs="+", metavar="FILE", help="real text to time on (default: generated text)"
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="rows such as lstm-decode")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each side (default 3)")
    options.add_device(parser)
    options.add_seed(parser)
    parser.add_argument("--json", action="store_true", help="a list of rows")


def run(args: Namespace) -> None:
    from copydesk.kernels.dispatch import choose_backend, choose_device
    from copydesk.study import bench

    names = [name for given in args.only or bench.RACES for name in given.split(",")]
    if unknown := [name for name in names if name not in bench.RACES]:
        raise InputError(f"no row is named {unknown[0]}; choose from {', '.join(bench.RACES)}")
    if args.rounds < 1:
        raise InputError(f"--rounds must be 1 or more, not {args.rounds}")
    device = choose_device(args.device)
    backend = choose_backend(args.backend, device)
    if backend == "triton" and os.environ.get("TRITON_INTERPRET") == "1":
        raise InputError("Triton's interpreter gives no timings; unset TRITON_INTERPRET")
    if args.data:
        lines = [line for path in args.data for line in read_lines(path)]
    else:
        lines = bench.generated_text(seed=args.seed)

    say(f"{bench.describe(device)}; {len(lines):,} {'given' if args.data else 'generated'} lines")
    rows = []
    for name in names:
        try:
            for row in bench.RACES[name](lines, device, backend, args.rounds):
                say(f"{row.name} ({row.size}): {row.speedup:.2f}x")
                rows.append(row)
        except ModuleNotFoundError as error:
            say(f"{name}: not run, as its peer {error.name} is not installed (the extra `dev`)")
    if args.json:
        print(json.dumps([dataclasses.asdict(row) for row in rows], indent=2))
        return
    table = [["Row", "Size", "Device", "Peer", "Ours", "Peer's", "Unit", "Speed-up"]]
    for row in rows:
        rates = f"{row.ours:,.1f}", f"{row.theirs:,.1f}", f"{row.unit}/s"
        speedup = f"{row.speedup:.2f}x ({row.least:.2f}-{row.most:.2f})"
        table.append([row.name, row.size, row.device, row.peer, *rates, speedup])
    print_table(table)
