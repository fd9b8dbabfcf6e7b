"""The one training loop.

The run's folder is always a usable model: as a rule, that with the lowest held-out loss. The
checkpoint beside it holds the latest state, and a run resumed from it goes on as if unbroken.
"""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from copydesk.data.examples import Batch, Examples
from copydesk.data.recipe import Recipe
from copydesk.errors import InputError
from copydesk.kernels.dispatch import choose_precision
from copydesk.models import folder as model_folder
from copydesk.train import checkpoint, metrics
from copydesk.train.checkpoint import Progress
from copydesk.train.distributed import ONE_PROCESS, Learner, Objective, World

LOG_EVERY = 50


def make_optimizer(model: torch.nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    """Adam, with a group for each run of weights that share a learning rate."""
    groups = []
    for factor, named in groupby(model.named_parameters(), lambda p: recipe.rate_factor(p[0])):
        weights = [weight if factor else weight.requires_grad_(False) for _, weight in named]
        groups.append({"params": weights, "factor": factor})
    return torch.optim.Adam(groups, recipe.learning_rate, fused=True)


def mean_loss(learner: Learner, batches: Sequence[Batch]) -> float:
    """The loss a token over all the processes' batches. Where gradients are on, it adds them up."""
    device, world = learner.model.device, learner.world
    is_half = choose_precision(device, learner.model.backend) is torch.bfloat16
    tokens, total = world.sum(sum(batch.tokens for batch in batches)), 0.0
    for number, batch in enumerate(batches, 1):
        with learner.deferring_sync(number < len(batches)):
            # A weight is cast once anyway, and a cast cached under no_grad would lose its gradient.
            with torch.autocast(device.type, torch.bfloat16, is_half, cache_enabled=False):
                loss = learner.loss(batch) * (batch.tokens / tokens)
            if loss.requires_grad:
                (loss * world.size).backward()  # The processes' gradients are averaged, not summed.
        total += loss.item()
    return world.sum(total)


def update(
    learner: Learner, batches: Sequence[Batch], optimizer: torch.optim.Optimizer, clip: float
) -> tuple[float, float]:
    """One step of the optimiser. Gives the loss and the gradient's norm before clipping."""
    optimizer.zero_grad()
    learner.model.train()
    loss = mean_loss(learner, batches)
    norm = torch.nn.utils.clip_grad_norm_(learner.model.parameters(), clip).item()
    optimizer.step()
    return loss, norm


def _validate(
    learner: Learner, held_out: Mapping[str, Sequence[Batch]], examples: Examples
) -> dict[str, Any]:
    """The mean loss of the held-out sets and, if there are several, each one's; and samples."""
    learner.model.eval()
    with torch.no_grad():
        each = {f"held_out_loss_{k}": mean_loss(learner, v) for k, v in held_out.items()}
    mean = sum(each.values()) / len(each)
    samples = examples.samples(learner.model) if math.isfinite(mean) else []
    return {"held_out_loss": mean} | (each if len(each) > 1 else {}) | metrics.of_samples(samples)


def save_start(model: model_folder.Model, recipe: Recipe, folder: Path) -> None:
    """Save step 0. The config goes last: a folder without it holds nothing of value."""
    checkpoint.save(folder, model, make_optimizer(model, recipe), Progress())
    model_folder.save(model, folder, recipe.int8)


def train(
    model: model_folder.Model,
    objective: Objective,
    examples: Examples,
    recipe: Recipe,
    folder: Path,
    minutes: float = math.inf,
    say: Callable[[str], None] = print,
    world: World = ONE_PROCESS,
) -> Progress:
    """Train from the folder's checkpoint until the recipe ends, `minutes` pass or Ctrl-C."""
    optimizer = make_optimizer(model, recipe)
    progress = checkpoint.restore(folder, model, optimizer)
    learner, validator = Learner(model, objective, world), Learner(model, objective)
    total, held_out = recipe.total_steps(examples.size, world.size), examples.validation()

    def check(number: float, step: int) -> None:
        if not math.isfinite(number):
            raise InputError(
                f"{folder}: the loss or its gradient is not finite at step {step};"
                " the last checkpoint is kept. Try a lower learning_rate"
            )

    def log(row: dict[str, Any], validating: bool) -> None:
        if not validating:
            metrics.append(folder, row)
            return
        row |= _validate(validator, held_out, examples)
        check(row["held_out_loss"], progress.step)
        metrics.append(folder, row)
        figures = (f"{k.replace('_', ' ')} {v:.3f}" for k, v in row.items() if "held_out" in k)
        say(f"step {progress.step:,}: {', '.join(figures)}")
        is_best = row["held_out_loss"] < progress.best_loss
        progress.best_loss = min(row["held_out_loss"], progress.best_loss)
        if progress.step:
            if is_best or recipe.keeps_latest:
                model_folder.save(model, folder, recipe.int8)
            checkpoint.save(folder, model, optimizer, progress)

    def begin() -> None:
        metrics.forget_after(folder, progress.step)
        if progress.step:
            say(f"resuming at step {progress.step:,}, on the text that the run began with")
        else:
            log({"step": 0}, validating=True)

    world.on_main(begin)
    started, seconds_before = time.monotonic(), progress.seconds
    losses: list[float] = []
    hidden = None if world.is_main else True
    bar = tqdm(total=total, initial=progress.step, unit=" steps", disable=hidden, leave=False)
    stopping = progress.step >= total
    with bar, _deferred_interrupt() as interrupted:
        while not stopping:
            rate = recipe.rate_at(progress.step, total)
            for group in optimizer.param_groups:
                group["lr"] = rate * group["factor"]
            torch.manual_seed(hash((recipe.seed, progress.step)) + world.rank)  # for dropout
            drawn = examples.training(progress.step, world.rank, world.size)
            loss, norm = update(learner, drawn, optimizer, recipe.clip)
            check(loss + norm, progress.step + 1)
            elapsed = time.monotonic() - started
            progress.step, progress.seconds = progress.step + 1, seconds_before + elapsed
            losses.append(loss)
            bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
            bar.update()

            # Clocks and signals differ between processes, yet all must stop at one step.
            is_called_off = world.sum(elapsed >= 60 * minutes or interrupted.is_set()) > 0
            stopping = progress.step >= total or is_called_off
            validating = stopping or progress.step % recipe.validate_every == 0
            if validating or progress.step % LOG_EVERY == 0:
                row = {"step": progress.step, "seconds": round(progress.seconds, 2), "rate": rate}
                row |= {"loss": sum(losses) / len(losses), "gradient_norm": norm}
                # The others wait: torchrun ends every process once one has ended on a signal.
                world.on_main(partial(log, row, validating))
                losses.clear()
    if interrupted.is_set():
        say(f"saved at step {progress.step:,}; the same command resumes")
        raise KeyboardInterrupt
    return progress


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
