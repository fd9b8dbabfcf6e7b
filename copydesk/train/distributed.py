"""The processes of one run: one alone, or those that torchrun started.

Each takes its own examples, and DistributedDataParallel averages their gradients. The first, the
leader, alone prepares the corpus, validates and writes; all must see the run's folder.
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

# The others wait while the leader parses a corpus, which can take hours.
PATIENCE = timedelta(days=2)


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    device: torch.device | None = None

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def total(self, number: float) -> float:
        """The sum of every process's number. It returns once all have asked."""
        if self.size == 1:
            return number
        where = self.device if distributed.get_backend() == "nccl" else None
        summed = torch.tensor(number, dtype=torch.float64, device=where)
        distributed.all_reduce(summed)
        return summed.item()

    def lead(self, work: Callable[[], None]) -> None:
        """The leader does the work while the others wait. If it fails, they leave quietly."""
        try:
            if self.leads:
                work()
        except Exception:
            self.total(1)
            raise
        if self.total(0):
            raise SystemExit(0)  # The leader's status is the run's.


ALONE = Team()


@contextmanager
def joined(device: torch.device) -> Iterator[Team]:
    """The team that torchrun's variables describe. On CUDA each process has a card of its own."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device=device)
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
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size(), device)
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
    """A model with its objective, as one member of a team."""

    def __init__(self, model: Any, objective: Objective, team: Team = ALONE):
        self.model, self.team = model, team
        self._loss: nn.Module = _Loss(model, objective)
        if team.size > 1:
            # Objectives that take turns each leave some weights without a gradient.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):  # A renaming.
                self._loss = DistributedDataParallel(
                    self._loss, broadcast_buffers=False, find_unused_parameters=True
                )

    def loss(self, batch: Any) -> Tensor:
        return self._loss(lambda: batch)

    def holding_back(self, is_held: bool) -> AbstractContextManager[Any]:
        """Gradients are exchanged only with the last batch of an update."""
        shared = self._loss if isinstance(self._loss, DistributedDataParallel) else None
        return shared.no_sync() if shared and is_held else nullcontext()
