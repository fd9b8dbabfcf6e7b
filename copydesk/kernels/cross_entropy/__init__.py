"""From a chunk of logits to its losses and, in the same memory, their gradient."""

from copydesk.kernels.support.shapes import Shapes

FORWARD = Shapes("cross_entropy", logits="R V", targets="R", sums="R 2")
