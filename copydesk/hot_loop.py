"""Loops that start in the interpreter and move to numba once that pays.

Loading numba takes longer than scoring a small file does. So a loop runs as plain Python until it
has seen enough input to be worth compiling, and the same source serves both ways. For the two to
agree, a loop keeps its integers below 2**63, and calls only the helpers that it names. Those
allocate nothing.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, update_wrapper
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")
Helpers = Sequence[Callable[..., Any]]

_LOOPS: list["HotLoop[Any]"] = []


class HotLoop(Generic[Result]):
    """`function`, interpreted until the `size` of its calls adds up to `allowance`."""

    def __init__(self, function: Callable[..., Result], allowance: float, helpers: Helpers) -> None:
        self.function, self.helpers = function, helpers
        self.allowance = allowance
        update_wrapper(self, function)
        _LOOPS.append(self)

    def __call__(self, *arguments: Any, size: int) -> Result:
        if 0 < self.allowance <= size:  # Once numba is loaded for one loop, it is there for all.
            compile_all()
        self.allowance -= size
        return (self.function if self.allowance > 0 else self.compiled)(*arguments)

    @cached_property
    def compiled(self) -> Callable[..., Result]:
        """The function as numba compiles it."""
        from numba.extending import register_jitable

        from copydesk.jit import NO_ALLOCATION, compiler

        for helper in self.helpers:
            register_jitable(**NO_ALLOCATION)(helper)  # Counting references would cost the most.
        return compiler()(self.function)


def compile_all() -> None:
    """Make every loop compiled from its next call on."""
    for loop in _LOOPS:
        loop.allowance = 0


def hot_loop(
    allowance: int, helpers: Helpers = ()
) -> Callable[[Callable[..., Result]], HotLoop[Result]]:
    """Decorate a loop. Set `allowance` so that all loops interpret about as long as numba loads."""
    return lambda function: HotLoop(function, allowance, helpers)
