"""`copydesk brief`: turn an event's posts into a short report with sources."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from copydesk import DEFAULT_MODEL
from copydesk.cli import options, rewriting
from copydesk.cli.output import note, progress
from copydesk.text.exports import read_export
from copydesk.text.exports.times import parse_limit
from copydesk.text.files import name_of, write_atomically


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `brief`."""
    parser.epilog = "FILE holds posts as plain lines, a table, a workbook or JSON, packed or not."
    options.add_inputs(parser, "one event; default: standard input")
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object")
    parser.add_argument("--sentences", type=int, default=4, metavar="N", help="at most; default 4")
    parser.add_argument("--about", metavar="TEXT", help="only the posts with these words")
    parser.add_argument("--until", metavar="TIME", help="only the posts up to this time, in UTC")
    parser.add_argument("--html", type=Path, metavar="OUT", help="also write the report as a page")
    options.add_column(parser)
    options.add_time_column(parser)
    options.add_classifier(parser)


def run(args: Namespace) -> None:
    """Print the report as text or JSON, and write its page if one was asked for."""
    until = parse_limit(args.until or "", "--until")
    options.check_output(args.html, options.PAGE, *args.files)
    posts, notes = read_export(args.files, args.column, args.time_column, args.date_order)
    for line in notes:
        note(line)
    from copydesk.briefing.desk import Desk
    from copydesk.briefing.report import report
    from copydesk.english.posts.reader import Reader
    from copydesk.pages.brief import brief_page
    from copydesk.pages.brief_text import brief_text

    desk = Desk.of(rewriting.load_rewriter(args), lambda: options.load_model(args, DEFAULT_MODEL))
    classifier = Reader.load(args.classifier).classifier
    brief = report(desk, classifier, posts, args.sentences, args.about, until, progress)
    if args.html:
        names = [Path(name_of(file)).name for file in args.files]
        filters = [f"about {args.about}"] if args.about else []
        filters += [f"until {until:%Y-%m-%d %H:%M} UTC"] if until else []
        write_atomically(args.html, brief_page(brief, names, filters).encode(errors="replace"))
    print(json.dumps(brief.as_json()) if args.json else brief_text(brief))
