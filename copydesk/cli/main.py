"""The entry point. It imports only the command that was asked for, so that `--help` is instant."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

from copydesk.errors import InputError
from copydesk.text.visible import visible

COMMANDS = {
    "compress": "shorten each line to a budget",
    "restyle": "rewrite each tweet as news, or news as a tweet",
    "merge": "fuse each group of sentences",
    "write": "write a news paragraph from each group of tweets",
    "brief": "turn an event's posts into a short report with sources",
    "score": "score a file against references",
    "evaluate": "compare a model with the trivial baselines",
    "rate": "make blind rating sheets, and sum up filled ones",
    "bpe": "learn a tokenizer, or encode and decode with one",
    "noise": "show what a noise function does to each line",
    "prepare": "filter, select, parse and paraphrase training text",
    "train": "train a model, or resume training",
    "plot": "compare training runs: losses, copy rate, samples",
    "trace": "draw what a model computes for one text",
    "profile": "find a model's time, FLOPs and memory, or a kernel's registers",
    "bench": "race copydesk against its peers",
}


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # It reports as leaks whatever is not collected.
        gc.freeze()


def _tell(message: object, *_: object, **__: object) -> None:
    """An error or a warning as one line, without its place in the source."""
    print(f"copydesk: {visible(str(message))}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. The exit status is 0, or 2 for bad input, or 130 after Ctrl-C."""
    if argv is None:
        # The process is ours. torch makes a million objects that stay, and the collector would go
        # through them again and again, and once more at the end.
        argv = sys.argv[1:]
        gc.set_threshold(100_000)
        atexit.register(_skip_last_collection)
    parser = argparse.ArgumentParser(
        prog="copydesk", description="Rewrite text with models that learn from unpaired text."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:
            module = importlib.import_module(f"copydesk.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)

    # Read by torch when it loads. Large tensors then cost far fewer page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _tell
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Keep the interpreter's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        _tell(error)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
