"""`copydesk evaluate`, on groups of tweets or on sentences to merge."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from copydesk.cli.options import model_label
from copydesk.cli.output import note, print_table
from copydesk.cli.rewriting import load_rewriter
from copydesk.errors import InputError
from copydesk.text.exports.pairs import text_rows
from copydesk.text.files import name_of
from copydesk.text.groups import json_groups

SEPARATOR = "<SEP>"

Peers = Callable[[int], dict[str, list[str]]]  # their outputs, given the count of lines


def evaluate_tweets(args: Namespace, lines: Sequence[str], peers: Peers) -> None:
    """Score the paragraphs written from groups of tweets, by BLEU and by their numbers."""
    rows = list(json_groups(lines, name_of(args.file)))
    for row in rows:
        if not isinstance(row.fields.get("paragraph"), str):
            raise InputError(f'{name_of(args.file)}, line {row.line}: needs a "paragraph"')
    from copydesk.eval.paragraphs import baselines, number_scores
    from copydesk.news.write import write_paragraphs

    groups, references = [row.texts for row in rows], [row.fields["paragraph"] for row in rows]
    others = baselines(groups) | peers(len(rows))
    model = load_rewriter(args, "news", "tweet", "clauses")
    paragraphs = write_paragraphs(model, groups)
    systems = {model_label(args): [paragraph.text for paragraph in paragraphs]} | others
    numbers = [number_scores(texts, groups, references)._asdict() for texts in systems.values()]
    _report(args, systems, references, numbers, paragraphs)


def evaluate_merging(args: Namespace, lines: Sequence[str], peers: Peers) -> None:
    """Score fused sentences by BLEU, beside the baselines and the peers."""
    groups, references = [], []
    for number, cells in text_rows(lines, name_of(args.file), note):
        if SEPARATOR in cells[0] and len(cells) == 2:
            sentences, reference = cells
            groups.append([sentence.strip() for sentence in sentences.split(SEPARATOR)])
            references.append(reference)
        elif groups or SEPARATOR in "".join(cells):  # The first may be a header.
            raise InputError(f"{name_of(args.file)}, line {number}: not A {SEPARATOR} B<TAB>fusion")
    from copydesk.eval.paragraphs import merging_baselines
    from copydesk.news.write import merge_lines

    others = merging_baselines(groups) | peers(len(groups))
    merged = merge_lines(load_rewriter(args, "news", "clauses"), groups)
    systems = {model_label(args): [paragraph.text for paragraph in merged]} | others
    _report(args, systems, references, [{}] * len(systems), merged)


def _report(
    args: Namespace,
    systems: dict[str, list[str]],
    references: Sequence[str],
    extras: Sequence[dict[str, float]],
    paragraphs: Sequence[Any],  # the model's own
) -> None:
    from copydesk.eval import bootstrap_interval, corpus_bleu

    rows: list[dict[str, Any]] = []
    for (system, texts), extra in zip(systems.items(), extras, strict=True):
        bleu = corpus_bleu(texts, references, lowercase=True)
        ends = bootstrap_interval(bleu.counts, args.seed, score=bleu.score_of_mean)
        rows.append({"system": system, "bleu": bleu.score, "interval": [*map(float, ends)]} | extra)
    outcomes = [sentence.outcome for paragraph in paragraphs for sentence in paragraph.sentences]
    shares = {kind: 100 * n / len(outcomes) for kind, n in Counter(outcomes).most_common()}
    if args.json:
        print(json.dumps({"rows": rows, "outcomes": shares, "signature": bleu.signature}))
        return
    table = [[f"{len(references):,} groups", "BLEU", *(key.capitalize() for key in extras[0])]]
    for row, extra in zip(rows, extras, strict=True):
        score = "{:.2f} ({:.1f}-{:.1f})".format(row["bleu"], *row["interval"])
        table.append([row["system"], score, *(f"{value:.3g}" for value in extra.values())])
    print_table(table)
    if extras[0]:
        print(
            "Invented: paragraphs with a new number. Kept: % of the numbers that both sides share."
        )
    print("Sentences: " + ", ".join(f"{share:.1f}% {kind}" for kind, share in shares.items()))
    print(f"95% bootstrap intervals; {bleu.signature}")
