"""State for resuming: the latest weights, Adam's moments and the progress, in one file."""

import dataclasses
import json
import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from copydesk.data.tensor_files import read_tensors, write_tensors
from copydesk.errors import InputError

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Progress:
    """How far a run has come."""

    step: int = 0  # updates done
    seconds: float = 0
    best_loss: float = math.inf  # on the held-out sentences


def save(
    folder: Path, model: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress
) -> None:
    """Write the folder's checkpoint."""
    # Frozen vectors too: the model's own file may hold them only as int8.
    tensors = {f"model/{name}": value.cpu() for name, value in model.state_dict().items()}
    for name, parameter in model.named_parameters():
        for part, value in optimizer.state.get(parameter, {}).items():
            tensors[f"adam/{name}/{part}"] = value.cpu()
    metadata = {"progress": json.dumps(dataclasses.asdict(progress))}
    write_tensors(folder / CHECKPOINT, tensors, metadata)


def has_learned(folder: Path) -> bool:
    """Whether there is a checkpoint from after the first update."""
    path = folder / CHECKPOINT
    return path.exists() and any(name.startswith("adam/") for name in read_tensors(path)[0])


def restore(folder: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> Progress:
    """Load the folder's checkpoint into the model and the optimiser."""
    tensors, metadata = read_tensors(folder / CHECKPOINT)

    def under(prefix: str) -> dict[str, Tensor]:
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    moments = enumerate(under(f"adam/{name}/") for name, _ in model.named_parameters())
    try:
        model.load_state_dict(under("model/"))
        optimizer.load_state_dict(
            optimizer.state_dict() | {"state": {i: m for i, m in moments if m}}
        )
        return Progress(**json.loads(metadata["progress"]))
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{folder / CHECKPOINT}: belongs to another model") from error
