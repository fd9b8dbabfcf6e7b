"""copydesk restyle"""

from argparse import ArgumentParser, Namespace
from collections import Counter

from copydesk.cli import options, rewriting
from copydesk.cli.output import note
from copydesk.text.exports import read_texts
from copydesk.text.groups import Group


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--to", choices=["news", "tweet"], default="news", help="default: news")
    rewriting.add_arguments(parser)
    options.add_column(parser)
    options.add_classifier(parser)


def run(args: Namespace) -> None:
    posts = read_texts(args.file, args.column, options.is_typed(args.file), note)
    groups = (Group(post.row, [post.text], {}) for post in posts)
    from copydesk.news.reader import Reader
    from copydesk.news.restyle import restyle_texts

    model, reader = rewriting.load_rewriter(args, "news", "tweet"), Reader.load(args.classifier)
    reasons, total = Counter[str](), 0
    for window in rewriting.windows(groups, args.file):
        lines = [line for (line,) in window]
        for line, one in zip(lines, restyle_texts(model, reader, lines, args.to), strict=True):
            rewriting.show(
                args, one.text, one.sentences, source=line, left_out=one.left_out or None
            )
            reasons.update([one.left_out] if one.left_out else [])
        total += len(lines)
    rewriting.report_left_out(reasons, total)
