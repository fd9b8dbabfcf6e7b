"""copydesk brief"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk.cli import options, rewriting
from copydesk.cli.output import note, progress
from copydesk.text.exports import read_export
from copydesk.text.exports.times import parse_limit
from copydesk.text.files import STDIN, write_atomically
from copydesk.text.visible import visible

if TYPE_CHECKING:
    from copydesk.news.briefing.brief import Brief


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "FILE holds posts as plain lines, a table, a workbook or JSON, packed or not."
    parser.add_argument(
        "files",
        nargs="*",
        default=[STDIN],
        metavar="FILE",
        help="one event; default: standard input",
    )
    rewriting.add_model(parser)
    parser.add_argument("--sentences", type=int, default=4, metavar="N", help="at most; default 4")
    parser.add_argument("--about", metavar="TEXT", help="only the posts with these words")
    parser.add_argument("--until", metavar="TIME", help="only the posts up to this time, in UTC")
    parser.add_argument("--html", type=Path, metavar="OUT", help="also write the report as a page")
    options.add_column(parser)
    options.add_time_column(parser)
    options.add_classifier(parser)


def run(args: Namespace) -> None:
    until = parse_limit(args.until or "", "--until")
    options.check_output(args.html, options.PAGE, *args.files)
    posts, notes = read_export(args.files, args.column, args.time_column, args.date_order)
    for line in notes:
        note(line)
    from copydesk.news.briefing.report import report
    from copydesk.news.reader import Reader
    from copydesk.pages.brief import brief_page

    model = rewriting.load_rewriter(args, "news", "tweet", "clauses")
    reader = Reader.load(args.classifier)
    brief = report(model, reader, posts, args.sentences, args.about, until, progress)
    if args.html:
        write_atomically(args.html, brief_page(brief).encode(errors="replace"))
    print(json.dumps(brief.as_json()) if args.json else as_text(brief))


def as_text(brief: Brief) -> str:
    from copydesk.news.briefing.brief import as_of_line, place_of

    if not brief.sentences:
        return brief.notice
    lines = [brief.text, "", f"{as_of_line(brief)} {brief.notice}"]
    for number, sentence in enumerate(brief.sentences, 1):
        lines += ["", f"Sentence {number}: {sentence.support}"]
        lines += [f"  {place_of(post)}: {post.text} {post.link}" for post in sentence.sources]
        for status in ("earlier", "feared", "denied", "unsupported"):
            if figures := [f for f in sentence.history if f.status == status]:
                listed = ", ".join(f"{f.value:,} (row {f.first.row})" for f in figures)
                lines.append(f"  {status} figures for {figures[0].measure}: {listed}")
    return "\n".join(visible(line).rstrip() for line in lines)
