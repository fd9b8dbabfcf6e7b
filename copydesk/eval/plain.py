"""BLEU (Papineni et al., 2002) and ROUGE (Lin, 2004) from top to bottom.

Both compare a system's output, the hypothesis, with references that people wrote. Texts arrive
here as lists of tokens, and scores run from 0 to 100. The rest of this package is the fast version,
which the tests hold to this one. It also tokenizes, stems and smooths.
"""

import math
from collections import Counter
from collections.abc import Sequence

Text = Sequence[str]
Scores = tuple[float, float, float]  # precision, recall and F1


def ngrams(text: Text, n: int) -> Counter[tuple[str, ...]]:
    """Each run of n tokens, counted: a b a b, 2 -> {(a, b): 2, (b, a): 1}."""
    return Counter(tuple(text[i : i + n]) for i in range(len(text) - n + 1))


def matches(hypothesis: Text, references: Sequence[Text], n: int) -> int:
    """The hypothesis's n-grams that match. None counts more often than one reference has it."""
    most: Counter[tuple[str, ...]] = Counter()
    for reference in references:
        most |= ngrams(reference, n)
    return (ngrams(hypothesis, n) & most).total()


def bleu(hypotheses: Sequence[Text], references: Sequence[Sequence[Text]]) -> float:
    """A corpus's BLEU: the geometric mean of its 1- to 4-gram precisions, less if it is short."""
    lines = list(zip(hypotheses, references, strict=True))
    precisions = []
    for n in (1, 2, 3, 4):
        matched = sum(matches(hypothesis, own, n) for hypothesis, own in lines)
        if not matched:
            return 0
        precisions.append(matched / sum(ngrams(text, n).total() for text in hypotheses))

    # Precision alone would reward saying little. So each hypothesis is measured against the
    # reference closest to it in length, or the shorter of two as close.
    length = expected = 0
    for hypothesis, own in lines:
        length += len(hypothesis)
        expected += min((abs(len(text) - len(hypothesis)), len(text)) for text in own)[1]
    brevity_penalty = min(1, math.exp(1 - expected / length))
    return 100 * brevity_penalty * math.prod(precisions) ** (1 / 4)


def rouge_n(hypothesis: Text, reference: Text, n: int) -> Scores:
    """ROUGE-N: the shared n-grams, as a share of each text's."""
    shared = matches(hypothesis, [reference], n)
    return _scores(shared, ngrams(hypothesis, n).total(), ngrams(reference, n).total())


def rouge_l(hypothesis: Text, reference: Text) -> Scores:
    """ROUGE-L: the longest common subsequence, as a share of each text."""
    return _scores(lcs_length(hypothesis, reference), len(hypothesis), len(reference))


def lcs_length(a: Text, b: Text) -> int:
    """The most tokens that two texts have in the same order, gaps allowed: a b c d, a c e -> 2."""
    # table[i][j] is the answer for a[:i] and b[:j].
    table = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            if x == y:
                table[i + 1][j + 1] = table[i][j] + 1
            else:
                table[i + 1][j + 1] = max(table[i][j + 1], table[i + 1][j])
    return table[-1][-1]


def _scores(shared: int, in_hypothesis: int, in_reference: int) -> Scores:
    if not shared:
        return 0, 0, 0
    precision, recall = 100 * shared / in_hypothesis, 100 * shared / in_reference
    return precision, recall, 2 * precision * recall / (precision + recall)
