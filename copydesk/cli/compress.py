"""copydesk compress"""

import json
from argparse import ArgumentParser, Namespace

from copydesk import DEFAULT_MODEL, load
from copydesk.cli import options
from copydesk.cli.output import note, print_text
from copydesk.text.diff import marked
from copydesk.text.exports import read_texts
from copydesk.text.tokens import count_words


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "With no budget it aims at half, and stays longer where the truth needs that."
    options.add_input(parser)
    options.add_column(parser)
    options.add_budget(parser)
    parser.add_argument(
        "--model",
        metavar="NAME|DIR",
        help="write (default), the faster prune, a folder, or the paper's dae",
    )
    parser.add_argument(
        "--keep", action="append", default=[], metavar="TEXT", help="words that must stay"
    )
    parser.add_argument("--diff", action="store_true", help="the source, with [-deleted-] words")
    options.add_device(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line")


def run(args: Namespace) -> None:
    typed = options.is_typed(args.file)  # Someone is waiting after each line.
    lines = (row.text for row in read_texts(args.file, args.column, typed, note, any_length=True))
    from copydesk.editor.model import Editor
    from copydesk.models.compress import WINDOW_CHARACTERS, compress_stream
    from copydesk.text.budget import Settings

    keep = tuple(args.keep)
    settings = Settings(args.words, args.ratio, args.style, args.beam, chars=args.chars, keep=keep)
    model = load(args.model or DEFAULT_MODEL, args.device, args.backend)
    has_budget = settings.is_limited or not isinstance(model, Editor)
    phrases = total = 0
    for one in compress_stream(model, lines, settings, 1 if typed else WINDOW_CHARACTERS):
        phrases, total = phrases + one.is_phrase, total + 1
        if args.json:
            budget = (args.chars or settings.budget(one.source)) if has_budget else None
            fields = {"source": one.source, "text": one.text, "words": count_words(one.text)}
            fields |= {"budget": budget, "outcome": one.outcome}
            fields |= {"diff": marked(one.source, one.text)} if args.diff else {}
            print(json.dumps(fields, ensure_ascii=False))
        else:
            print_text(marked(one.source, one.text) if args.diff else one.text)
    if phrases:
        cause = "no true sentence fitted the budget, so a phrase stands"
        note(f"in {phrases:,} of {total:,} lines {cause}")
