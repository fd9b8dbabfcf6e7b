"""`copydesk merge`: fuse each group of sentences."""

from argparse import ArgumentParser, Namespace

from copydesk.cli import rewriting
from copydesk.text.files import name_of, read_lines
from copydesk.text.groups import blank_line_groups, without_json


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `merge`."""
    parser.epilog = "A blank line parts the groups."
    rewriting.add_arguments(parser)


def run(args: Namespace) -> None:
    """Print one line for each group."""
    groups = blank_line_groups(without_json(read_lines(args.file), name_of(args.file)))
    from copydesk.news.write import merge_lines

    model = rewriting.load_rewriter(args, "news", "clauses")
    for window in rewriting.windows(groups, args.file):
        for paragraph in merge_lines(model, window):
            rewriting.show(args, paragraph.text, paragraph.sentences)
