"""copydesk compress"""

import json
from argparse import ArgumentParser, Namespace

from copydesk import DEFAULT_COMPRESSOR, load
from copydesk.cli import options
from copydesk.cli.output import note, print_text
from copydesk.text.exports import read_texts
from copydesk.text.tokens import count_words


def add_arguments(parser: ArgumentParser) -> None:
    options.add_input(parser)
    options.add_column(parser)
    options.add_budget(parser)
    parser.add_argument(
        "--model",
        metavar="NAME|DIR",
        help="prune (default), a folder, or the paper's dae, which also lengthens a line",
    )
    options.add_device(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line")


def run(args: Namespace) -> None:
    typed = options.is_typed(args.file)  # Someone is waiting after each line.
    lines = (row.text for row in read_texts(args.file, args.column, typed, note, any_length=True))
    from copydesk.models.compress import WINDOW_CHARACTERS, Settings, compress_stream

    settings = Settings(args.words, args.ratio, args.style, args.beam, chars=args.chars)
    model = load(args.model or DEFAULT_COMPRESSOR, args.device, args.backend)
    for line, text in compress_stream(model, lines, settings, 1 if typed else WINDOW_CHARACTERS):
        if args.json:
            budget = args.chars or settings.budget(line)
            fields = {"text": text, "words": count_words(text), "budget": budget}
            print(json.dumps({"source": line, **fields}, ensure_ascii=False))
        else:
            print_text(text)
