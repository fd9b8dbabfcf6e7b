"""The one training loop.

The run's folder is always a usable model: the one with the lowest held-out loss so far. The
checkpoint beside it holds the latest state, and a run resumed from it goes on as if unbroken.
"""

import json
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor
from tqdm import tqdm

from copydesk.kernels.dispatch import choose_precision
from copydesk.models import folder as model_folder
from copydesk.models.folder import Model
from copydesk.text.errors import InputError
from copydesk.text.files import write_atomically
from copydesk.train import checkpoint
from copydesk.train.checkpoint import Progress
from copydesk.train.settings import Recipe

Objective = Callable[[Any, Any], Tensor]  # a model and a batch -> the loss a token


class Batch(Protocol):
    @property
    def tokens(self) -> int:
        """How many its loss is the mean of."""


class Examples(Protocol):
    size: int  # in an epoch

    def training(self, step: int, rank: int = 0, processes: int = 1) -> Sequence[Batch]: ...

    def validation(self) -> Mapping[str, Sequence[Batch]]: ...

    def measures(self) -> dict[str, float]:
        """Whatever else is to be logged with the held-out loss."""
        return {}


METRICS = "metrics.jsonl"
LOG_EVERY = 50


def make_optimizer(model: torch.nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    return torch.optim.Adam(model.parameters(), recipe.learning_rate, fused=True)


def mean_loss(model: Model, objective: Objective, batches: Sequence[Batch]) -> float:
    """The loss a token over all the batches. Where gradients are on, it accumulates them."""
    dtype = choose_precision(model.device, model.backend)
    tokens, total = sum(batch.tokens for batch in batches), 0.0
    for batch in batches:
        # Each weight is cast once anyway, and a cast cached under no_grad would lose its gradient.
        with torch.autocast(
            model.device.type, torch.bfloat16, dtype is torch.bfloat16, cache_enabled=False
        ):
            loss = objective(model, batch) * (batch.tokens / tokens)
        if loss.requires_grad:
            loss.backward()
        total += loss.item()
    return total


def update(
    model: Model,
    objective: Objective,
    batches: Sequence[Batch],
    optimizer: torch.optim.Optimizer,
    clip: float,
) -> tuple[float, float]:
    """One step of the optimiser. Gives the loss and the gradient's norm before clipping."""
    optimizer.zero_grad()
    model.train()
    loss = mean_loss(model, objective, batches)
    norm = torch.nn.utils.clip_grad_norm_(model.parameters(), clip).item()
    optimizer.step()
    # The fused step leaves version counters alone, and cached copies of weights depend on them.
    torch.autograd.graph.increment_version(list(model.parameters()))
    return loss, norm


def _validate(
    model: Model, objective: Objective, held_out: Mapping[str, Sequence[Batch]], examples: Examples
) -> dict[str, float]:
    """The mean loss of the held-out sets and, if there are several, each one's."""
    model.eval()
    with torch.no_grad():
        each = {f"held_out_loss_{k}": mean_loss(model, objective, v) for k, v in held_out.items()}
    losses = {"held_out_loss": sum(each.values()) / len(each)} | (each if len(each) > 1 else {})
    return losses | examples.measures()


def train(
    model: Model,
    objective: Objective,
    examples: Examples,
    recipe: Recipe,
    folder: Path,
    minutes: float = math.inf,
    say: Callable[[str], None] = print,
) -> Progress:
    """Train until the recipe ends, `minutes` have passed or Ctrl-C is pressed; then save."""
    optimizer, progress = make_optimizer(model, recipe), Progress()
    if (folder / checkpoint.CHECKPOINT).exists():
        progress = checkpoint.restore(folder, model, optimizer)
        say(f"resuming at step {progress.step:,}, on the text that the run began with")
    else:  # The model's config is written last: a folder without it holds nothing of value.
        checkpoint.save(folder, model, optimizer, progress)
        model_folder.save(model, folder, recipe.int8)
    _forget_metrics_after(progress.step, folder / METRICS)
    total, held_out = recipe.total_steps(examples.size), examples.validation()

    def log(row: dict[str, float]) -> None:
        with (folder / METRICS).open("a") as file:
            file.write(json.dumps(row) + "\n")
        if losses := [f"{k.replace('_', ' ')} {v:.3f}" for k, v in row.items() if "held_out" in k]:
            say(f"step {row['step']:,}: {', '.join(losses)}")

    if progress.step == 0:
        log(row := {"step": 0, **_validate(model, objective, held_out, examples)})
        progress.best_loss = row["held_out_loss"]
    started, seconds_before = time.monotonic(), progress.seconds
    losses: list[float] = []
    bar = tqdm(total=total, initial=progress.step, unit=" steps", disable=None, leave=False)
    stopping = progress.step >= total
    with bar, _deferred_interrupt() as interrupted:
        while not stopping:
            rate = optimizer.param_groups[0]["lr"] = recipe.rate_at(progress.step, total)
            torch.manual_seed(hash((recipe.seed, progress.step)))  # for dropout
            drawn = examples.training(progress.step)
            loss, norm = update(model, objective, drawn, optimizer, recipe.clip)
            if not math.isfinite(loss + norm):
                raise InputError(
                    f"{folder}: the loss or its gradient is not finite at step {progress.step + 1};"
                    " the last checkpoint is kept. Try a lower learning_rate"
                )
            elapsed = time.monotonic() - started
            progress.step, progress.seconds = progress.step + 1, seconds_before + elapsed
            losses.append(loss)
            bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
            bar.update()

            stopping = progress.step >= total or elapsed >= 60 * minutes or interrupted.is_set()
            validating = stopping or progress.step % recipe.validate_every == 0
            if not validating and progress.step % LOG_EVERY:
                continue
            row = {"step": progress.step, "seconds": round(progress.seconds, 2), "rate": rate}
            row |= {"loss": sum(losses) / len(losses), "gradient_norm": norm}
            losses.clear()
            log(
                row := row | (_validate(model, objective, held_out, examples) if validating else {})
            )
            if validating:
                if row["held_out_loss"] < progress.best_loss:
                    progress.best_loss = row["held_out_loss"]
                    model_folder.save(model, folder, recipe.int8)
                checkpoint.save(folder, model, optimizer, progress)
    if interrupted.is_set():
        say(f"saved at step {progress.step:,}; the same command resumes")
        raise KeyboardInterrupt
    return progress


def _forget_metrics_after(step: int, path: Path) -> None:
    """A killed run logged steps that its checkpoint never reached. They will be run again."""
    rows = path.read_text().split("\n")[:-1] if step and path.exists() else []
    write_atomically(
        path,
        "".join(r + "\n" for r in rows if r.strip() and json.loads(r)["step"] <= step).encode(),
    )


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C or `kill` into an event, so that it never lands in the middle of an update."""
    event = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield event
        return
    usual = {s: signal.signal(s, lambda *_: event.set()) for s in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield event
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
