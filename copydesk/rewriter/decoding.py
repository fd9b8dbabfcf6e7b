"""Running a rewriter on batches of token ids."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from copydesk.errors import InputError
from copydesk.nn.search import inferring, search
from copydesk.nn.taps import batch_size
from copydesk.rewriter.drafts import Drafts, Styles
from copydesk.rewriter.model import Rewriter

BATCH, HYPOTHESES = 64, 256


Key = TypeVar("Key")


def generate_ids(
    model: Rewriter,
    sentences: Sequence[Sequence[int]],
    source_style: Styles,
    target_style: Styles,
    budgets: Sequence[int] | None = None,
    beam: int = 1,
    limit: int | None = None,
) -> list[list[int]]:
    """Each sentence's output, in at most `longest_output` and `limit` tokens; none for none."""
    if not model.decoder:
        raise InputError("this model has no decoder: it is a masked language model")
    if beam < 1:
        raise InputError(f"beam must be 1 or more, not {beam}")
    if budgets is not None and (len(budgets) != len(sentences) or min(budgets, default=1) < 1):
        raise InputError(f"{len(sentences)} texts need as many budgets, each 1 or more")
    if not sentences:
        return []
    with searching(model):
        drafts = Drafts(model, sentences, source_style, target_style, budgets)
        drafts.limits = np.minimum(drafts.limits, limit or drafts.limits)
        found = search(drafts, beam)
    return [drafts.ids(b, columns).tolist() for b, columns in enumerate(found)]


def batches_by_length(lengths: Mapping[Key, int], beam: int = 1) -> Iterator[list[Key]]:
    """The keys, some at a time, with those of like length together. A trace takes them in order."""
    size = batch_size(min(BATCH, max(HYPOTHESES // beam, 1)))
    keys = sorted(lengths, key=lengths.__getitem__) if size > 1 else list(lengths)
    return (keys[i : i + size] for i in range(0, len(keys), size))


@contextmanager
def searching(model: Rewriter) -> Iterator[None]:
    """The context of a search: dropout is off, in the middle of training too."""
    training = model.training
    try:
        with inferring((model.eval() if training else model).device):
            yield
    finally:
        if training:
            model.train()
