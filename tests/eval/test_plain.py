"""The fast scores against the plain ones."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from copydesk.eval import corpus_bleu, plain, sentence_rouge

# Few words, so that even 4-grams match.
texts = st.lists(st.sampled_from("ab"), max_size=12)


@given(st.lists(st.tuples(texts, st.lists(texts, min_size=1, max_size=3)), min_size=1, max_size=4))
@example([([*"abaab"], [[*"abaabba"]]), ([*"aab"], [[*"aaba"], [*"ab"]])])
def test_bleu(both_ways, lines):
    hypotheses, references = zip(*lines, strict=True)
    joined = [list(map(" ".join, own)) for own in references]
    fast = corpus_bleu(list(map(" ".join, hypotheses)), joined, mode="multi-bleu")
    assert fast.score == pytest.approx(plain.bleu(hypotheses, references))


@given(texts, texts)
def test_rouge(both_ways, hypothesis, reference):
    expected = [plain.rouge_n(hypothesis, reference, n) for n in (1, 2)]
    expected.append(plain.rouge_l(hypothesis, reference))
    (fast,) = sentence_rouge([" ".join(hypothesis)], [" ".join(reference)])
    assert fast == pytest.approx(np.array(expected))
