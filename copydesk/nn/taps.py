"""Named points in the forward pass, where a value can be read or replaced.

with tapping(lambda name, value: seen.append((name, value))):
    model(batch)
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from torch import Tensor

Hook = Callable[[str, Tensor], Tensor | None]

_hook: ContextVar[Hook | None] = ContextVar("hook", default=None)


def tap(name: str, value: Tensor) -> Tensor:
    """Show `value` to the hook, if there is one. What the hook returns takes its place."""
    hook = _hook.get()
    replacement = None if hook is None else hook(name, value)
    return value if replacement is None else replacement


def is_tapped() -> bool:
    """Whether to compute values that only a hook would see."""
    return _hook.get() is not None


@contextmanager
def tapping(hook: Hook) -> Iterator[None]:
    token = _hook.set(hook)
    try:
        yield
    finally:
        _hook.reset(token)
