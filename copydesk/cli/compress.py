"""`copydesk compress`: shorten each line to a budget."""

import json
from argparse import ArgumentParser, Namespace

from copydesk.cli import options
from copydesk.cli.output import note, print_text
from copydesk.text.diff import marked
from copydesk.text.exports import read_texts
from copydesk.text.tokens import count_words


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `compress`."""
    parser.epilog = "With no budget it aims at half, and stays longer where the truth needs that."
    options.add_input(parser)
    options.add_column(parser)
    options.add_budget(parser)
    options.add_model(parser, "write (default), the faster prune, a folder, or the paper's dae")
    parser.add_argument(
        "--keep", action="append", default=[], metavar="TEXT", help="words that must stay"
    )
    parser.add_argument("--diff", action="store_true", help="the source, with [-deleted-] words")
    parser.add_argument("--json", action="store_true", help="one JSON object a line")


def run(args: Namespace) -> None:
    """Print each line shortened, then say how many had to become phrases."""
    typed = options.is_typed(args.file)  # Someone is waiting after each line.
    lines = (row.text for row in read_texts(args.file, args.column, typed, note, any_length=True))
    from copydesk.editor.model import Editor
    from copydesk.models.compress import WINDOW_CHARACTERS, compress_stream

    settings, model = options.budget_settings(args, *args.keep), options.load_model(args)
    has_budget = settings.is_limited or not isinstance(model, Editor)
    phrases = total = 0
    for line in compress_stream(model, lines, settings, 1 if typed else WINDOW_CHARACTERS):
        phrases, total = phrases + line.is_phrase, total + 1
        if args.json:
            budget = (args.chars or settings.budget(line.source)) if has_budget else None
            fields = {"source": line.source, "text": line.text, "words": count_words(line.text)}
            fields |= {"budget": budget, "outcome": line.outcome}
            fields |= {"diff": marked(line.source, line.text)} if args.diff else {}
            print(json.dumps(fields, ensure_ascii=False))
        else:
            print_text(marked(line.source, line.text) if args.diff else line.text)
    if phrases:
        cause = "no true sentence fitted the budget, so a phrase stands"
        note(f"in {phrases:,} of {total:,} lines {cause}")
