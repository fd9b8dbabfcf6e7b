"""The values that a setting may take, whether it is typed after `--set` or read from a file.

A setting is a field of a frozen dataclass, and its type says what it admits. A plain `int` or
`float` admits 0 or more. A subclass that gives a field a new default keeps its limits.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin


class Limit(NamedTuple):
    """A test of a number that is 0 or more, and the test in words."""

    admits: Callable[[float], bool]
    words: str


_NO_LIMIT = Limit(lambda x: True, "0 or more")
_ABOVE_ZERO = Limit(lambda x: x > 0, "above 0")
PositiveInt = Annotated[int, _ABOVE_ZERO]
PositiveFloat = Annotated[float, _ABOVE_ZERO]
Share = Annotated[float, Limit(lambda x: x <= 1, "from 0 to 1")]
DropoutRate = Annotated[float, Limit(lambda x: x < 1, "0 or more and below 1")]


def check(owner: type, name: str, value: Any) -> None:
    """Raise ValueError, such as "a whole number, above 0", unless the setting admits the value."""
    kind, limit = _declared(owner, name)
    if kind in (int, float):
        if not (type(value) in (int, kind) and 0 <= value < 2**63 and limit.admits(value)):
            raise ValueError(f"{'a whole number' if kind is int else 'a number'}, {limit.words}")
    elif get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise ValueError(" or ".join(get_args(kind)))
    elif type(value) is not kind:
        raise ValueError("false or true" if kind is bool else "text")


def parse(owner: type, name: str, text: str) -> Any:
    """The checked value that a text stands for: (Recipe, "int8", "True") -> True."""
    kind, _ = _declared(owner, name)
    value: Any = text
    if kind is bool:
        value = {"false": False, "true": True}.get(text.lower())
    elif kind in (int, float):
        try:
            value = kind(text)
        except ValueError:
            value = None
    elif kind is not str:
        value = text.lower()
    check(owner, name, value)
    return value


def _declared(owner: type, name: str) -> tuple[Any, Limit]:
    """A setting's type and limit."""
    kinds = [c.__annotations__[name] for c in owner.__mro__[:-1] if name in c.__annotations__]
    for kind in kinds:
        if get_origin(kind) is Annotated:
            return get_args(kind)
    return kinds[0], _NO_LIMIT
