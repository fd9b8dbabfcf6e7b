"""Compiling with numba, and keeping the result on disk: beside the source, or in the user's cache.

numba renews a stored function only when that function's own file changes. After editing one that
other files call, run `make clean`, or the callers keep the old code.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

from copydesk.kernels.support.internals import without_reference_counts

# Options for a function that allocates nothing.
NO_ALLOCATION = without_reference_counts()


def compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator that compiles a function, and lets other threads run while it does."""
    settings = {"nogil": True, "no_cfunc_wrapper": True} | options

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(function, cache=True, **settings)
        except RuntimeError:  # A read-only install with no home folder has nowhere to cache.
            return njit(function, **settings)

    return decorate
