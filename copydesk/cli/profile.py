"""copydesk profile"""

from __future__ import annotations

import dataclasses
import importlib.util
import json
import os
import tempfile
from argparse import ArgumentParser, Namespace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copydesk import DEFAULT_COMPRESSOR, load
from copydesk.cli import options
from copydesk.cli.output import print_table, say
from copydesk.text.errors import InputError
from copydesk.text.files import read_lines, write_atomically

if TYPE_CHECKING:
    from copydesk.study.profiling import Profile

LINES = 64  # that are decoded
SHOWN = 15  # kernels; the rest share a row


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="?",
        choices=["decode", "train", "kernels"],
        default="decode",
        help=f"{LINES} lines (default), one update, or what each Triton kernel uses on a GPU",
    )
    parser.add_argument("--model", metavar="NAME|DIR", help=f"to decode, {DEFAULT_COMPRESSOR}")
    parser.add_argument("--recipe", default="small", help="to train (default: small)")
    options.add_settings(parser)
    parser.add_argument("--data", nargs="+", metavar="FILE", help="default: made-up news")
    parser.add_argument("--chrome", type=Path, metavar="OUT", help="also write a Chrome trace")
    options.add_device(parser)
    parser.add_argument("--json", action="store_true", help="as JSON")
    kernels = parser.add_argument_group("kernels")
    kernels.add_argument("--only", nargs="+", metavar="OPERATION", help="such as attention")
    kernels.add_argument("--sm", type=int, choices=[80, 86, 89, 90], help="default 90, an H100")
    kernels.add_argument("--ptx", type=Path, metavar="DIR", help="write each kernel's PTX there")
    kernels.add_argument("--sweep", action="store_true", help="try other tile sizes")


def run(args: Namespace) -> None:
    if args.what == "kernels" or args.only or args.sm or args.ptx or args.sweep:
        _kernels(args)
        return
    options.check_output(args.chrome, *args.data or ())
    # Or torch's profiler announces itself, and warns of memory that was there before it began.
    os.environ.setdefault("KINETO_LOG_LEVEL", "99")
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    found = _training(args) if args.what == "train" else _decoding(args)
    if args.json:
        print(json.dumps(dataclasses.asdict(found), indent=1))
        return
    from copydesk.study.profiling import Use

    def summed(uses: Any) -> Use:
        return Use(*map(sum, zip(*map(dataclasses.astuple, uses), strict=True)))

    total, kernels = summed(found.layers.values()), list(found.kernels.items())
    kernels[SHOWN:] = [("the rest", summed(use for _, use in kernels[SHOWN:]))]
    for title, uses in (("Layer", [*found.layers.items(), ("all", total)]), ("Kernel", kernels)):
        table = [[title, "ms", "Share", "GFLOP", "GFLOP/s", "MB allocated"]]
        for name, (seconds, flops, size) in ((name, dataclasses.astuple(u)) for name, u in uses):
            time = f"{1000 * seconds:,.1f}", f"{seconds / total.seconds:.0%}"
            speed = (
                (f"{flops / 1e9:,.2f}", f"{flops / 1e9 / seconds:,.0f}")
                if flops and seconds
                else ("", "")
            )
            table.append([name, *time, *speed, f"{size / 1e6:,.1f}"])
        print_table(table)
        print()


def _decoding(args: Namespace) -> Profile:
    from copydesk.models.compress import Settings
    from copydesk.study.profiling import profile
    from copydesk.study.tracing import outputs
    from copydesk.train import toy

    given = (line for path in args.data or () for line in read_lines(path) if line.strip())
    if not (lines := list(islice(given if args.data else toy.sentences(), LINES))):
        raise InputError(f"{args.data[0]}: no text")
    model = load(args.model or DEFAULT_COMPRESSOR, args.device, args.backend)
    say(f"decoding {len(lines)} lines on {model.device}, {model.backend} kernels")
    return profile(model, partial(outputs, model, lines, Settings()), args.chrome)


def _training(args: Namespace) -> Profile:
    from copydesk.kernels.dispatch import choose_device, with_fastest_products
    from copydesk.study.profiling import profile
    from copydesk.text.files import write_lines
    from copydesk.train import loop, tasks, toy
    from copydesk.train.recipes import recipe_named
    from copydesk.train.team import Learner

    recipe, device = recipe_named(args.recipe), choose_device(args.device)
    backend = with_fastest_products(args.backend, device, training=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_lines(made_up := Path(folder, "made-up.txt"), toy.sentences(0 if args.data else 2000))
        given = tasks.Materials(args.data or [str(made_up)], args.model)
        recipe, model = tasks.begin(recipe, args.set, given, Path(folder, "corpus"))
        model.to(device).backend = backend
        examples, objective = tasks.work(recipe, model, Path(folder, "corpus"))
        # Objectives that take turns get one update each.
        updates = [examples.training(n) for n in range(len(getattr(recipe, "turns", [0])))]
    learner, optimizer = Learner(model, objective), loop.make_optimizer(model, recipe)

    def work() -> None:
        for batches in updates:
            loop.update(learner, batches, optimizer, recipe.clip)

    size = recipe.batch * recipe.accumulate
    say(f"training on {len(updates)} x {size} examples on {device}, {backend} kernels")
    return profile(model, work, args.chrome)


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
                write_atomically(args.ptx / name, ptx.encode())
            if not args.json:
                shown = [c for c in constants if c.startswith(("D=", "TILE", "BLOCK", "SHARED"))]
                row["constants"] = " ".join(shown)
    if args.json:
        print(json.dumps(rows, indent=1))
    else:
        cells = ([{None: ""}.get(value, str(value)) for value in row.values()] for row in rows)
        print_table([[key.replace("_", " ").capitalize() for key in rows[0]], *cells])
