"""Letting compiled loops run on other cores while Python reads text or builds lists."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")

# With more, the one thread that feeds them could not keep up.
WORKERS = min(os.cpu_count() or 1, 4)


def overlapped(kernel: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """`kernel(*each)` in order, a few calls ahead of the reader. A lone call starts no thread."""
    arguments = iter(arguments)
    first = list(islice(arguments, 2))
    if len(first) < 2:
        yield from (kernel(*each) for each in first)
        return
    pending: deque[Future[T]] = deque()
    with ThreadPoolExecutor(WORKERS) as pool:
        for each in chain(first, arguments):
            pending.append(pool.submit(kernel, *each))
            if len(pending) > WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
