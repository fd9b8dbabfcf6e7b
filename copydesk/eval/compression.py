"""Judging compressions: the trivial baselines, and one system's row of figures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from copydesk.eval.rouge import sentence_rouge
from copydesk.eval.significance import bootstrap_interval, paired_bootstrap
from copydesk.text.tokens import count_words, first_words, is_word

# Table 3 of the paper, by the source's tokens.
LENGTH_BINS = ((16, 30), (31, 45))


@dataclass(frozen=True)
class Row:
    """One system's figures on some lines: a row of the table of results."""

    system: str
    lines: int
    rouge: list[float]  # F1 of ROUGE-1, -2 and -L
    intervals: list[list[float]]  # 95%, low and high for each
    words: float  # a line
    prefixes: float  # the percentage of outputs that are just the source's first words
    # The first system's F1 less this one's, with its 95% interval and p-value by paired bootstrap.
    lead: dict[str, list[float]] | None = None


def baselines(sources: Sequence[str]) -> dict[str, list[str]]:
    """The outputs of the systems that need no model, by name."""
    return {
        "first 8 words": [first_words(line, 8) for line in sources],
        "first half": [first_words(line, max(1, round(count_words(line) / 2))) for line in sources],
        "whole text": list(sources),
    }


def is_prefix(output: str, source: str) -> bool:
    """Whether the output is just the source's first words, case, spacing and punctuation aside."""
    output, source = ("".join(c for c in s.lower() if is_word(c)) for s in (output, source))
    return source.startswith(output)


def f1_of(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
    """[N, 3] Each line's F1 of ROUGE-1, -2 and -L."""
    return sentence_rouge(outputs, references)[:, :, 2]


def judge(
    system: str,
    outputs: Sequence[str],
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    seed: int = 0,
    rival: np.ndarray | None = None,  # from `f1_of`
) -> dict[str, Row]:
    """The system's row over "all" lines, and over each length bin that has any."""
    f1 = f1_of(outputs, references)

    def lead(chosen: np.ndarray) -> dict[str, list[float]] | None:
        if rival is None:
            return None
        comparison = paired_bootstrap(rival[chosen], f1[chosen], seed)
        return {name: values.tolist() for name, values in comparison._asdict().items()}

    words = np.array([count_words(output) for output in outputs])
    prefix = np.array(list(map(is_prefix, outputs, sources)))
    tokens = np.array([len(source.split()) for source in sources])
    groups = {"all": tokens >= 0}
    groups |= {f"{low}-{high}": (low <= tokens) & (tokens <= high) for low, high in LENGTH_BINS}
    return {
        name: Row(
            system,
            int(chosen.sum()),
            f1[chosen].mean(axis=0).tolist(),
            np.transpose(bootstrap_interval(f1[chosen], seed)).tolist(),
            float(words[chosen].mean()),
            100 * float(prefix[chosen].mean()),
            lead(chosen),
        )
        for name, chosen in groups.items()
        if chosen.any()
    }
