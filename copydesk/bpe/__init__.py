"""Byte-pair encoding: learning, encoding and the codes file. No torch.

Reading order: tokenizer, words, lookup, chain, learning, merging, encoding, codes, imported.
"""

from copydesk.bpe.tokenizer import BPE, ImportedBPE

__all__ = ["BPE", "ImportedBPE"]
