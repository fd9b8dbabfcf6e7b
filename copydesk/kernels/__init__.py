"""The operations that decide the speed, one folder each.

A folder holds `reference.py`, the definition in plain torch, and fast versions of the same
functions in `cpu.py` and `triton.py`. `dispatch` chooses among them. Kernels write into buffers
that the caller owns, and know nothing of autograd: `nn/recurrence.py` strings them together.
`support/` is no operation: it holds what they share, and all use of private internals.
"""
