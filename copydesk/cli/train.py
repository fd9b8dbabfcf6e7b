"""`copydesk train`: train a model by a recipe, or resume a run."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from copydesk.cli import options
from copydesk.cli.output import say
from copydesk.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `train`."""
    parser.add_argument(
        "recipe",
        help="a compressor: prune, prune-tiny, dae, paper, small, toy, tiny; "
        "a transformer: mlm, mlm-paper, mlm-tiny; "
        "a rewriter of tweets, from unpaired text: write, write-tiny, restyle-paper, merge-paper; "
        "an editor like the shipped write, from examples: tune, editor, editor-tiny",
    )
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the run's folder")
    options.add_list(
        parser,
        "--data",
        "text, plain or .gz, .bz2, .xz (default: standard input, or for toy made-up text; "
        "not needed to resume); "
        "for a transformer or an editor, STYLE=FILE starts the files of a style; "
        "for prune, so do headline= and lead=",
    )
    parser.add_argument("--vectors", metavar="FILE", help="GloVe vectors as text, kept frozen")
    parser.add_argument(
        "--from",
        "--model",
        dest="start",
        metavar="NAME|DIR",
        help="start from this model, or from a Hugging Face XLM, BERT-family or BART checkpoint",
    )
    parser.add_argument("--codes", metavar="FILE", help="a transformer's BPE (default: learn one)")
    parser.add_argument(
        "--sentence-model",
        metavar="NAME|DIR",
        help="a sentence encoder: frozen in dae, weighing words for prune",
    )
    options.add_settings(parser)
    parser.add_argument("--minutes", type=float, default=math.inf, help="then save and stop")
    options.add_device(parser)
    options.add_seed(parser, default=None)


def run(args: Namespace) -> None:
    """Train until the recipe ends or the minutes are spent."""
    if not args.minutes > 0:
        raise InputError(f"--minutes must be above 0, not {args.minutes}")
    from copydesk.train.run import run
    from copydesk.train.tasks import Materials

    run(
        args.recipe,
        args.out,
        Materials(args.data, args.start, args.vectors, args.codes, args.sentence_model),
        args.set + ([] if args.seed is None else [f"seed={args.seed}"]),
        args.minutes,
        args.device,
        args.backend,
        say,
    )
