"""`copydesk evaluate`: compare a model with the trivial baselines and with other systems."""

import dataclasses
import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from copydesk.cli import options
from copydesk.cli.evaluate_writing import SEPARATOR, Peers, evaluate_merging, evaluate_tweets
from copydesk.cli.output import note, print_table
from copydesk.errors import InputError
from copydesk.text.exports.pairs import text_rows
from copydesk.text.files import name_of, read_lines
from copydesk.text.groups import is_json
from copydesk.text.tokens import count_words


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `evaluate`."""
    parser.epilog = (
        "For compress, a line is a source and its references, parted by tabs. For merge, it is "
        f'A {SEPARATOR} B, a tab and their fusion. For write, JSON with "tweets" and "paragraph".'
    )
    options.add_input(parser)
    options.add_budget(parser)
    options.add_model(parser)
    parser.add_argument(
        "--peer", action="append", default=[], metavar="FILE", help="another system's outputs"
    )
    options.add_seed(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object")


def run(args: Namespace) -> None:
    """Tell the task from the first lines of the file, and score the model on it."""
    lines = list(read_lines(args.file))
    head = [line for line in lines if line.strip()][:5]

    def read_peers(count: int) -> dict[str, list[str]]:
        return {path: _read_peer(path, count) for path in args.peer}

    if head and is_json(head[0]):
        evaluate_tweets(args, lines, read_peers)
    elif any(SEPARATOR in line for line in head):
        evaluate_merging(args, lines, read_peers)
    else:
        _evaluate_compression(args, lines, read_peers)


def _evaluate_compression(args: Namespace, lines: Sequence[str], read_peers: Peers) -> None:
    sources, references = _read_set(lines, args.file)
    peers = read_peers(len(sources))
    from copydesk.dae.model import Compressor
    from copydesk.eval import corpus_rouge
    from copydesk.eval.compression import baselines, f1_of, judge
    from copydesk.models.compress import compress_lines

    model, settings = options.load_model(args), options.budget_settings(args)
    outputs = compress_lines(model, sources, settings)
    systems = [(options.model_label(args), outputs), *baselines(sources).items(), *peers.items()]
    for system, texts in [("first words", sources), *peers.items()]:
        cut = list(map(settings.truncated, texts, sources))
        if cut != list(texts):
            systems.append((f"{system}, within budget", cut))
    tables: dict[str, list[dict[str, Any]]] = {}
    own = f1_of(outputs, references)
    for system, texts in systems:
        rival = None if texts is outputs else own
        for group, row in judge(system, texts, sources, references, args.seed, rival).items():
            tables.setdefault(group, []).append(dataclasses.asdict(row))

    long = []  # the lines that test the countdown; one that fits its budget never reaches it
    if isinstance(model, Compressor) and not args.chars:
        long = [source for source in sources if count_words(source) > settings.budget(source)]
    unforced = compress_lines(model, long, dataclasses.replace(settings, constrained=False))
    close = sum(
        abs(count_words(text) - settings.budget(source)) <= 1
        for source, text in zip(long, unforced, strict=True)
    )
    report: dict[str, Any] = {
        "tables": tables,
        "countdown_within_one_word": 100 * close / len(long) if long else None,
        "signature": corpus_rouge(outputs, references).signature,
    }
    if args.json:
        print(json.dumps(report, ensure_ascii=False))
        return
    for group, rows in tables.items():
        _print_table("All sources" if group == "all" else f"Sources of {group} tokens", rows)
    if (share := report["countdown_within_one_word"]) is not None:
        print(f"With no forced end, {share:.1f}% of lines stop within one word of their budget.")
    print("Lead: the first system's ROUGE-1 less this one's, by paired bootstrap.")
    print(f"F1 with 95% bootstrap intervals; {report['signature']}")


def _read_set(lines: Sequence[str], path: str) -> tuple[list[str], list[list[str]]]:
    sources, references = [], []
    for number, (source, *rest) in text_rows(lines, name_of(path), note):
        sources.append(source)
        references.append([reference for reference in rest if reference.strip()])
        if not (source.strip() and references[-1]):
            raise InputError(f"{name_of(path)}, line {number}: not source<TAB>reference")
    if not sources:
        raise InputError(f"{name_of(path)}: no lines to evaluate")
    return sources, references


def _read_peer(path: str, count: int) -> list[str]:
    lines = list(read_lines(path))
    if len(lines) < count or any(line.strip() for line in lines[count:]):
        raise InputError(f"{path}: {len(lines):,} lines for {count:,} sources")
    return lines[:count]


def _print_table(title: str, rows: Sequence[dict[str, Any]]) -> None:
    columns = ["ROUGE-1", "ROUGE-2", "ROUGE-L", "Words", "Prefixes", "Lead"]
    table = [[f"{title} ({rows[0]['lines']:,})", *columns]]
    for row in rows:
        scores = zip(row["rouge"], row["intervals"], strict=True)
        cells = [f"{score:.2f} ({low:.1f}-{high:.1f})" for score, (low, high) in scores]
        cells += [f"{row['words']:.1f}", f"{row['prefixes']:.0f}%"]
        lead = row["lead"]
        cells.append(f"{lead['difference'][0]:+.2f}, p={lead['p_value'][0]:.3f}" if lead else "")
        table.append([row["system"], *cells])
    print_table(table)
    print()
