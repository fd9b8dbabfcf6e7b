"""copydesk rewrites text as a copy desk does, and learns to from unpaired text.

Importing it is instant: torch is loaded by the first call that needs a model.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from copydesk.text.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

    from copydesk.models.compressor import SentenceEncoder
    from copydesk.models.folder import Model

__all__ = ["InputError", "compress", "load"]

DEFAULT_COMPRESSOR = "dae"


def load(
    name_or_folder: str | Path,
    device: str = "auto",
    backend: str = "auto",
    sentence_encoder: SentenceEncoder | None = None,
) -> Model:
    """A shipped model by its name, or the model in a folder."""
    from copydesk.models import folder

    return folder.load(name_or_folder, device, backend, sentence_encoder=sentence_encoder)


def compress(
    sentences: Iterable[str] | str,
    words: int | None = None,
    ratio: float = 0.5,
    style: str = "sentence",
    model: Model | str | Path | None = None,
    beam: int | None = None,
) -> list[str]:
    """Shorten each string to at most `words` words, or else to `ratio` of its own.

    A string that already fits comes back unchanged, unless `model` is given: then a longer budget
    is a length to aim for, as in the paper. A single string counts as a list of one.
    """
    from copydesk.models.compress import Settings, compress_lines
    from copydesk.models.folder import shipped_names

    settings = Settings(words, ratio, style, beam, expand=model is not None)
    lines = [sentences] if isinstance(sentences, str) else list(sentences)
    for number, line in enumerate(lines):
        if not isinstance(line, str):
            raise TypeError(f"sentences[{number}] is {type(line).__name__}, not str")
    model = DEFAULT_COMPRESSOR if model is None else model
    if isinstance(model, str | os.PathLike):
        # A folder is read afresh each time, since training may have changed it.
        model = _load_shipped(model) if model in shipped_names() else load(model)
    return compress_lines(model, lines, settings)


_load_shipped = cache(load)
