"""Checking a kernel's arguments, since compiled code reads and writes wherever it is told to."""

from functools import lru_cache
from typing import Any

from copydesk.errors import InputError


class Shapes:
    """The shapes of an operation's arguments, in order: `Shapes("cell", h="R H", gates="R 4H")`.

    A letter takes its size from the first argument that has it. "4H" is four times H, and "R|1" is
    either of the two.
    """

    def __init__(self, operation: str, **patterns: str):
        self.operation, self.patterns = operation, patterns

    def check(self, *arguments: Any) -> None:
        """Raise an `InputError` unless these tensors or arrays fit. None fits any shape."""
        _check(self, *[None if x is None else x.shape for x in arguments])

    def check_contiguous(self, *tensors: Any) -> None:
        """`check`, for a kernel that also takes each tensor to be one run of memory."""
        self.check(*tensors)
        for name, x in zip(self.patterns, tensors, strict=True):
            if x is not None and not x.is_contiguous():
                raise InputError(f"{self.operation}: {name} must be contiguous")


@lru_cache(maxsize=4096)  # A search asks about the same few shapes at every step.
def _check(expected: Shapes, *shapes: tuple[int, ...] | None) -> None:
    sizes: dict[str, int] = {}
    for (name, pattern), shape in zip(expected.patterns.items(), shapes, strict=True):
        if shape is None:
            continue
        terms, known = pattern.split(), dict(sizes)
        if len(terms) != len(shape) or not all(
            _fits(term, size, sizes) for term, size in zip(terms, shape, strict=True)
        ):
            wanted = f"[{', '.join(terms)}]"
            if given := [f"{letter} = {n}" for letter, n in known.items() if letter in pattern]:
                wanted += f" with {', '.join(given)}"
            raise InputError(f"{expected.operation}: {name} must be {wanted}, not {list(shape)}")


def _fits(term: str, size: int, sizes: dict[str, int]) -> bool:
    """Whether a term allows this size. A new letter is entered in `sizes`."""
    if "|" in term:
        return any(_fits(choice, size, sizes) for choice in term.split("|"))
    if term.isdigit():
        return size == int(term)
    factor, letter = int(term[:-1] or 1), term[-1]
    return size == factor * sizes.setdefault(letter, size // factor)
