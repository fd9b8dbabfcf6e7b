"""Shortening lines of raw text: budgets, sentences, batches, and the way back to text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from numbers import Integral, Real

from copydesk.models.compressor import Compressor
from copydesk.models.decoding import Choice, rewrite
from copydesk.models.folder import Model
from copydesk.models.outlining import outlines
from copydesk.models.pruned import prune
from copydesk.models.pruner import Pruner
from copydesk.nn.taps import batch_size
from copydesk.text.errors import InputError
from copydesk.text.outline import STYLES, Outline
from copydesk.text.sentences import (
    MAX_SENTENCE_TOKENS,
    share_budget,
    split_long,
    split_sentences,
    with_shorter_quotation,
    without_dateline,
    without_scraps,
)
from copydesk.text.tokens import Token, count_words, detokenize, first_words, tokenize, words_in
from copydesk.text.units import balance

# Lines are read this many characters at a time, and sorted by length within that window.
WINDOW_CHARACTERS = 1 << 18
BATCH_HYPOTHESES = 512
MAX_BEAM, MAX_RATIO = 256, 100
# The countdown is trained on sentences; it is never set to more than this many times the source.
MAX_GROWTH = 4
MAX_PRUNED_TOKENS = 256
_FULL_STOP = Token(".", ".", False, "left")


@dataclass(frozen=True)
class Settings:
    words: int | None = None
    ratio: float = 0.5  # used when `words` is None
    style: str = "sentence"
    beam: int | None = None  # None is the model's own
    constrained: bool = True  # false only to measure the countdown: budgets may then be passed
    chars: int | None = None  # in place of `words` and `ratio`

    def __post_init__(self) -> None:
        for name, value in (("words", self.words), ("chars", self.chars), ("beam", self.beam)):
            if value is not None and not (isinstance(value, Integral) and value >= 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}")
        if not (isinstance(self.ratio, Real) and 0 < self.ratio <= MAX_RATIO):
            raise InputError(f"ratio must be above 0 and at most {MAX_RATIO}, not {self.ratio!r}")
        if self.words and self.chars:
            raise InputError("give words or chars, not both")
        if self.style not in STYLES:
            raise InputError(f"style must be {' or '.join(STYLES)}, not {self.style!r}")
        if (self.beam or 1) > MAX_BEAM:
            raise InputError(f"beam must be at most {MAX_BEAM}, not {self.beam}")

    def budget(self, line: str) -> int:
        """In words. For a budget in characters, the most that are worth trying."""
        if self.chars:
            fits = len(line) <= self.chars
            return count_words(line) if fits else max(1, _fewer_words(line, self.chars + 12))
        return self.words or max(1, round(self.ratio * count_words(line)))

    def truncated(self, text: str, source: str) -> str:
        """The whole words at the start of `text` that fit the budget of `source`."""
        if self.chars:
            return text if len(text) <= self.chars else text[: self.chars + 1].rpartition(" ")[0]
        budget = self.budget(source)
        return text if count_words(text) <= budget else first_words(text, budget)


def compress_stream(
    model: Model, lines: Iterable[str], settings: Settings, window: int = WINDOW_CHARACTERS
) -> Iterator[tuple[str, str]]:
    """Each line with its compression, in order and in constant memory."""
    if not isinstance(model, Compressor | Pruner):
        raise InputError(
            "this model is a transformer; compressing needs a compressor: prune or dae"
        )
    if isinstance(model, Compressor) and settings.style != "sentence":
        raise InputError(f"style {settings.style!r} needs a model such as prune, the default")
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
    is_last: bool
    output: Sequence[Choice] = ()
    is_phrase: bool = False  # the output has lost the main verb


def _compress(model: Compressor | Pruner, lines: Sequence[str], settings: Settings) -> list[str]:
    known: dict[tuple[Token, ...], Outline] = {}
    # For the paper's model, a budget longer than the line is a length to aim for (section 5.6).
    expand, limit = True, MAX_SENTENCE_TOKENS
    if isinstance(model, Pruner):
        expand, limit = False, min(model.config.positions, MAX_PRUNED_TOKENS)

    def shorten(budgets: dict[int, int]) -> dict[int, str]:
        plans = {i: _plan(lines[i], words, expand, limit) for i, words in budgets.items()}
        jobs = [p for plan in plans.values() for p in plan or () if p.budget and not p.output]
        if isinstance(model, Pruner):
            _prune(model, jobs, settings.style, known)
        else:
            _decode(model, jobs, settings)
        return {
            i: _render(plan, settings) if plan else lines[i] * bool(lines[i].strip())
            for i, plan in plans.items()
        }

    outputs = shorten(budgets := dict(enumerate(map(settings.budget, lines))))
    # A budget in characters is met by asking for fewer words until the text fits.
    while (chars := settings.chars) and (long := [i for i in budgets if len(outputs[i]) > chars]):
        budgets = {i: _fewer_words(outputs[i], chars) for i in long}
        outputs |= dict.fromkeys(long, "")
        outputs |= shorten(budgets := {i: words for i, words in budgets.items() if words > 0})
    return [outputs[i] for i in range(len(lines))]


def _fewer_words(text: str, chars: int) -> int:
    words = count_words(text)
    return min(words - 1, words * chars // len(text) + 1)


def _prune(
    model: Pruner, jobs: Sequence[_Part], style: str, known: dict[tuple[Token, ...], Outline]
) -> None:
    new = [source for source in dict.fromkeys(tuple(j.source) for j in jobs) if source not in known]
    known.update(zip(new, outlines(model, new, style), strict=True))
    for job in jobs:
        outline = known[tuple(job.source)]
        job.source, kept = prune(job.source, outline, job.budget, style, job.is_last)
        job.output, job.is_phrase = kept, all(outline.parent[i] != i for i in kept)


def _decode(model: Compressor, jobs: Sequence[_Part], settings: Settings) -> None:
    beam = min(settings.beam or model.config.beam, MAX_BEAM)
    if (size := batch_size(BATCH_HYPOTHESES // beam)) > 1:
        jobs = sorted(jobs, key=lambda part: len(part.source))
    for start in range(0, len(jobs), size):
        batch = jobs[start : start + size]
        sources, budgets = [job.source for job in batch], [job.budget for job in batch]
        outputs = rewrite(model, sources, budgets, beam, settings.constrained)
        for job, output in zip(batch, outputs, strict=True):
            job.output = output


def _plan(line: str, budget: int, expand: bool, limit: int) -> list[_Part] | None:
    """The line's sentences, or None if it stays as it is."""
    length = count_words(line)
    if length in (0, budget) or (length < budget and not expand):
        return None
    tokens = tokenize(without_dateline(line) if budget < length else line)
    if not words_in(tokens):
        tokens = tokenize(line)
    budget = min(budget, words_in(tokens) * (1 if budget < length else MAX_GROWTH))
    sentences = [part for whole in split_sentences(tokens) for part in split_long(whole, limit)]
    shares = without_scraps(share_budget(budget, sentences), sentences)
    last = max(i for i, share in enumerate(shares) if share)
    parts = []
    for i, (whole, share) in enumerate(zip(sentences, shares, strict=True)):
        source = with_shorter_quotation(whole, share)
        fits = words_in(source) <= share <= words_in(whole)
        parts.append(_Part(source, share, i == last, range(len(source)) if fits else ()))
    return parts


def _render(parts: Sequence[_Part], settings: Settings) -> str:
    """The parts' outputs as one line. A long quotation may open in one and close in another."""
    has_sentence = any(part.output and not part.is_phrase for part in parts)
    tokens, kept, start = [token for part in parts for token in part.source], [], 0
    for part in parts:
        own = []
        # A bare noun phrase is better than nothing, but beside a sentence it is a scrap.
        for choice in () if part.is_phrase and has_sentence else part.output:
            if isinstance(choice, Token):
                tokens.append(choice)
            own.append(len(tokens) - 1 if isinstance(choice, Token) else start + choice)
        own = list(dropwhile(lambda i: _cannot_open(tokens[i]), own))
        if (first := next((i for i in own if tokens[i].is_word), None)) is not None:
            tokens[first] = _capitalised_like(tokens[first], part.source)
        # If the abbreviation that ended a sentence has gone, so has its stop.
        shared_its_stop = part.source[-1].is_word and part.source[-1].text.endswith(".")
        needs_stop = not (part.is_last and (part.is_phrase or settings.style == "headline"))
        if own and shared_its_stop and needs_stop and not tokens[own[-1]].text.endswith("."):
            own.append(len(tokens))
            tokens.append(_FULL_STOP)
        kept += own
        start += len(part.source)
    text = detokenize(tokens[i] for i in balance(tokens, kept))
    if not count_words(text):  # All that was kept was a bracket such as -lrb-.
        text = detokenize(tokens[:start])
    elif not settings.constrained:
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
