"""The fast compressor: one pass of an encoder, and a knapsack.

A *pruning* is a sentence less some branches of its tree. An *outline* says what each pruning costs:
it gives every token a parent, a *worth* (how much a reader would miss it) and a *tie* (the chance
that its parent cannot do without it).

Reading order: `outline`; `teacher/`, which makes outlines from parses; `model`, which learns them
from `corpus` and `examples`. At run time `lines` calls `outlining` and its `guard`, then
`rendering`, which searches with `knapsack` and punctuates with `separators`.
"""
