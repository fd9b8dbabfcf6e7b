"""`copydesk profile`: find a model's time, FLOPs and memory, or a Triton kernel's registers."""

import dataclasses
import importlib.util
import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from copydesk import DEFAULT_MODEL
from copydesk.cli import options
from copydesk.cli.output import print_table, say
from copydesk.errors import InputError
from copydesk.text.files import write_atomically

SHOWN = 15  # kernels; the rest share a row


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `profile`."""
    parser.add_argument(
        "what",
        nargs="?",
        choices=["decode", "train", "kernels"],
        default="decode",
        help="64 lines (default), one update, or what each Triton kernel uses on a GPU",
    )
    options.add_model(parser, f"to decode, {DEFAULT_MODEL}")
    parser.add_argument("--recipe", help="to train (default: small)")
    options.add_settings(parser)
    options.add_list(parser, "--data", "default: made-up news")
    parser.add_argument("--chrome", type=Path, metavar="OUT", help="also write a Chrome trace")
    parser.add_argument("--json", action="store_true", help="as JSON")
    kernels = parser.add_argument_group("kernels")
    options.add_list(kernels, "--only", "such as attention", "OPERATION")
    kernels.add_argument("--sm", type=int, choices=[80, 86, 89, 90], help="default 90, an H100")
    kernels.add_argument("--ptx", type=Path, metavar="DIR", help="write each kernel's PTX there")
    kernels.add_argument("--sweep", action="store_true", help="try other tile sizes")


def run(args: Namespace) -> None:
    """Print a table by layer and one by kernel, or else what each Triton kernel uses."""
    if args.what == "kernels" or args.only or args.sm or args.ptx or args.sweep:
        _kernels(args)
        return
    options.check_output(args.chrome, options.CHROME_TRACE, *args.data)
    # Or torch's profiler announces itself, and warns of memory that was there before it began.
    os.environ.setdefault("KINETO_LOG_LEVEL", "99")
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    from copydesk.study import workloads
    from copydesk.study.profiling import Totals, profile

    given = args.data, args.device, args.backend
    if is_training := args.what == "train" or args.recipe or args.set:
        model, work = workloads.training(args.recipe or "small", args.set, args.model, *given)
    else:
        model, work = workloads.decoding(args.model or DEFAULT_MODEL, *given)
    say(f"{'training' if is_training else 'decoding'} on {model.device}, {model.backend} kernels")
    found = profile(model, work, args.chrome)
    if args.json:
        print(json.dumps(dataclasses.asdict(found), indent=1))
        return

    def summed(rows: Any) -> Totals:
        return Totals(*map(sum, zip(*map(dataclasses.astuple, rows), strict=True)))

    total, kernels = summed(found.layers.values()), list(found.kernels.items())
    if kernels[SHOWN:]:
        kernels[SHOWN:] = [("the rest", summed(totals for _, totals in kernels[SHOWN:]))]
    for title, rows in (("Layer", [*found.layers.items(), ("all", total)]), ("Kernel", kernels)):
        table = [[title, "ms", "Share", "GFLOP", "GFLOP/s", "MB allocated"]]
        for name, (seconds, flops, size) in ((name, dataclasses.astuple(u)) for name, u in rows):
            time = f"{1000 * seconds:,.1f}", f"{seconds / (total.seconds or 1):.0%}"
            speed = "", ""
            if flops and seconds:
                speed = f"{flops / 1e9:,.2f}", f"{flops / 1e9 / seconds:,.0f}"
            table.append([name, *time, *speed, f"{size / 1e6:,.1f}"])
        print_table(table)
        print()


def _kernels(args: Namespace) -> None:
    if importlib.util.find_spec("triton") is None:
        raise InputError("compiling the kernels needs triton, which runs on Linux only")
    os.environ.pop("TRITON_INTERPRET", None)
    from copydesk.study import resources
    from copydesk.study.launches import LAUNCHES

    operations, sm = args.only or list(LAUNCHES), args.sm or 90
    if unknown := [name for name in operations if name not in LAUNCHES]:
        raise InputError(f"no operation is named {unknown[0]}; choose from {', '.join(LAUNCHES)}")
    if args.ptx and args.sweep:
        raise InputError("give --ptx or --sweep, not both")
    if args.sweep:
        rows = list(resources.sweep(operations, sm))
    else:
        rows = list(map(dataclasses.asdict, resources.report(operations, sm)))
        for row in rows:
            ptx, constants = row.pop("ptx"), [f"{k}={v}" for k, v in row["constants"].items()]
            if args.ptx:
                args.ptx.mkdir(parents=True, exist_ok=True)
                name = ".".join([row["kernel"], row["dtype"], *constants, f"sm_{sm}", "ptx"])
                options.check_output(args.ptx / name, options.PTX)
                write_atomically(args.ptx / name, ptx.encode())
            if not args.json:
                shown = [c for c in constants if c.startswith(("D=", "TILE", "BLOCK", "SHARED"))]
                row["constants"] = " ".join(shown)
    if args.json:
        print(json.dumps(rows, indent=1))
    else:
        cells = (["" if value is None else str(value) for value in row.values()] for row in rows)
        print_table([[key.replace("_", " ").capitalize() for key in rows[0]], *cells])
