"""Checking ours against its peers, and timing them in turn."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from copydesk.kernels.dispatch import choose_precision, with_fastest_products
from copydesk.study.measuring import Cost, Work, clock, peak_megabytes, seconds

# Shorter work is called repeatedly, until a timing takes about this long.
LEAST_SECONDS = 0.2


@dataclass(frozen=True)
class Row:
    """The result of one race: ours against the fastest peer, at one size."""

    name: str
    size: str
    device: str
    peer: str  # the fastest of the peers and their settings
    unit: str
    ours: float  # units a second, the median of the rounds
    theirs: float
    speedup: float  # the median of the rounds' ratios
    least: float  # and their range
    most: float
    our_megabytes: float | None  # the most memory that a call adds
    their_megabytes: float | None
    roofline: float | None  # for a kernel: the share that ours reaches


class WrongResult(Exception):
    """Ours and a peer's results differ, so timing them would mean nothing."""


class NoPeer(Exception):
    """None of a row's peers can run here."""


@dataclass(frozen=True)
class Arena:
    """What every race shares: the text, the device and the number of timed rounds."""

    lines: Sequence[str]
    device: torch.device
    backend: str
    rounds: int
    say: Callable[[str], None]

    @property
    def on_gpu(self) -> bool:
        """Whether the races run on a CUDA device."""
        return self.device.type == "cuda"

    def arithmetic(self, training: bool) -> tuple[str, torch.dtype]:
        """The backend and precision that a user would get."""
        backend = with_fastest_products(self.backend, self.device, training)
        return backend, choose_precision(self.device, backend)

    def race(
        self,
        name: str,
        size: str,
        amount: tuple[float, str],
        ours: Work,
        peers: Mapping[str, Callable[[], Work]],
        agree: Callable[[Any, Any], bool],
        cost: Cost | None = None,
    ) -> Row:
        """Check our result against each peer's, then time ours against the fastest.

        `amount` is how much one call does, such as (128, "sentences"). Each of `peers` sets a peer
        up and gives its work. `agree` judges the results of first calls.
        """
        expected, trials = ours(), {}
        for setting, set_up in peers.items():
            try:
                result = (work := set_up())()
            except ModuleNotFoundError as error:
                self.say(f"{name}: its peer {error.name} is not installed (the extra `dev`)")
            except (RuntimeError, ImportError, TypeError) as error:
                if not self.on_gpu:  # Which of torch's GPU kernels suit a card, only trying tells.
                    raise
                self.say(f"{name}: {setting} cannot run here: {str(error).strip()[:200]}")
            else:
                if not agree(expected, result):
                    raise WrongResult(f"{name} ({size}): our result is not that of {setting}")
                trials[setting] = work
        if not trials:
            raise NoPeer(name)
        # A peer's best setting goes on to the rounds.
        theirs = trials[peer := _fastest(trials)]
        their_memory, start = peak_megabytes(theirs, self.device), clock()
        our_memory = peak_megabytes(ours, self.device)
        calls = 1 if clock() - start > 1 else math.ceil(LEAST_SECONDS / seconds(ours)) or 1
        times = [(seconds(ours, calls), seconds(theirs, calls)) for _ in range(self.rounds)]
        ratios = [slow / fast for fast, slow in times]
        mine, others = (statistics.median(side) for side in zip(*times, strict=True))
        count, unit = amount
        labels, rates = (name, size, str(self.device), peer, unit), (count / mine, count / others)
        speedups = statistics.median(ratios), min(ratios), max(ratios)
        roofline = cost.least_seconds(self.device) / mine if cost else None
        return Row(*labels, *rates, *speedups, our_memory, their_memory, roofline)


def _fastest(trials: dict[str, Work]) -> str:
    """The name of the fastest trial. Those that come close in a first timing get two more."""
    if len(trials) == 1:
        return next(iter(trials))
    first = {setting: seconds(work) for setting, work in trials.items()}
    close = [setting for setting in trials if first[setting] < 3 * min(first.values())]
    return min(close, key=lambda setting: min(seconds(trials[setting]) for _ in range(2)))


def dtype_name(dtype: torch.dtype) -> str:
    """torch.bfloat16 -> "bfloat16"."""
    return str(dtype).removeprefix("torch.")


def are_near(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
    """Whether two lists of tensors or losses agree, to within what bfloat16 can tell."""
    pairs = ([torch.as_tensor(x).float() for x in pair] for pair in zip(ours, theirs, strict=True))
    return all((a - b).norm() <= 0.03 * b.norm() for a, b in pairs)


def begin_alike(ours: Sequence[Sequence[int]], theirs: Sequence[Sequence[int]]) -> bool:
    """Whether half of the outputs share their first two tokens. A near tie may part the rest."""
    return 2 * sum(a[:2] == b[:2] for a, b in zip(ours, theirs, strict=True)) >= len(ours)


def check_outputs(name: str, ours: Sequence[Any], theirs: Sequence[Any]) -> None:
    """Raise WrongResult unless 90% of the outputs, computed in float32, are equal."""
    same = statistics.mean(a == b for a, b in zip(ours, theirs, strict=True))
    if same < 0.9:
        raise WrongResult(f"{name}: in float32 only {same:.0%} of our outputs equal the peer's")
