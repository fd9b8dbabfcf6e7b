"""What the training of every system builds on.

recipe         the base of every recipe, and `--set`
spool, store   the user's text, read once and stored as numbers; `parser` makes trees of it
order          which examples are held out, and the order of the others
examples       the base of every source of batches
tensor_files   checksummed files of weights, the one module here that inference uses
"""
