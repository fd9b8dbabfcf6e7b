"""Shortening lines of raw text: budgets, sentences, batches, and the way back to text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from copydesk.bpe.words import batches
from copydesk.models.budget import MAX_BEAM, Compressed, Settings, fewer_words
from copydesk.models.compressor import Compressor
from copydesk.models.decoding import Choice, rewrite
from copydesk.models.editor.lines import shorten_lines
from copydesk.models.editor.model import Editor
from copydesk.models.folder import Model
from copydesk.models.outlining import outlines
from copydesk.models.pruned import prune
from copydesk.models.pruner import Pruner
from copydesk.nn.taps import batch_size
from copydesk.text.errors import InputError
from copydesk.text.mending import cannot_open, capitalised_like
from copydesk.text.outline import Outline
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
# The countdown is trained on sentences; it is never set to more than this many times the source.
MAX_GROWTH = 4
MAX_PRUNED_TOKENS = 256
_FULL_STOP = Token(".", ".", False, "left")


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
            yield from shorten_lines(model, batch, settings)
        else:
            yield from _compress(model, batch, settings)


def compress_lines(model: Model, lines: Iterable[str], settings: Settings) -> list[str]:
    return [one.text for one in compress_stream(model, lines, settings)]


@dataclass
class _Part:
    """A sentence of a line, with its share of the budget."""

    source: Sequence[Token]
    budget: int
    is_last: bool
    output: Sequence[Choice] = ()
    is_phrase: bool = False  # the output has lost the main verb


def _compress(
    model: Compressor | Pruner, lines: Sequence[str], settings: Settings
) -> list[Compressed]:
    phrases: dict[int, bool] = {}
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
        for i, plan in plans.items():
            phrases[i] = bool(plan) and all(p.is_phrase for p in plan or () if p.budget)
        return {
            i: _render(plan, settings) if plan else lines[i] * bool(lines[i].strip())
            for i, plan in plans.items()
        }

    outputs = shorten(budgets := dict(enumerate(map(settings.budget, lines))))
    # A budget in characters is met by asking for fewer words until the text fits.
    while (chars := settings.chars) and (long := [i for i in budgets if len(outputs[i]) > chars]):
        budgets = {i: fewer_words(outputs[i], chars) for i in long}
        outputs |= dict.fromkeys(long, "")
        outputs |= shorten(budgets := {i: words for i, words in budgets.items() if words > 0})
    return [Compressed(line, outputs[i], phrases[i]) for i, line in enumerate(lines)]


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
        own = list(dropwhile(lambda i: cannot_open(tokens[i]), own))
        if (first := next((i for i in own if tokens[i].is_word), None)) is not None:
            tokens[first] = capitalised_like(tokens[first], part.source)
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
