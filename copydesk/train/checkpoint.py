"""State for resuming: the latest weights, Adam's moments and the progress, in one file."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from copydesk.models.folder import read_tensors
from copydesk.text.errors import InputError
from copydesk.text.files import write_atomically

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Progress:
    step: int = 0  # updates done
    seconds: float = 0
    best_loss: float | None = None  # on the held-out sentences


def save(
    folder: Path, model: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress
) -> None:
    tensors = {}
    for name, parameter in model.named_parameters():
        for part, value in {"value": parameter, **optimizer.state.get(parameter, {})}.items():
            tensors[f"{name}/{part}"] = value.detach().cpu()
    metadata = {"progress": json.dumps(dataclasses.asdict(progress))}
    write_atomically(folder / CHECKPOINT, safetensors.torch.save(tensors, metadata))


def restore(folder: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> Progress:
    tensors, metadata = read_tensors(folder / CHECKPOINT)
    state = optimizer.state_dict()
    try:
        for i, (name, parameter) in enumerate(model.named_parameters()):
            prefix = f"{name}/"
            parts = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
            with torch.no_grad():
                parameter.copy_(parts.pop("value"))
            if parts:
                state["state"][i] = parts
        optimizer.load_state_dict(state)
        return Progress(**json.loads(metadata["progress"]))
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{folder / CHECKPOINT}: belongs to another model") from error
