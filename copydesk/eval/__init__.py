"""Scores of text against references. Everything here takes strings and runs without torch.

Start at `plain`, which has BLEU and ROUGE on one page. In the fast version `corpus` and
`tokenizers` turn texts into ids, `overlap` counts what two texts share, and `rouge` and `bleu` turn
counts into scores. `significance` says how far to trust them.

The papers' tables come from `compression`, `paragraphs` and `extraction`, and their human ratings
from `sheets` and `agreement`.
"""

from copydesk.eval.bleu import Bleu, corpus_bleu, sentence_bleu
from copydesk.eval.rouge import Rouge, RougeScore, corpus_rouge, sentence_rouge
from copydesk.eval.significance import bootstrap_interval, paired_bootstrap, paired_t_test

__all__ = [
    "Bleu",
    "Rouge",
    "RougeScore",
    "bootstrap_interval",
    "corpus_bleu",
    "corpus_rouge",
    "paired_bootstrap",
    "paired_t_test",
    "sentence_bleu",
    "sentence_rouge",
]
