"""Shortening lines of raw text: budgets, sentences, batches, and the way back to text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from copydesk.models.compressor import Compressor
from copydesk.models.decoding import rewrite
from copydesk.models.folder import Model
from copydesk.text.errors import InputError
from copydesk.text.sentences import share_budget, split_long, split_sentences, without_dateline
from copydesk.text.tokens import Token, count_words, detokenize, tokenize, words_in

# Lines are read this many characters at a time, and sorted by length within that window.
WINDOW_CHARACTERS = 1 << 19
BATCH_HYPOTHESES = 512
MAX_BEAM = 256
# The countdown is trained on sentences; it is never set to more than this many times the source.
MAX_GROWTH = 4


@dataclass(frozen=True)
class Settings:
    words: int | None = None
    ratio: float = 0.5  # used when `words` is None
    style: str = "sentence"
    beam: int | None = None  # None is the model's own
    expand: bool = False  # a budget longer than the line is a length to aim for (section 5.6)
    force_end: bool = True

    def __post_init__(self) -> None:
        for name, value in (("words", self.words), ("beam", self.beam)):
            if value is not None and not (isinstance(value, Integral) and value >= 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}")
        if not (isinstance(self.ratio, Real) and 0 < self.ratio < math.inf):
            raise InputError(f"ratio must be a number above 0, not {self.ratio!r}")
        if self.style != "sentence":
            raise InputError(f"style {self.style!r}: these models write only the style 'sentence'")
        if (self.beam or 1) > MAX_BEAM:
            raise InputError(f"beam must be at most {MAX_BEAM}, not {self.beam}")

    def budget(self, line: str) -> int:
        return self.words or max(1, round(self.ratio * count_words(line)))


def compress_stream(
    model: Model, lines: Iterable[str], settings: Settings, window: int = WINDOW_CHARACTERS
) -> Iterator[tuple[str, str]]:
    """Each line with its compression, in order and in constant memory."""
    if not isinstance(model, Compressor):
        raise InputError("this model is a transformer; compressing needs a compressor, such as dae")
    pending: list[str] = []
    size = 0
    for line in lines:
        pending.append(line)
        size += len(line) + 16
        if size >= window:
            yield from zip(pending, _compress(model, pending, settings), strict=True)
            pending, size = [], 0
    yield from zip(pending, _compress(model, pending, settings), strict=True)


def compress_lines(model: Model, lines: Iterable[str], settings: Settings) -> list[str]:
    return [output for _, output in compress_stream(model, lines, settings)]


def _compress(model: Compressor, lines: Sequence[str], settings: Settings) -> list[str]:
    plans = [_plan(line, settings) for line in lines]
    parts = [part for plan in plans for part in plan or ()]
    jobs = sorted((part for part in parts if part.needs_model), key=lambda part: len(part.source))
    beam = settings.beam or model.config.beam
    size = BATCH_HYPOTHESES // beam
    for start in range(0, len(jobs), size):
        batch = jobs[start : start + size]
        sources, budgets = [job.source for job in batch], [job.budget for job in batch]
        outputs = rewrite(model, sources, budgets, beam, settings.force_end)
        for job, output in zip(batch, outputs, strict=True):
            job.output = _as_sentence(output, job.source)
    return [
        (line if line.strip() else "")
        if plan is None
        else detokenize(token for part in plan for token in part.output)
        for line, plan in zip(lines, plans, strict=True)
    ]


class _Part:
    """A sentence of a line, with its share of the budget."""

    def __init__(self, source: Sequence[Token], budget: int):
        length = words_in(source)
        self.source, self.budget = source, min(budget, MAX_GROWTH * length)
        self.needs_model = self.budget not in (0, length)
        self.output = source if self.budget else []


def _plan(line: str, settings: Settings) -> list[_Part] | None:
    """The line's sentences, or None if it stays as it is."""
    length, budget = count_words(line), settings.budget(line)
    if length in (0, budget) or (length < budget and not settings.expand):
        return None
    tokens = tokenize(without_dateline(line) if budget < length else line)
    if budget < length:
        budget = min(budget, words_in(tokens))
    sentences = [part for sentence in split_sentences(tokens) for part in split_long(sentence)]
    return list(map(_Part, sentences, share_budget(budget, sentences))) if budget else []


def _as_sentence(output: list[Token], source: Sequence[Token]) -> list[Token]:
    """Start as the source does: with its spacing, and with a capital if it has one."""
    while output and (output[0].clings == "left" or output[0].key in (",", ";", ":", ".")):
        output = output[1:]
    if not output:
        return output
    output[0] = output[0]._replace(space=source[0].space)
    capital = next(token.text[0].isupper() for token in source if token.is_word)
    first = next((i for i, token in enumerate(output) if token.is_word), 0)
    text = output[first].text
    if capital and text.islower() and text.replace("-", "").isalpha():
        output[first] = output[first]._replace(text=text.capitalize())
    return output
