"""`copydesk score`: BLEU or ROUGE against references, and tests of a lead over another system."""

import argparse
import json
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from copydesk.cli import options
from copydesk.errors import InputError
from copydesk.eval.bleu import BLEU_MODES, BLEU_TOKENIZERS, corpus_bleu
from copydesk.eval.rouge import ROUGE_TOKENIZERS, RougeScore, corpus_rouge
from copydesk.eval.significance import Score, paired_bootstrap, paired_t_test
from copydesk.text.files import STDIN, name_of, read_lines

_ROUGE_NAMES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}


class _Scored(NamedTuple):
    """One file's scores, in a form that both metrics share. BLEU has M = 1 measure, ROUGE 3."""

    report: dict[str, Any]  # What --json prints.
    table: list[str]  # What is printed otherwise.
    measures: list[str]  # [M]
    sentences: np.ndarray  # [N, M]
    describe_sentence: Callable[[int], dict[str, Any]]
    rows: np.ndarray  # [N, ...], to resample.
    score: Score  # From the means of resampled rows to [samples, M].


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `score`."""
    metrics = parser.add_subparsers(required=True, metavar="METRIC")

    bleu = _add_metric(metrics, "bleu", "BLEU, by default as sacrebleu computes it")
    bleu.set_defaults(metric=_bleu)
    bleu.add_argument("--lowercase", action="store_true", help="ignore case")
    bleu.add_argument(
        "--mode",
        choices=BLEU_MODES,
        default="sacrebleu",
        help="multi-bleu splits at white space only and does not smooth (default: %(default)s)",
    )
    bleu.add_argument(
        "--tokenizer",
        choices=BLEU_TOKENIZERS,
        help="zh for Chinese, char for Japanese, Thai and the like (default: 13a)",
    )

    rouge = _add_metric(metrics, "rouge", "ROUGE-1, ROUGE-2 and ROUGE-L")
    rouge.set_defaults(metric=_rouge)
    rouge.add_argument(
        "--stem",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="match English words by their Porter stems (default: on)",
    )
    rouge.add_argument(
        "--tokenizer",
        choices=list(ROUGE_TOKENIZERS),
        default="unicode",
        help="ascii drops all other letters, as rouge-score does (default: %(default)s)",
    )
    for unit in ("words", "bytes"):
        rouge.add_argument(
            f"--max-{unit}",
            type=_positive,
            metavar="N",
            help=f"score only the first N {unit} of each hypothesis",
        )


def _add_metric(metrics: Any, name: str, summary: str) -> argparse.ArgumentParser:
    parser = metrics.add_parser(name, help=summary, description=summary)
    add = parser.add_argument
    add("hypotheses", metavar="HYP", help="a system's output, one text a line; - is standard input")
    add("references", metavar="REF", nargs="+", help="a file with a reference for each line")
    add("--json", action="store_true", help="print JSON, unrounded")
    view = parser.add_mutually_exclusive_group().add_argument
    view("--per-sentence", action="store_true", help="print a line of scores for each line")
    view("--compare", metavar="OTHER", help="test HYP's lead over another system's output")
    add("--samples", type=_positive, default=1000, help="resamples for --compare (default: 1000)")
    options.add_seed(parser)
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number, at least 1, not {text!r}")
    return int(text)


def run(args: argparse.Namespace) -> None:
    """Print the scores of the file, of each line, or of two files with their difference."""
    systems = [args.hypotheses] if args.compare is None else [args.hypotheses, args.compare]
    files = _read_parallel(systems + args.references)
    references = list(zip(*files[len(systems) :], strict=True))
    scored: list[_Scored] = []
    for path, hypotheses in zip(systems, files, strict=False):
        try:
            scored.append(args.metric(hypotheses, references, args))
        except InputError as error:
            raise InputError(f"{name_of(path)}, {error}") from error
    ours = scored[0]

    if args.per_sentence:
        for index, scores in enumerate(ours.sentences):
            if args.json:
                print(json.dumps(ours.describe_sentence(index)))
            else:
                print("\t".join(f"{score:.2f}" for score in scores))
        return

    report, table = ours.report, ours.table
    if args.compare is not None:
        if len(references) < 2:
            raise InputError(f"{name_of(args.hypotheses)}: --compare needs at least two lines")
        comparison = _compare(ours, scored[1], args.seed, args.samples)
        report = report | {"other": scored[1].report, "comparison": comparison}
        report["signature"] += f"|samples:{args.samples}|seed:{args.seed}"
        names = [name_of(path) for path in systems]
        table = [names[0], *table, "", names[1], *scored[1].table, "", *_tabulate(comparison)]
    print(json.dumps(report) if args.json else "\n".join([*table, report["signature"]]))


def _read_parallel(paths: list[str]) -> list[list[str]]:
    if paths.count(STDIN) > 1:
        raise InputError("standard input can stand for only one of the files")
    files = [list(read_lines(path)) for path in paths]
    count, shortest = min(zip(map(len, files), paths, strict=True))
    if count == 0:
        raise InputError(f"{name_of(shortest)}: no lines to score")
    for path, lines in zip(paths, files, strict=True):
        # Editors leave blank lines at the end. Past the shortest file they stand for no text.
        if any(line.strip() for line in lines[count:]):
            raise InputError(
                f"{name_of(path)}, line {count + 1}: {name_of(shortest)} ends at line {count} and "
                f"this file at line {len(lines)}; the files must match line for line"
            )
    return [lines[:count] for lines in files]


def _bleu(hypotheses: list[str], references: list[Any], args: argparse.Namespace) -> _Scored:
    bleu = corpus_bleu(
        hypotheses, references, lowercase=args.lowercase, mode=args.mode, tokenizer=args.tokenizer
    )
    fields = "score precisions brevity_penalty hypothesis_length reference_length signature"
    sentences = bleu.sentences
    return _Scored(
        report={name: getattr(bleu, name) for name in fields.split()},
        table=[
            f"BLEU {bleu.score:.2f}",
            f"precisions {'/'.join(f'{precision:.1f}' for precision in bleu.precisions)}, "
            f"brevity penalty {bleu.brevity_penalty:.3f} "
            f"({bleu.hypothesis_length} tokens against {bleu.reference_length})",
        ],
        measures=["bleu"],
        sentences=sentences[:, None],
        describe_sentence=lambda index: {"score": sentences[index]},
        rows=bleu.counts,
        score=lambda means: bleu.score_of_mean(means)[:, None],
    )


def _rouge(hypotheses: list[str], references: list[Any], args: argparse.Namespace) -> _Scored:
    rouge = corpus_rouge(
        hypotheses,
        references,
        args.stem,
        tokenizer=args.tokenizer,
        max_words=args.max_words,
        max_bytes=args.max_bytes,
    )

    def describe(scores: Any) -> dict[str, Any]:
        rows = zip(_ROUGE_NAMES, scores, strict=True)
        return {name: RougeScore(*row)._asdict() for name, row in rows}

    means = {name: getattr(rouge, name) for name in _ROUGE_NAMES}
    return _Scored(
        report=describe(means.values()) | {"signature": rouge.signature},
        table=[
            _row("", "precision", "recall", "F1"),
            *(_row(_ROUGE_NAMES[name], *(f"{x:.2f}" for x in row)) for name, row in means.items()),
        ],
        measures=list(_ROUGE_NAMES),
        sentences=rouge.sentences[:, :, 2],
        describe_sentence=lambda index: describe(rouge.sentences[index]),
        rows=rouge.sentences[:, :, 2],
        score=np.asarray,
    )


def _compare(ours: _Scored, other: _Scored, seed: int, samples: int) -> dict[str, dict[str, Any]]:
    bootstrap = paired_bootstrap(ours.rows, other.rows, seed, samples, score=ours.score)
    comparison = {}
    for index, measure in enumerate(ours.measures):
        test = paired_t_test(ours.sentences[:, index], other.sentences[:, index])
        comparison[measure] = {
            "difference": bootstrap.difference[index],
            "interval": [bootstrap.low[index], bootstrap.high[index]],
            "bootstrap_p": bootstrap.p_value[index],
            "t": test.statistic if math.isfinite(test.statistic) else None,  # JSON has no infinity.
            "t_test_p": test.p_value,
        }
    return comparison


def _tabulate(comparison: dict[str, dict[str, Any]]) -> list[str]:
    table = [_row("", "difference", "95% from", "to", "p bootstrap", "p t-test")]
    for measure, row in comparison.items():
        leads = (f"{lead:+.2f}" for lead in (row["difference"], *row["interval"]))
        chances = (f"{row[test]:.3g}" for test in ("bootstrap_p", "t_test_p"))
        title = "BLEU" if measure == "bleu" else f"{_ROUGE_NAMES[measure]} F1"
        table.append(_row(title, *leads, *chances))
    return table


def _row(title: str, *cells: str) -> str:
    return f"{title:<10}" + "".join(f"{cell:>13}" for cell in cells)
