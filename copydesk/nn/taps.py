"""Named points in the forward pass, where a value can be read or replaced.

with tapping(lambda name, value: seen.append((name, value))):
    model(batch)
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from torch import Tensor

from copydesk.errors import InputError

Hook = Callable[[str, Tensor], Tensor | None]
# It is told what is no activation: where a sentence's pass ends, and what a search chose.
Listener = Callable[[str, Any], None]

_hook: ContextVar[Hook | None] = ContextVar("hook", default=None)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tap(name: str, value: Tensor) -> Tensor:
    """Show `value` to the hook, if there is one. What the hook returns takes its place."""
    hook = _hook.get()
    return value if hook is None else shown(hook, name, value)


def shown(hook: Hook, name: str, value: Tensor) -> Tensor:
    """`value` after this hook has seen it: its replacement, checked, or else itself."""
    replacement = hook(name, value)
    if replacement is None or replacement is value:
        return value
    if not isinstance(replacement, Tensor) or replacement.shape != value.shape:
        raise InputError(f"for {name}, a hook must return None or a tensor of {[*value.shape]}")
    return replacement.to(value.device, value.dtype, copy=True)  # A search writes into it.


def changed(name: str, value: Tensor) -> Tensor | None:
    """For a value that a kernel has used already: the hook's, if that differs."""
    replacement = tap(name, value.clone())
    return None if replacement.equal(value) else replacement


def is_tapped() -> bool:
    """Whether to compute values that only a hook would see."""
    return _hook.get() is not None


def tell(event: str, detail: Any) -> None:
    """Report an event to the listener, if there is one."""
    if listener := _listener.get():
        listener(event, detail)


def batch_size(usual: int) -> int:
    """The `usual` batch size, or 1 for a listener, which follows one sentence at a time."""
    return 1 if _listener.get() else usual


@contextmanager
def tapping(hook: Hook, listener: Listener | None = None) -> Iterator[None]:
    """Within this context, the hook sees every tapped value and the listener every event."""
    tokens = _hook.set(hook), _listener.set(listener)
    try:
        yield
    finally:
        _hook.reset(tokens[0])
        _listener.reset(tokens[1])
