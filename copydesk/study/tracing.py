"""Running a model on one text as the commands do, and keeping all that it computed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from copydesk.editor.model import Editor
from copydesk.errors import InputError
from copydesk.models.compress import compress_lines
from copydesk.models.folder import Model
from copydesk.models.generation import generate
from copydesk.news.restyle import restyle_texts
from copydesk.nn.taps import Hook, tapping, tell
from copydesk.rewriter.model import Rewriter
from copydesk.study.recorder import Pass, Recorder
from copydesk.text.budget import Settings

# Every activation of every step is kept, so memory grows with the square of the length.
MAX_CHARACTERS = 1000
SHORTER = "shorter"


@dataclass(frozen=True)
class Trace:
    """A model's output with all its activations. It unpacks as `output, activations`."""

    output: str
    # One for each sentence, and one more where a rewriter searched again. Empty if none ran.
    passes: list[Pass]

    @property
    def activations(self) -> dict[str, Tensor]:
        """The activations of the first pass, by name."""
        return self.passes[0].activations if self.passes else {}

    def __iter__(self) -> Iterator[Any]:
        return iter((self.output, self.activations))


def trace(model: Model, text: str, hook: Hook | None, settings: Settings, to: str) -> Trace:
    """Run the model on one text, and record each pass."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; a trace takes {MAX_CHARACTERS:,}")
    recorder = Recorder(hook)
    with tapping(recorder.on_value, recorder.on_event):
        (output,) = outputs(model, [text], settings, to)
    return Trace(output, recorder.passes)


def compresses(model: Model, settings: Settings, to: str) -> bool:
    """Whether this run shortens. An editor restyles, unless it is asked for something shorter."""
    if isinstance(model, Editor):
        return to == SHORTER or settings != Settings()
    return not isinstance(model, Rewriter)


def outputs(model: Model, texts: list[str], settings: Settings, to: str = "news") -> list[str]:
    """The texts compressed or rewritten, as suits the model. An encoder alone only reads them."""
    if compresses(model, settings, to):
        if to not in ("news", SHORTER):
            raise InputError(f"compressing has no style {to!r}")
        return compress_lines(model, texts, settings)
    assert isinstance(model, Rewriter)
    restyles = model.countdown is None and {"news", "tweet"} <= set(model.styles)
    taken = ("words", "beam") if model.decoder and not restyles else ()
    for name, value in vars(settings).items():
        if name not in taken and value != getattr(Settings, name):
            raise InputError(f"this model takes no {name}")
    if not model.decoder:
        framed = model.framed(model.subwords.encode(texts), [0] * len(texts))
        with torch.no_grad():
            model.encode(framed)
        tell("read", model.subwords.labels(framed.ids[: framed.segments.longest].tolist()))
        return texts
    if restyles:
        return [item.printed for item in restyle_texts(model, texts, to)]
    budgets = [settings.words] * len(texts) if settings.words else None
    source = next((style for style in model.styles if style != to), to)
    return generate(model, texts, source, to, budgets, settings.beam or 1)
