"""The processes of one run: one alone, or those that torchrun started.

Each takes its own examples, and DistributedDataParallel averages their gradients. The main one,
of rank 0, alone prepares the corpus, validates and writes; all must see the run's folder.
"""

import gc
import importlib
import os
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from copydesk.errors import InputError

Objective = Callable[[Any, Any], Tensor]  # a model and a batch -> the loss a token

# The others wait while the main process parses a corpus, which can take hours.
TIMEOUT = timedelta(days=2)


@dataclass(frozen=True)
class World:
    """The processes of a run, as one of them sees them."""

    rank: int = 0
    size: int = 1
    device: torch.device | None = None

    @property
    def is_main(self) -> bool:
        """Whether this process has rank 0."""
        return self.rank == 0

    def sum(self, number: float) -> float:
        """The sum of every process's number. It returns once all have asked."""
        if self.size == 1:
            return number
        where = self.device if distributed.get_backend() == "nccl" else None
        summed = torch.tensor(number, dtype=torch.float64, device=where)
        distributed.all_reduce(summed)
        return summed.item()

    def on_main(self, work: Callable[[], None]) -> None:
        """Do the work in the main process while the others wait. If it fails, they leave."""
        try:
            if self.is_main:
                work()
        except Exception:
            self.sum(1)
            raise
        if self.sum(0):
            raise SystemExit(0)  # The main process's status is the run's.


ONE_PROCESS = World()


@contextmanager
def process_group(device: torch.device) -> Iterator[World]:
    """The processes that torchrun's variables describe. On CUDA each has a card of its own."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield World(device=device)
        return
    if device.index is not None and device.type == "cuda":
        raise InputError(f"under torchrun each process takes its own card: say cuda, not {device}")
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    # The group's threads end only when nothing refers to it, and one that is still at work when
    # Python exits aborts the process. This module, which torch would load later, keeps the group
    # of that moment in its default arguments; so it must load while there is none.
    importlib.import_module("torch.distributed.nn")
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=TIMEOUT)
    try:
        yield World(distributed.get_rank(), distributed.get_world_size(), device)
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # They hold the Learner, and it the group.
        raise
    finally:
        gc.collect()  # So do the frames that compiling a kernel leaves behind in cycles.
        distributed.destroy_process_group()


class _Loss(nn.Module):
    def __init__(self, model: nn.Module, objective: Objective):
        super().__init__()
        self.model, self.objective = model, objective

    def forward(self, batch: Callable[[], Any]) -> Tensor:
        """The batch comes wrapped, or DistributedDataParallel would walk through every token."""
        return self.objective(self.model, batch())


class Learner:
    """A model with its objective, in one of a run's processes."""

    def __init__(self, model: Any, objective: Objective, world: World = ONE_PROCESS):
        self.model, self.world = model, world
        self._loss: nn.Module = _Loss(model, objective)
        if world.size > 1:
            # Objectives that take turns each leave some weights without a gradient.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):  # A renaming.
                self._loss = DistributedDataParallel(
                    self._loss, broadcast_buffers=False, find_unused_parameters=True
                )

    def loss(self, batch: Any) -> Tensor:
        """The objective's loss on a batch."""
        return self._loss(lambda: batch)

    def deferring_sync(self, is_deferred: bool) -> AbstractContextManager[Any]:
        """A context that keeps gradients local: only an update's last batch exchanges them."""
        shared = self._loss if isinstance(self._loss, DistributedDataParallel) else None
        return shared.no_sync() if shared and is_deferred else nullcontext()
