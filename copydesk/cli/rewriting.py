"""What `restyle`, `merge` and `write` share."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from copydesk.cli import options
from copydesk.cli.output import print_text, progress
from copydesk.text.files import name_of
from copydesk.text.groups import Group

if TYPE_CHECKING:
    from copydesk.english.posts.reader import Reader
    from copydesk.news.sentence import Sentence
    from copydesk.rewriter.model import Rewriter

# Texts that are rewritten together. Memory follows this, not the file.
WINDOW = 2048


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the input, the model and `--json`."""
    options.add_input(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line")


def load_rewriter(args: Namespace, *styles: str) -> Rewriter:
    """The model of `--model`, which must be a rewriter that knows these styles."""
    from copydesk.news.plain import as_rewriter

    return as_rewriter(options.load_model(args), *styles)


def own_reader(args: Namespace) -> Reader | None:
    """The user's own filter of posts, if there is one."""
    from copydesk.english.posts.reader import Reader

    return Reader.load(args.classifier) if args.classifier else None


def windows(groups: Iterable[Group], path: str) -> Iterator[list[list[str]]]:
    """The groups' texts, some at a time. Someone who is typing gets each answer at once."""
    from copydesk.english.posts.reader import check_group, check_length

    size = 1 if options.is_typed(path) else WINDOW
    window: list[list[str]] = []
    count = 0
    for group in progress(groups, name_of(path)):
        check_group(group.texts, f"{name_of(path)}, line {group.line}")
        for offset, text in enumerate(group.texts):
            line = group.line if group.fields else group.line + offset  # JSON has one line a group.
            check_length(text, f"{name_of(path)}, line {line}")
        window.append(group.texts)
        count += max(len(group.texts), 1)
        if count >= size:
            yield window
            window, count = [], 0
    if window:
        yield window


def show(args: Namespace, text: str, sentences: Sequence[Sentence], **more: Any) -> None:
    """Print one output: its text, or with `--json` also its sentences and `more`."""
    if not args.json:
        print_text(text)
        return
    details = [sentence._asdict() for sentence in sentences]
    print(json.dumps({"text": text, "sentences": details, **more}))


def report_left_out(reasons: Counter[str], total: int) -> None:
    """Say on standard error how many tweets were left out for each reason, if any were."""
    if reasons:
        causes = ", ".join(f"{n:,} {reason}" for reason, n in sorted(reasons.items()))
        print(f"left out {reasons.total():,} of {total:,} tweets: {causes}", file=sys.stderr)
