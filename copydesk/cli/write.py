"""copydesk write"""

from argparse import ArgumentParser, Namespace
from collections import Counter

from copydesk import DEFAULT_MODEL, load
from copydesk.cli import options, rewriting
from copydesk.text.exports import read_groups


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        'Groups are parted by a blank line, or are JSON Lines with a "tweets" list. '
        "A table or a service's export is one group."
    )
    rewriting.add_arguments(parser)
    options.add_column(parser)
    options.add_classifier(parser)
    parser.add_argument(
        "--paper",
        nargs="?",
        const="",
        metavar="MERGER",
        help="the paper's pipeline, which checks nothing; MERGER is a second model, for merging",
    )


def run(args: Namespace) -> None:
    groups = read_groups(args.file, args.column, options.is_typed(args.file))
    from copydesk.news.plain import as_rewriter, plain_paragraphs
    from copydesk.news.write import write_paragraphs

    reader, reasons, total = rewriting.own_reader(args), Counter[str](), 0
    if args.paper is not None:
        names = filter(None, [args.model or DEFAULT_MODEL, args.paper])
        models = [as_rewriter(load(name, args.device, args.backend), "news") for name in names]
        for window in rewriting.windows(groups, args.file):
            for text in plain_paragraphs(models, window):
                rewriting.show(args, text, [])
        return
    model = rewriting.load_rewriter(args, "news", "tweet", "clauses")
    for window in rewriting.windows(groups, args.file):
        for paragraph in write_paragraphs(model, window, reader):
            left_out = [{"source": n, "reason": why} for n, why in paragraph.left_out.items()]
            rewriting.show(args, paragraph.text, paragraph.sentences, left_out=left_out)
            reasons.update(paragraph.left_out.values())
        total += sum(map(len, window))
    rewriting.report_left_out(reasons, total)
