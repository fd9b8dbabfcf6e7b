"""A run's folder: starting one from text, or taking one up again."""

import json
import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from copydesk.kernels.dispatch import choose_device, choose_precision, with_fastest_products
from copydesk.models import folder as model_folder
from copydesk.models.folder import Model
from copydesk.text.errors import InputError
from copydesk.text.files import STDIN, write_atomically
from copydesk.train import tasks
from copydesk.train.checkpoint import CHECKPOINT, Progress
from copydesk.train.loop import METRICS, train
from copydesk.train.recipes import RECIPES
from copydesk.train.settings import Recipe
from copydesk.train.store import Store, fingerprint
from copydesk.train.tasks import Materials

RUN, CORPUS = "run.json", "corpus"
# What may change when a run is taken up again.
_ADJUSTABLE = ("steps", "epochs", "validate_every", "learning_rate")


def run(
    name: str,
    out: Path,
    given: Materials,
    assignments: Sequence[str] = (),
    minutes: float = math.inf,
    device: str = "auto",
    backend: str = "auto",
    say: Callable[[str], None] = print,
) -> Progress:
    """Train the recipe `name` into `out`, or resume the run that is there."""
    if name not in RECIPES:
        raise InputError(f"unknown recipe {name!r}; choose {', '.join(RECIPES)}")
    where = choose_device(device)
    backend = with_fastest_products(backend, where, training=True)
    # Names without their folders: a run may be moved, and its record shared.
    origin = {key: x and Path(x).name for key, x in asdict(given).items() if key != "data"}
    proceed = (
        _resume if (out / CHECKPOINT).exists() and (out / model_folder.CONFIG).exists() else _start
    )
    recipe, model = proceed(out, {"recipe": name, **origin}, given, assignments)
    model.backend = backend
    model.to(where)
    examples, objective = tasks.work(recipe, model, out / CORPUS)
    precision = str(choose_precision(where, backend)).removeprefix("torch.")
    total, parameters = recipe.total_steps(examples.size), sum(map(torch.numel, model.parameters()))
    say(Store(out / CORPUS).index["summary"])
    say(f"{parameters:,} parameters, {total:,} steps on {where} in {precision}, {backend} kernels")
    progress = train(model, objective, examples, recipe, out, minutes, say)
    rest = "" if progress.step >= total else "; the same command resumes"
    say(f"the model is in {out}, after {progress.step:,} of {total:,} steps{rest}")
    return progress


def _record(out: Path, origin: dict[str, Any], recipe: Recipe) -> None:
    record = {"format": model_folder.FORMAT, **origin, "settings": recipe.settings()}
    write_atomically(out / RUN, (json.dumps(record, indent=2) + "\n").encode())


def _start(
    out: Path, origin: dict[str, Any], given: Materials, assignments: Sequence[str]
) -> tuple[Recipe, Model]:
    # A run that died before its first step holds nothing of value, and may start again.
    if (out / RUN).exists() and not any((out / n).exists() for n in (model_folder.CONFIG, METRICS)):
        model_folder.read_versioned(out / RUN)
        (out / CHECKPOINT).unlink(missing_ok=True)
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: holds something other than a run to resume; choose a new --out")
    recipe, given = RECIPES[origin["recipe"]](), replace(given, data=given.data or [STDIN])
    out.mkdir(parents=True, exist_ok=True)
    _record(out, origin, recipe)
    try:
        recipe, model = tasks.begin(recipe, assignments, given, out / CORPUS)
    except InputError:
        shutil.rmtree(out / CORPUS, ignore_errors=True)
        (out / RUN).unlink()
        raise
    _record(out, origin, recipe)
    return recipe, model


def _resume(
    out: Path, origin: dict[str, Any], given: Materials, assignments: Sequence[str]
) -> tuple[Recipe, Model]:
    record = model_folder.read_versioned(out / RUN)
    stored = RECIPES[record["recipe"]]().with_settings(record.pop("settings"))
    recipe = stored.change(assignments)
    was, now = record | stored.settings(), origin | recipe.settings()
    adjustable = [*_ADJUSTABLE, *["width"] * bool(record["vectors"])]  # The vectors set the width.
    changed = [k for k in now if k not in adjustable and now[k] not in (None, was.get(k))]
    differences = [f"{key}={was.get(key)}" for key in changed]
    text = Store(out / CORPUS).index["fingerprint"]
    if given.data and not changed and fingerprint(tasks.labelled(recipe, given.data)) != text:
        differences.append("other text")
    if differences:
        raise InputError(f"{out}: holds a run with {', '.join(differences)}; choose a new --out")
    recipe = replace(recipe, model=stored.model)
    _record(out, record, recipe)
    return recipe, model_folder.load(out, "cpu", dtype=torch.float32)
