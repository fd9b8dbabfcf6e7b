"""Shortening lines of raw text with paper A's model."""

from collections.abc import Sequence
from functools import partial

from copydesk.dae.decoding import rewrite
from copydesk.dae.model import Compressor
from copydesk.english.parts import Part, shorten_in_parts
from copydesk.english.sentences import MAX_SENTENCE_TOKENS
from copydesk.nn.taps import batch_size
from copydesk.text.budget import MAX_BEAM, Compressed, Settings

BATCH_HYPOTHESES = 512


def shorten_lines(model: Compressor, lines: Sequence[str], settings: Settings) -> list[Compressed]:
    """Each line, shortened. A budget longer than the line is a length to aim for (section 5.6)."""
    fill = partial(_decode, model, settings=settings)
    return shorten_in_parts(lines, settings, fill, expand=True, limit=MAX_SENTENCE_TOKENS)


def _decode(model: Compressor, jobs: Sequence[Part], settings: Settings) -> None:
    beam = min(settings.beam or model.config.beam, MAX_BEAM)
    if (size := batch_size(BATCH_HYPOTHESES // beam)) > 1:
        jobs = sorted(jobs, key=lambda part: len(part.source))
    for start in range(0, len(jobs), size):
        batch = jobs[start : start + size]
        sources, budgets = [job.source for job in batch], [job.budget for job in batch]
        outputs = rewrite(model, sources, budgets, beam, settings.constrained)
        for job, output in zip(batch, outputs, strict=True):
            job.output = output
