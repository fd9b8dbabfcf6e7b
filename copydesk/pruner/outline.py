"""A sentence's outline: every way to shorten it, in five facts a token.

    The  firm  denied  that  the  plant  leaked  on  Monday
     \\___/ \\____/ | \\_________________________/ \\__/ \\__/
                 root

A pruning keeps a token only with its parent. It starts at the root, or else at a noun.
"""

from typing import NamedTuple

import numpy as np

# What a headline does to a verb: nothing, "sinks" or "sink" for "sank", and "to" for "will".
FORMS = ("", "VBZ", "VBP", "to")


class Outline(NamedTuple):
    """Five arrays, each [S]. From a parse, a chance is 0 or 1; from a model, it lies between."""

    parent: np.ndarray  # the root is its own
    tied: np.ndarray  # the chance that the parent cannot do without it
    standalone: np.ndarray  # the chance that it heads a noun phrase which can stand alone
    worth: np.ndarray  # from 0 to 1: how much a reader would miss it
    form: np.ndarray  # an index of FORMS

    def is_under(self, i: int, top: int) -> bool:
        """Whether token i is on the branch that starts at `top`."""
        while i != top and self.parent[i] != i:
            i = self.parent[i]
        return i == top
