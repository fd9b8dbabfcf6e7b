"""`copydesk restyle`: rewrite each tweet as news, or news as a tweet."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from copydesk.cli import options, rewriting
from copydesk.cli.output import note
from copydesk.text.exports import read_texts
from copydesk.text.groups import Group


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `restyle`."""
    parser.add_argument("--to", choices=["news", "tweet"], default="news", help="default: news")
    rewriting.add_arguments(parser)
    options.add_column(parser)
    options.add_classifier(parser)


def run(args: Namespace) -> None:
    """Print one line for each text, then say how many were left out, and why."""
    posts = read_texts(args.file, args.column, options.is_typed(args.file), note)
    groups = (Group(post.row, [post.text], {}) for post in posts)
    from copydesk.news.restyle import restyle_texts
    from copydesk.news.sentence import Sentence

    model, reader = rewriting.load_rewriter(args, "news", "tweet"), rewriting.own_reader(args)
    reasons, total = Counter[str](), 0
    for window in rewriting.windows(groups, args.file):
        lines = [line for (line,) in window]
        for line, item in zip(lines, restyle_texts(model, lines, args.to, reader), strict=True):
            sentence = Sentence(item.text, (0,), item.outcome, item.faults)
            sentences = [sentence] if item.printed else []
            figures = [figure._asdict() for figure in item.figures if item.printed]
            more = {"source": line, "left_out": item.left_out or None, "kind": item.kind}
            rewriting.show(args, item.printed, sentences, **more, figures=figures)
            reasons.update([item.left_out] if item.left_out else [])
        total += len(lines)
    rewriting.report_left_out(reasons, total)
