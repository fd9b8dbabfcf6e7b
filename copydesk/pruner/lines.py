"""Shortening lines of raw text with the pruner."""

from collections.abc import Sequence
from functools import partial

from copydesk.english.parts import Part, shorten_in_parts
from copydesk.pruner.model import Pruner
from copydesk.pruner.outline import Outline
from copydesk.pruner.outlining import outlines
from copydesk.pruner.rendering import prune
from copydesk.text.budget import Compressed, Settings
from copydesk.text.tokens import Token

MAX_PRUNED_TOKENS = 256


def shorten_lines(model: Pruner, lines: Sequence[str], settings: Settings) -> list[Compressed]:
    """A sentence is outlined once, however many budgets are tried on it."""
    fill = partial(_prune, model, style=settings.style, known={})
    limit = min(model.config.positions, MAX_PRUNED_TOKENS)
    return shorten_in_parts(lines, settings, fill, expand=False, limit=limit)


def _prune(
    model: Pruner, jobs: Sequence[Part], style: str, known: dict[tuple[Token, ...], Outline]
) -> None:
    new = [source for source in dict.fromkeys(tuple(j.source) for j in jobs) if source not in known]
    known.update(zip(new, outlines(model, new, style), strict=True))
    for job in jobs:
        outline = known[tuple(job.source)]
        job.source, kept = prune(job.source, outline, job.budget, style, job.is_last)
        job.output, job.is_phrase = kept, all(outline.parent[i] != i for i in kept)
