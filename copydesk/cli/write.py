"""`copydesk write`: write a news paragraph from each group of tweets."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from itertools import tee

from copydesk.cli import options, rewriting
from copydesk.cli.output import note
from copydesk.text.exports import Choices, read_groups


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `write`."""
    parser.epilog = (
        'Groups are parted by a blank line, or are JSON Lines with a "tweets" list. '
        "A table or a service's export is one group."
    )
    rewriting.add_arguments(parser)
    options.add_column(parser)
    options.add_time_column(parser)
    options.add_classifier(parser)
    parser.add_argument(
        "--paper",
        nargs="?",
        const="",
        metavar="MERGER",
        help="the paper's pipeline, which checks nothing; MERGER is a second model, for merging",
    )


def run(args: Namespace) -> None:
    """Print one paragraph for each group, then say how many tweets were left out, and why."""
    choices = Choices(args.column, args.time_column, args.date_order)
    groups = read_groups(args.file, choices, options.is_typed(args.file), note)
    from copydesk.news.plain import as_rewriter, plain_paragraphs
    from copydesk.news.write import write_paragraphs

    reader, reasons, total = rewriting.own_reader(args), Counter[str](), 0
    if args.paper is not None:
        models = [rewriting.load_rewriter(args, "news")]
        if args.paper:
            models.append(as_rewriter(options.load_model(args, args.paper), "news"))
        for window in rewriting.windows(groups, args.file):
            for text in plain_paragraphs(models, window):
                rewriting.show(args, text, [])
        return
    model = rewriting.load_rewriter(args, "news", "tweet", "clauses")
    groups, written = tee(groups)
    for window in rewriting.windows(groups, args.file):
        for paragraph in write_paragraphs(model, window, reader):
            place = next(written).place_of
            left_out = [
                {"source": place(n), "reason": why} for n, why in paragraph.left_out.items()
            ]
            cited = [s._replace(sources=tuple(map(place, s.sources))) for s in paragraph.sentences]
            rewriting.show(args, paragraph.text, cited, left_out=left_out)
            reasons.update(paragraph.left_out.values())
        total += sum(map(len, window))
    rewriting.report_left_out(reasons, total)
