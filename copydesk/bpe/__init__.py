"""Byte-pair encoding: learning, encoding and the codes file. No torch.

Start at `plain`, the whole algorithm on one page. `tokenizer` is the class to use. It cuts text
into `words`, and does `learning` (after `counting`) and `encoding` (by `merging`) with the linked
lists of `chain` and the hash table of `lookup`. `codes` is our file format; `imported` reads those
of other tools.
"""

from copydesk.bpe.tokenizer import BPE, ImportedBPE

__all__ = ["BPE", "ImportedBPE"]
