"""`copydesk noise`: show what a noise function does to each line."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice

from copydesk.cli import options
from copydesk.cli.output import print_text
from copydesk.errors import InputError
from copydesk.text.files import name_of, read_lines
from copydesk.text.tokens import key_of, tokenize
from copydesk.text.tree import read_trees

NAMES = {
    "additive": "append words from two donor lines",
    "unigram": "shuffle the words",
    "bigram": "shuffle adjacent pairs",
    "paper": "additive, then bigram: the paper's training input",
    "phrases": "insert phrases from two donor lines, as for the shipped dae",
    "drop": "drop words",
    "mask": "mask words",
    "local": "shuffle nearby words",
    "spelling": "swap or drop letters, or drop vowels",
    "shorthand": "abbreviate words",
    "entities": "turn names into hashtags",
    "hashtag": "inject a hashtag made from another line",
    "headline": "headline style, from the trees of `prepare parse`",
    "split": "split in two sentences, from such trees",
}
_SHARES = "drop mask spelling shorthand entities hashtag headline".split()
_NO_RATE = "unigram bigram local split".split()
# Donors come from the same block of lines, so that any length of input streams.
BLOCK_LINES = 10_000
# The phrases of a line are as many as the pairs of its gaps.
MAX_PHRASED = 1000


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `noise`."""
    summary = "; ".join(f"{name}: {effect}" for name, effect in NAMES.items())
    parser.add_argument("name", choices=NAMES, metavar="NAME", help=summary)
    options.add_input(parser)
    parser.add_argument(
        "--rate", type=float, help="the share added or changed (default: as in training)"
    )
    options.add_seed(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line")


def run(args: Namespace) -> None:
    """Print each line, or each tree, after the named noise."""
    import numpy as np

    from copydesk import noise

    most = 1 if args.name in _SHARES else 100
    if args.rate is not None and args.name in _NO_RATE:
        raise InputError(f"{args.name} has no --rate")
    if args.rate is not None and not 0 <= args.rate <= most:
        raise InputError(f"--rate must be from 0 to {most}")
    rate = (0.4, 0.6) if args.rate is None else (args.rate, args.rate)
    rng = np.random.default_rng(args.seed)

    share = () if args.rate is None else (args.rate,)
    if args.name in ("headline", "split"):
        from copydesk.english.lexicon import shipped_lexicon

        for tree in read_trees(read_lines(args.file), name_of(args.file)):
            if args.name == "headline":
                noised = noise.headline_style(tree, shipped_lexicon(), rng, *share)
            else:
                parts = noise.split_in_two(tree, shipped_lexicon(), rng) if tree.words else []
                noised = [word for part in parts for word in part] or tree.words
            _show(args, " ".join(tree.words), noised)
        return

    simple: dict[str, Callable[[list[str]], list[str]]] = {
        "drop": lambda tokens: noise.drop_words(tokens, rng, *share),
        "mask": lambda tokens: noise.blank_tokens(tokens, rng, "[MASK]", *share),
        "unigram": lambda tokens: noise.shuffle_unigrams(tokens, rng),
        "bigram": lambda tokens: noise.shuffle_bigrams(tokens, rng),
        "local": lambda tokens: noise.shuffle_locally(tokens, rng),
        "spelling": lambda tokens: noise.misspell(tokens, rng, *share),
        "shorthand": lambda tokens: noise.abbreviate(tokens, rng, *share),
        "entities": lambda tokens: noise.tag_entities(tokens, _capitalised(tokens), rng, *share),
    }

    def donors(tokens: list[str], pool: Sequence[list[str]]) -> list[list[str]]:
        if len(pool) < 2:
            raise InputError(f"{name_of(args.file)}: needs a second line to take words from")
        drawn = [pool[i] for i in rng.choice(len(pool), min(3, len(pool)), replace=False)]
        return [donor for donor in drawn if donor is not tokens][:2]

    for number, (line, tokens, pool) in enumerate(_with_pool(read_lines(args.file)), 1):
        noised = tokens
        if args.name == "paper":
            given = donors(tokens, pool) if tokens else []
            noised = noise.add_then_shuffle(tokens, given, rng, rate)
        elif tokens and args.name == "additive":
            noised = noise.add_words(tokens, donors(tokens, pool), rng, rate)
        elif tokens and args.name == "phrases":
            given = [donor[:MAX_PHRASED] for donor in donors(tokens, pool)]
            if len(tokens) > MAX_PHRASED:
                raise InputError(f"{name_of(args.file)}, line {number}: over {MAX_PHRASED} tokens")
            noised = noise.insert_phrases(tokens, given, rng, rate, key_of)
        elif tokens and args.name == "hashtag":
            tags = ["#" + word for word in donors(tokens, pool)[0] if word.isalpha()]
            noised = noise.inject_hashtag(tokens, tags, rng, *share)
        elif args.name in simple:
            noised = simple[args.name](tokens)
        _show(args, line, noised)


def _show(args: Namespace, source: str, noised: list[str]) -> None:
    if args.json:
        print(json.dumps({"source": source, "tokens": noised}, ensure_ascii=False))
    else:
        print_text(" ".join(noised))


def _capitalised(tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
    """With no parser at hand, runs of capitals after the first word stand in for entities."""
    for is_name, run in groupby(range(1, len(tokens)), key=lambda i: tokens[i][0].isupper()):
        if is_name:
            places = list(run)
            yield places[0], places[-1] + 1


def _with_pool(lines: Iterator[str]) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    """Each line, its tokens, and the lines that may be its donors."""
    pool: list[list[str]] = []
    while block := list(islice(lines, BLOCK_LINES)):
        tokenised = [[token.text for token in tokenize(line)] for line in block]
        pool = pool[-2:] + [tokens for tokens in tokenised if tokens]
        for line, tokens in zip(block, tokenised, strict=True):
            yield line, tokens, pool
