"""What the races of whole models share."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from copydesk.data.recipe import Recipe
from copydesk.kernels.dispatch import choose_precision
from copydesk.models import folder
from copydesk.study.arena import Arena, dtype_name
from copydesk.train.loop import make_optimizer


def as_shipped(model: folder.Model, arena: Arena) -> tuple[Any, Any]:
    """Stored as int8 and loaded: as a user gets it, and in plain float32 for the peers to copy."""
    with tempfile.TemporaryDirectory() as where:
        folder.save(model, Path(where), int8=True)
        place = where, str(arena.device), arena.backend
        return folder.load(*place), folder.load(*place, dtype=torch.float32)


def modes(arena: Arena, library: str) -> dict[str, bool]:
    """A training peer's settings by name, and whether each is compiled.

    torch.compile is tried on a GPU only: on a CPU it takes minutes for each shape.
    """
    name = f"{library}, {dtype_name(choose_precision(arena.device))}"
    return {name: False} | ({f"{name}, compiled": True} if arena.on_gpu else {})


def stock_update(
    peer: nn.Module, recipe: Recipe, device: torch.device
) -> Callable[[Callable[[], Tensor]], tuple[float, float]]:
    """The usual training step, in bfloat16 if the hardware has it. Like ours, it gives the loss
    and the norm of the gradient.
    """
    optimizer, half = make_optimizer(peer, recipe), choose_precision(device) is torch.bfloat16

    def update(objective: Callable[[], Tensor]) -> tuple[float, float]:
        optimizer.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, half):
            loss = objective()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(peer.parameters(), recipe.clip)
        optimizer.step()
        return loss.item(), norm.item()

    return update
