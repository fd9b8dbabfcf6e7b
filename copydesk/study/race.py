"""Timing ours and its peers in turn."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch

Work = Callable[[], object]


@dataclass(frozen=True)
class Row:
    name: str
    size: str
    device: str
    peer: str  # the fastest of the peer's settings
    unit: str
    ours: float  # units a second, the median of the rounds
    theirs: float
    speedup: float  # the median of the rounds' ratios
    least: float  # and their range
    most: float


class WrongResult(RuntimeError):
    """Ours and a peer's results differ, so timing them would mean nothing."""


def race(
    name: str,
    size: str,
    device: str,
    amount: tuple[float, str],
    ours: Work,
    peers: Mapping[str, Work],
    rounds: int,
) -> Row:
    """`amount` is how much one call does, such as (128, "sentences")."""
    for work in (ours, ours, *peers.values()):
        _seconds(work)
    # The second call is a trial: only the peer's best setting goes on to the rounds.
    peer = min(peers, key=lambda setting: _seconds(peers[setting]))
    times = [(_seconds(ours), _seconds(peers[peer])) for _ in range(rounds)]
    ratios = [theirs / mine for mine, theirs in times]
    mine, theirs = (amount[0] / statistics.median(side) for side in zip(*times, strict=True))
    spread = statistics.median(ratios), min(ratios), max(ratios)
    return Row(name, size, device, peer, amount[1], mine, theirs, *spread)


def _seconds(work: Work) -> float:
    gc.collect()  # Or one side pays for the other's garbage.
    start = time.perf_counter()
    work()
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter() - start
