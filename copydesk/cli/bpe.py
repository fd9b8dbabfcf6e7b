"""`copydesk bpe`: learn a tokenizer, and turn lines into tokens and back."""

import argparse
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk.cli import options
from copydesk.cli.output import print_text
from copydesk.errors import InputError
from copydesk.text.files import name_of, read_lines

if TYPE_CHECKING:
    from copydesk.bpe import BPE

_BATCH_CHARACTERS = 1 << 19
_SURROGATE = re.compile("[\ud800-\udfff]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `bpe`."""
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    learn = actions.add_parser("learn", help="learn codes from text")
    options.add_inputs(learn)
    learn.add_argument(
        "--vocab-size",
        type=int,
        default=16000,
        metavar="N",
        help="tokens, the 256 bytes included (default: %(default)s)",
    )
    learn.add_argument("--out", type=Path, metavar="CODES", help="default: standard output")
    for name, summary in (("encode", "text to tokens"), ("decode", "tokens to text")):
        action = actions.add_parser(name, help=f"{summary}, line by line")
        options.add_input(action)
        action.add_argument(
            "--codes",
            type=Path,
            required=True,
            help="a file from `bpe learn`, fastBPE or subword-nmt",
        )
        action.add_argument("--ids", action="store_true", help="tokens are numbers, not pieces")


def run(args: argparse.Namespace) -> None:
    """Learn codes, or encode or decode each line with them."""
    # Imported late, so that `--help` does not wait for numba.
    from copydesk.bpe import BPE

    if args.action == "learn":
        options.check_output(args.out, options.CODES, *args.files)
        bpe = BPE.learn((line for file in args.files for line in read_lines(file)), args.vocab_size)
        if args.out:
            bpe.save(args.out)
        else:
            sys.stdout.write(bpe.codes())
    elif args.action == "encode":
        _encode(BPE.load(args.codes), args.file, args.ids)
    else:
        _decode(BPE.load(args.codes), args.file, args.ids)


def _encode(bpe: "BPE", file: str, as_ids: bool) -> None:
    from copydesk.bpe.words import batches

    for batch in batches(read_lines(file), 1 if options.is_typed(file) else _BATCH_CHARACTERS):
        if as_ids:
            lines = [" ".join(map(str, ids)) for ids in bpe.encode_batch(batch)]
        else:
            lines = [" ".join(pieces) for pieces in bpe.segment_batch(batch)]
        for line in lines:  # The pieces of imported codes are raw text.
            print_text(line)


def _decode(bpe: "BPE", file: str, as_ids: bool) -> None:
    for number, line in enumerate(read_lines(file), 1):
        try:
            if as_ids:
                text = bpe.decode(map(_parse_id, line.split()))
            else:
                # Imported codes keep tabs and other white space inside their pieces.
                text = bpe.join([piece for piece in line.split(" ") if piece])
            if "\n" in text:
                raise InputError("the tokens hold a line feed, which would make two lines of one")
        except InputError as error:
            raise InputError(f"{name_of(file)}, line {number}: {error}") from error
        # Half of a surrogate pair can be decoded, but not written as UTF-8.
        print_text(_SURROGATE.sub("\ufffd", text))


def _parse_id(field: str) -> int:
    try:
        return int(field)
    except ValueError:
        raise InputError(f"{field[:40]!r} is not an id; for pieces, leave out --ids") from None
