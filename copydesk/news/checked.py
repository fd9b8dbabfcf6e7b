"""Rewriting that can be trusted: only the source's words and glue, and every candidate checked."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from copydesk.eval.facts import Checker
from copydesk.models.folder import Model
from copydesk.models.generation import Allowance, candidates
from copydesk.models.rewriter import Rewriter
from copydesk.models.subwords import END, FIRST_TOKEN
from copydesk.text.endings import MARKS, without_marks
from copydesk.text.errors import InputError
from copydesk.text.lexicon import Lexicon
from copydesk.text.shorthand import SHORT_FORMS
from copydesk.text.words import DASH, JOINT, TAG, Word, restore

# The first candidate is greedy. Only where it fails are these searched for.
BEAM = 8
BATCH = 64
# Longer sources are unlike any in training, and are left as they are.
MAX_WORDS = 90
_IN_TWEETS = {TAG, JOINT, DASH, ":"}

Outcome = Literal["first candidate", "later candidate", "source", "quoted"]


class Rewritten(NamedTuple):
    words: list[Word]  # none if every candidate failed
    outcome: Outcome
    faults: tuple[str, ...] = ()  # of the first candidate


def as_rewriter(model: Model, *styles: str) -> Rewriter:
    if not isinstance(model, Rewriter) or not model.decoder:
        raise InputError("this model cannot rewrite; `copydesk train write` makes one that can")
    for style in styles:
        model.style(style)
    return model


def rewrite(
    model: Rewriter,
    checker: Checker,
    sources: Sequence[Sequence[Word]],
    styles: tuple[str, str],
    faults: Callable[[Sequence[Word], Sequence[Word]], list[str]],
    unbroken: Container[tuple[Word, ...]] = (),
) -> list[Rewritten]:
    """Each source's best candidate that has no faults. Those in `unbroken` become one sentence."""
    results = {tuple(source): Rewritten([], "source", ("is too long",)) for source in sources}
    pending = [source for source in results if len(source) <= MAX_WORDS]
    for beam in (1, BEAM):
        for source, outputs in _search(model, checker, pending, styles, beam, unbroken):
            for words in outputs:
                found = faults(source, words)
                first_faults = tuple(found) if beam == 1 else results[source].faults
                outcome: Outcome = "first candidate" if beam == 1 else "later candidate"
                results[source] = Rewritten([], "source", first_faults)
                if not found:
                    results[source] = Rewritten(words, outcome, first_faults)
                    break
        pending = [source for source in pending if not results[source].words]
    return [results[tuple(source)] for source in sources]


def _search(
    model: Rewriter,
    checker: Checker,
    sources: Sequence[tuple[Word, ...]],
    styles: tuple[str, str],
    beam: int,
    unbroken: Container[tuple[Word, ...]],
) -> Iterator[tuple[tuple[Word, ...], Iterator[list[Word]]]]:
    subwords, style_ids = model.subwords, (model.style(styles[0]), model.style(styles[1]))
    encoded = subwords.encode(" ".join(word.key for word in source) for source in sources)
    fitting = [
        p for p in zip(sources, encoded, strict=True) if len(p[1]) < model.config.positions - 1
    ]
    by_length = iter(sorted(fitting, key=lambda pair: len(pair[1])))
    while batch := list(islice(by_length, BATCH)):
        allowed = [
            Allowance(
                _allowed(model, checker, source, ids, styles[1]),
                *_no_early_stop(ids) if source in unbroken else (),
            )
            for source, ids in batch
        ]
        found = candidates(model, [ids for _, ids in batch], style_ids, allowed, beam)
        for (source, _), ranked in zip(batch, found, strict=True):
            yield source, (in_words(subwords.decode(i), source, checker.lexicon) for i in ranked)


def _allowed(
    model: Rewriter, checker: Checker, source: Sequence[Word], ids: list[int], style: str
) -> Counter[int]:
    """Each of the source's tokens as often as it has them; glue and marks freely."""
    free = checker.glue(source) | (_IN_TWEETS if style == "tweet" else set())
    allowed = Counter(ids)
    for mark in (TAG, JOINT):
        del allowed[model.subwords.encode([mark])[0][-1]]
    allowed.update(dict.fromkeys(model.subwords.encode([" ".join(free)])[0], len(ids)))
    allowed.update({FIRST_TOKEN + ord(mark): len(ids) for mark in MARKS})
    return allowed


def _no_early_stop(ids: list[int]) -> tuple[int, int]:
    """The source's closing token, and the last that it has only once."""
    counts = Counter(ids)
    return ids[-1], next((i for i in reversed(ids[:-1]) if counts[i] == 1), END)


def in_words(output: str, source: Sequence[Word], lexicon: Lexicon) -> list[Word]:
    """A word that was spelled out has a capital if its short form had: "Rd" -> "Road"."""
    keys = without_marks(output.split(), {word.key for word in source}, lexicon)
    capitals = {word.key for word in source if word.text.istitle() and len(word.key) > 1}
    return [
        word._replace(text=word.text.capitalize())
        if word.text in SHORT_FORMS
        and (capitals & {*SHORT_FORMS[word.key]} or not lexicon.is_common(word.key))
        else word
        for word in restore(keys, source)
    ]
