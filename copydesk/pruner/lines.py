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
    """Each line within its budget. A sentence is outlined once, however many are tried."""
    fill = partial(_prune, model, style=settings.style, known={})
    limit = min(model.config.positions, MAX_PRUNED_TOKENS)
    return shorten_in_parts(lines, settings, fill, expand=False, limit=limit)


def _prune(
    model: Pruner, parts: Sequence[Part], style: str, known: dict[tuple[Token, ...], Outline]
) -> None:
    new = [
        source for source in dict.fromkeys(tuple(p.source) for p in parts) if source not in known
    ]
    known.update(zip(new, outlines(model, new, style), strict=True))
    for part in parts:
        outline = known[tuple(part.source)]
        part.source, kept = prune(part.source, outline, part.budget, style, part.is_last)
        part.output, part.is_phrase = kept, all(outline.parent[i] != i for i in kept)
