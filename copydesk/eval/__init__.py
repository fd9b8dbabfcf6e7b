"""Scores of text against references. Everything here takes strings and runs without torch.

Reading order: `corpus` turns texts into token ids, `overlap` counts what two texts share,
`rouge` and `bleu` turn counts into scores, and `significance` says how far to trust them.
"""

from copydesk.eval.rouge import Rouge, RougeScore, corpus_rouge, sentence_rouge

__all__ = ["Rouge", "RougeScore", "corpus_rouge", "sentence_rouge"]
