"""Shortening lines of raw text: budgets, sentences, batches, and the way back to text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from numbers import Integral, Real

from copydesk.models.compressor import Compressor
from copydesk.models.decoding import Choice, rewrite
from copydesk.models.folder import Model
from copydesk.text.errors import InputError
from copydesk.text.sentences import share_budget, split_long, split_sentences, without_dateline
from copydesk.text.tokens import Token, count_words, detokenize, first_words, tokenize, words_in
from copydesk.text.units import balance

# Lines are read this many characters at a time, and sorted by length within that window.
WINDOW_CHARACTERS = 1 << 19
BATCH_HYPOTHESES = 512
MAX_BEAM, MAX_RATIO = 256, 100
# The countdown is trained on sentences; it is never set to more than this many times the source.
MAX_GROWTH = 4


@dataclass(frozen=True)
class Settings:
    words: int | None = None
    ratio: float = 0.5  # used when `words` is None
    style: str = "sentence"
    beam: int | None = None  # None is the model's own
    expand: bool = False  # a budget longer than the line is a length to aim for (section 5.6)
    constrained: bool = True  # false only to measure the countdown: budgets may then be passed

    def __post_init__(self) -> None:
        for name, value in (("words", self.words), ("beam", self.beam)):
            if value is not None and not (isinstance(value, Integral) and value >= 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}")
        if not (isinstance(self.ratio, Real) and 0 < self.ratio <= MAX_RATIO):
            raise InputError(f"ratio must be above 0 and at most {MAX_RATIO}, not {self.ratio!r}")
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


@dataclass
class _Part:
    """A sentence of a line, with its share of the budget."""

    source: Sequence[Token]
    budget: int
    output: Sequence[Choice] = ()


def _compress(model: Compressor, lines: Sequence[str], settings: Settings) -> list[str]:
    plans = [_plan(line, settings) for line in lines]
    jobs = [part for plan in plans for part in plan or () if part.budget and not part.output]
    jobs.sort(key=lambda part: len(part.source))
    beam = settings.beam or model.config.beam
    size = max(BATCH_HYPOTHESES // beam, 1)
    for start in range(0, len(jobs), size):
        batch = jobs[start : start + size]
        sources, budgets = [job.source for job in batch], [job.budget for job in batch]
        outputs = rewrite(model, sources, budgets, beam, settings.constrained)
        for job, output in zip(batch, outputs, strict=True):
            job.output = output
    return [
        (line if line.strip() else "") if plan is None else _render(plan, settings.constrained)
        for line, plan in zip(lines, plans, strict=True)
    ]


def _plan(line: str, settings: Settings) -> list[_Part] | None:
    """The line's sentences, or None if it stays as it is."""
    length, budget = count_words(line), settings.budget(line)
    if length in (0, budget) or (length < budget and not settings.expand):
        return None
    tokens = tokenize(without_dateline(line) if budget < length else line)
    if not words_in(tokens):
        tokens = tokenize(line)
    budget = min(budget, words_in(tokens) * (1 if budget < length else MAX_GROWTH))
    sentences = [part for sentence in split_sentences(tokens) for part in split_long(sentence)]
    return [
        _Part(source, share, range(len(source)) if share == words_in(source) else ())
        for source, share in zip(sentences, share_budget(budget, sentences), strict=True)
    ]


def _render(parts: Sequence[_Part], within_budget: bool) -> str:
    """The parts' outputs as one line. A quotation may open in one and close in another."""
    tokens, kept, start = [token for part in parts for token in part.source], [], 0
    for part in parts:
        own = []
        for choice in part.output:
            if isinstance(choice, Token):
                tokens.append(choice)
            own.append(len(tokens) - 1 if isinstance(choice, Token) else start + choice)
        own = list(dropwhile(lambda i: _cannot_open(tokens[i]), own))
        if (first := next((i for i in own if tokens[i].is_word), None)) is not None:
            tokens[first] = _capitalised_like(tokens[first], part.source)
        kept += own
        start += len(part.source)
    text = detokenize(tokens[i] for i in balance(tokens, kept))
    if not count_words(text):  # All that was kept was a bracket such as -lrb-.
        text = detokenize(tokens[:start])
    elif not within_budget:
        return text
    # Without a copy head, an id may be restored as a token that costs more than was counted.
    budget = sum(part.budget for part in parts)
    return text if count_words(text) <= budget else first_words(text, budget)


def _cannot_open(token: Token) -> bool:
    return token.clings == "left" or token.key in (",", ";", ":", ".")


def _capitalised_like(token: Token, source: Sequence[Token]) -> Token:
    """A plain lower-case word gets a capital if the source's first word has one."""
    capital = next((t.text[0].isupper() for t in source if t.is_word), False)
    plain = token.text.islower() and token.text.replace("-", "").isalpha()
    return token._replace(text=token.text.capitalize()) if capital and plain else token
