"""Shortening lines of raw text, with whichever model can."""

from collections.abc import Iterable, Iterator

from copydesk.bpe.words import batches
from copydesk.dae import lines as dae_lines
from copydesk.dae.model import Compressor
from copydesk.editor import lines as editor_lines
from copydesk.editor.model import Editor
from copydesk.errors import InputError
from copydesk.models.folder import Model
from copydesk.pruner import lines as pruner_lines
from copydesk.pruner.model import Pruner
from copydesk.text.budget import Compressed, Settings

# Lines are read this many characters at a time, and sorted by length within that window.
WINDOW_CHARACTERS = 1 << 18


def compress_stream(
    model: Model, lines: Iterable[str], settings: Settings, window: int = WINDOW_CHARACTERS
) -> Iterator[Compressed]:
    """Each line with its compression, in order and in constant memory."""
    if not isinstance(model, Editor | Compressor | Pruner):
        raise InputError("this model cannot compress; write, prune and dae can")
    if isinstance(model, Compressor) and settings.style != "sentence":
        raise InputError(f"style {settings.style!r} needs a model such as write or prune")
    if settings.keep and not isinstance(model, Editor):
        raise InputError("keep needs a model such as write, the default")
    for batch in batches(lines, window):
        if isinstance(model, Editor):
            yield from editor_lines.shorten_lines(model, batch, settings)
        elif isinstance(model, Pruner):
            yield from pruner_lines.shorten_lines(model, batch, settings)
        else:
            yield from dae_lines.shorten_lines(model, batch, settings)


def compress_lines(model: Model, lines: Iterable[str], settings: Settings) -> list[str]:
    """The compression of each line, as text alone."""
    return [one.text for one in compress_stream(model, lines, settings)]
