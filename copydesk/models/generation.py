"""Running a rewriter: text in, text out."""

from collections.abc import Sequence

from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.model import Rewriter
from copydesk.text.tokens import count_words, first_words


def generate(
    model: Rewriter,
    texts: Sequence[str],
    source_style: str,
    target_style: str,
    budgets: Sequence[int] | None = None,
    beam: int = 1,
) -> list[str]:
    """One batch. An output has at most its budget of words, if one is given."""
    if isinstance(texts, str):
        raise TypeError("expected a list of texts, not one string")
    styles = model.style(source_style), model.style(target_style)
    sentences = model.subwords.encode(text.strip() for text in texts)
    outputs = [
        model.subwords.decode(i) for i in generate_ids(model, sentences, *styles, budgets, beam)
    ]
    # The search counts words by tokens, and misses a rare kind of space that is written in bytes.
    return [
        first_words(output, budgets[n]) if budgets and count_words(output) > budgets[n] else output
        for n, output in enumerate(outputs)
    ]
