"""Sizes for test cases that follow from each kernel's own blocks, and so survive a retuning."""

from copydesk.kernels.dispatch import kernel
from copydesk.kernels.support.lanes import LANES

# The constant in each `triton.py` that bounds what one step of a loop, or one program, takes.
TRITON_BLOCKS = {
    "attention": "MAX_TILE",
    "cross_entropy": "BLOCK",
    "lstm_cell": "MAX_BLOCK",
    "luong_attention": "MAX_SPAN",
}


def block_of(operation, backend):
    """Triton's block; for the others, the numba kernels' vector."""
    if backend.name == "triton":
        return getattr(kernel(operation, "triton"), TRITON_BLOCKS[operation])
    return LANES


def past_two(block):
    """Two full blocks, so that the second must build on the first, and part of a third."""
    return 2 * block + 3
