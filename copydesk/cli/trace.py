"""`copydesk trace`: draw what a model computes for one text."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk.cli import options
from copydesk.errors import InputError
from copydesk.text.files import name_of, read_lines, write_atomically
from copydesk.text.tokens import count_words
from copydesk.text.visible import visible

if TYPE_CHECKING:
    from copydesk.study.recorder import Pass

SHADES = " ░▒▓█"
MAX_BUDGETS = 24  # on the slider


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `trace`."""
    parser.epilog = "The input is one line of text."
    options.add_input(parser)
    options.add_model(parser, "default: dae")
    parser.set_defaults(model="dae")
    options.add_budget(parser)
    parser.add_argument(
        "--to",
        default="news",
        help="for a rewriter: news (default) or tweet; for write also shorter",
    )
    parser.add_argument("--html", type=Path, metavar="OUT", help="also write it as a page")
    options.add_seed(parser)
    parser.add_argument("--json", action="store_true", help="every activation, as nested lists")


def run(args: Namespace) -> None:
    """Draw the trace in the terminal or print it as JSON, and write its page if asked."""
    options.check_output(args.html, options.PAGE, args.file)
    wanted = 1 if options.is_typed(args.file) else 2
    lines = list(islice(filter(str.strip, read_lines(args.file)), wanted))
    if len(lines) != 1:
        raise InputError(f"{name_of(args.file)}: a trace takes exactly one line of text")
    from copydesk.pages.trace import trace_page
    from copydesk.rewriter.model import Rewriter
    from copydesk.study import tracing, views

    text, model = lines[0], options.load_model(args)
    settings = options.budget_settings(args)
    trace = tracing.trace(model, text, None, settings, args.to)
    noise = views.noise_steps(model, text, args.seed)
    if args.html:
        traces = {(chosen := settings.budget(text)): trace}
        if not (args.chars or isinstance(model, Rewriter)):
            length = count_words(text)
            for words in set(range(1, length + 1, 1 + length // MAX_BUDGETS)) - {chosen}:
                other = replace(settings, words=words)
                traces[words] = tracing.trace(model, text, None, other, args.to)
        page = trace_page(text, dict(sorted(traces.items())), chosen, args.style, noise)
        write_atomically(args.html, page.encode())
    if args.json:
        passes = [
            # JSON has no infinity, so a choice that is ruled out scores the lowest float32.
            vars(pass_)
            | {"activations": {k: x.nan_to_num().tolist() for k, x in pass_.activations.items()}}
            for pass_ in trace.passes
        ]
        print(json.dumps({"source": text, "text": trace.output, "passes": passes}))
        return
    drawn = [f"in   {text}", f"out  {trace.output}"]
    if not trace.passes:
        drawn += ["", "The model was not needed."]
    for pass_ in trace.passes:
        drawn += _drawn(pass_, args.style)
    if noise:
        drawn += ["", "As noise would show it in training:"]
    drawn += [f"{step:>16}  {' '.join(token for token, _ in tokens)}" for step, tokens in noise]
    print("\n".join(visible(line).rstrip() for line in drawn))


def _drawn(pass_: Pass, style: str) -> Iterator[str]:
    from copydesk.study import views

    yield from ("", "Tokens read: " + " ".join(token for token, _ in views.with_slots(pass_)))
    for heat in views.heat_maps(pass_, style)[:2]:
        # Two columns a token leave room for its first letters, written downward.
        yield from ("", heat.title)
        for depth in range(min(max(map(len, heat.columns)), 6)):
            yield " " * 15 + "".join(f"{c[depth : depth + 1]:2}" for c in heat.columns)
        for label, shares in zip(heat.rows, heat.shares, strict=True):
            yield f"{label[:13]:>13} |{''.join(2 * _shade(share) for share in shares)}|"
    if pass_.written:
        columns = {k: [f"{x:.2f}" for x in means] for k, means in views.mean_gates(pass_).items()}
        if columns:
            countdown = pass_.activations["decoder.countdown"].int().tolist()
            columns = {"left": list(map(str, countdown))} | columns
        yield from ("", f"{'written':>13} {''.join(f'{name:>7}' for name in columns)}  candidates")
        for t, (written, step) in enumerate(zip(pass_.written, pass_.candidates, strict=True)):
            figures = "".join(f"{steps[t]:>7}" for steps in columns.values())
            best = "  ".join(f"{token} {chance:.0%}" for token, chance in step[:3])
            yield f"{written[:13]:>13} {figures}  {best}"


def _shade(share: float) -> str:
    return SHADES[min(int(share**0.5 * len(SHADES)), len(SHADES) - 1)] if share > 0 else " "
