"""copydesk noise"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import islice

from copydesk.cli import options
from copydesk.cli.output import print_text
from copydesk.text.errors import InputError
from copydesk.text.files import name_of, read_lines
from copydesk.text.tokens import key_of, tokenize

NAMES = {
    "additive": "append words from two donor lines",
    "unigram": "shuffle the words",
    "bigram": "shuffle adjacent pairs",
    "paper": "additive, then bigram: the paper's training input",
    "phrases": "insert phrases from two donor lines, as for the shipped dae",
    "drop": "drop words",
}
# Donors come from the same block of lines, so that any length of input streams.
BLOCK_LINES = 10_000
# The phrases of a line are as many as the pairs of its gaps.
MAX_PHRASED = 1000


def add_arguments(parser: ArgumentParser) -> None:
    summary = "; ".join(f"{name}: {effect}" for name, effect in NAMES.items())
    parser.add_argument("name", choices=NAMES, metavar="NAME", help=summary)
    options.add_input(parser)
    parser.add_argument(
        "--rate", type=float, help="the share added (default: 0.4 to 0.6) or dropped (0.1)"
    )
    options.add_seed(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line")


def run(args: Namespace) -> None:
    import numpy as np

    from copydesk import noise

    most = {"drop": 1, "unigram": 0, "bigram": 0}.get(args.name, 100)
    if args.rate is not None and not (most and 0 <= args.rate <= most):
        raise InputError(f"--rate must be from 0 to {most}" if most else "a shuffle has no --rate")
    rate = (0.4, 0.6) if args.rate is None else (args.rate, args.rate)
    rng = np.random.default_rng(args.seed)

    def donors(tokens: list[str], pool: Sequence[list[str]]) -> list[list[str]]:
        if len(pool) < 2:
            raise InputError(f"{name_of(args.file)}: needs a second line to take words from")
        drawn = [pool[i] for i in rng.choice(len(pool), min(3, len(pool)), replace=False)]
        return [donor for donor in drawn if donor is not tokens][:2]

    for number, (line, tokens, pool) in enumerate(_with_pool(read_lines(args.file)), 1):
        noised = tokens
        if tokens and args.name in ("additive", "paper"):
            noised = noise.add_words(tokens, donors(tokens, pool), rng, rate)
        elif tokens and args.name == "phrases":
            given = [donor[:MAX_PHRASED] for donor in donors(tokens, pool)]
            if len(tokens) > MAX_PHRASED:
                raise InputError(f"{name_of(args.file)}, line {number}: over {MAX_PHRASED} tokens")
            noised = noise.insert_phrases(tokens, given, rng, rate, key_of)
        elif args.name == "drop":
            noised = noise.drop_words(tokens, rng, 0.1 if args.rate is None else args.rate)
        elif args.name == "unigram":
            noised = noise.shuffle_unigrams(tokens, rng)
        if args.name in ("bigram", "paper"):
            noised = noise.shuffle_bigrams(noised, rng)
        if args.json:
            print(json.dumps({"source": line, "tokens": noised}, ensure_ascii=False))
        else:
            print_text(" ".join(noised))


def _with_pool(lines: Iterator[str]) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    """Each line, its tokens, and the lines that may be its donors."""
    pool: list[list[str]] = []
    while block := list(islice(lines, BLOCK_LINES)):
        tokenised = [[token.text for token in tokenize(line)] for line in block]
        pool = pool[-2:] + [tokens for tokens in tokenised if tokens]
        for line, tokens in zip(block, tokenised, strict=True):
            yield line, tokens, pool
