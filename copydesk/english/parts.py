"""Shortening a line a sentence at a time: sharing out its budget, and the way back to text.

Paper A's model and the pruner both work so. Each brings a function that shortens the parts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from copydesk.english.mending import cannot_open, capitalised_like
from copydesk.english.sentences import (
    share_budget,
    split_long,
    split_sentences,
    with_shorter_quotation,
    without_dateline,
    without_scraps,
)
from copydesk.english.units import balance
from copydesk.text.budget import Compressed, Settings, fewer_words
from copydesk.text.tokens import Token, count_words, detokenize, first_words, tokenize, words_in

# The countdown is trained on sentences; it is never set to more than this many times the source.
MAX_GROWTH = 4
_FULL_STOP = Token(".", ".", False, "left")


@dataclass
class Part:
    """A sentence of a line, with its share of the budget."""

    source: Sequence[Token]
    budget: int
    is_last: bool
    output: Sequence[int | Token] = ()  # places in the source, and new tokens
    is_phrase: bool = False  # the output has lost the main verb


def shorten_in_parts(
    lines: Sequence[str],
    settings: Settings,
    fill: Callable[[Sequence[Part]], None],
    expand: bool,
    limit: int,
) -> list[Compressed]:
    """`fill` sets the output of each part that it is given. A part has at most `limit` tokens.

    With `expand`, a budget longer than the line is a length to aim for.
    """
    phrases: dict[int, bool] = {}

    def shorten(budgets: dict[int, int]) -> dict[int, str]:
        plans = {i: _plan(lines[i], words, expand, limit) for i, words in budgets.items()}
        fill([p for plan in plans.values() for p in plan or () if p.budget and not p.output])
        for i, plan in plans.items():
            phrases[i] = bool(plan) and all(p.is_phrase for p in plan or () if p.budget)
        unchanged = {i: lines[i] if lines[i].strip() else "" for i in plans}
        return unchanged | {i: _render(plan, settings) for i, plan in plans.items() if plan}

    outputs = shorten(budgets := dict(enumerate(map(settings.budget, lines))))
    # A budget in characters is met by asking for fewer words until the text fits.
    while (chars := settings.chars) and (long := [i for i in budgets if len(outputs[i]) > chars]):
        budgets = {i: fewer_words(outputs[i], chars) for i in long}
        outputs |= dict.fromkeys(long, "")
        outputs |= shorten(budgets := {i: words for i, words in budgets.items() if words > 0})
    return [Compressed(line, outputs[i], phrases[i]) for i, line in enumerate(lines)]


def _plan(line: str, budget: int, expand: bool, limit: int) -> list[Part] | None:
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
        parts.append(Part(source, share, i == last, range(len(source)) if fits else ()))
    return parts


def _render(parts: Sequence[Part], settings: Settings) -> str:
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
