"""A run's folder: starting one from text, or taking one up again."""

import json
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from copydesk.data.recipe import Recipe
from copydesk.data.store import Store, fingerprint
from copydesk.errors import InputError
from copydesk.kernels.dispatch import choose_device, choose_precision, with_fastest_products
from copydesk.models import folder as model_folder
from copydesk.text.files import write_atomically
from copydesk.train import tasks
from copydesk.train.checkpoint import CHECKPOINT, Progress, has_learned
from copydesk.train.distributed import process_group
from copydesk.train.loop import save_start, train
from copydesk.train.metrics import METRICS
from copydesk.train.recipes import recipe_named
from copydesk.train.tasks import Materials

RUN, CORPUS, LOCK = "run.json", "corpus", ".lock"
# What may change when a run is taken up again. The last two, only so that their product stays.
_ADJUSTABLE = ("steps", "epochs", "validate_every", "learning_rate", "accumulate", "processes")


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
    recipe_named(name)  # An unknown name must fail before the folder is touched.
    where = choose_device(device)
    backend = with_fastest_products(backend, where, training=True)
    # Names without their folders: a run may be moved, and its record shared.
    origin = {key: x and Path(x).name for key, x in asdict(given).items() if key != "data"}

    def open_folder() -> None:
        claim.enter_context(_claimed(out))
        proceed = _resume if _can_resume(out) else _start
        proceed(out, {"recipe": name, **origin, "processes": world.size}, given, assignments)

    with process_group(where) as world, ExitStack() as claim:
        world.on_main(open_folder)
        say = say if world.is_main else _ignore
        recipe, model = _stored(out)[1], model_folder.load(out, "cpu", dtype=torch.float32)
        model.to(world.device).backend = backend
        examples, objective = tasks.work(recipe, model, out / CORPUS)
        precision = str(choose_precision(where, backend)).removeprefix("torch.")
        total = recipe.total_steps(examples.size, world.size)
        place = f"{where} in {precision}, {backend} kernels"
        if world.size > 1:
            place += f", {world.size} processes"
        say(Store(out / CORPUS).index["summary"])
        say(f"{sum(map(torch.numel, model.parameters())):,} parameters, {total:,} steps on {place}")
        progress = train(model, objective, examples, recipe, out, minutes, say, world)
    total = max(total, progress.step)
    rest = "" if progress.step == total else "; the same command resumes"
    say(f"the model is in {out}, after {progress.step:,} of {total:,} steps{rest}")
    return progress


def _ignore(_: str) -> None:
    pass


def _can_resume(out: Path) -> bool:
    return all((out / name).exists() for name in (RUN, CHECKPOINT, model_folder.CONFIG))


@contextmanager
def _claimed(out: Path) -> Iterator[None]:
    """Only a folder that is empty or a run of ours, and that no other process is training in."""
    if (out / RUN).exists():
        _stored(out)
        missing = [name for name in (CHECKPOINT, model_folder.CONFIG) if not (out / name).exists()]
        # A run that died before its first step holds nothing of value, and may start again.
        has_begun = any((out / name).exists() for name in (model_folder.CONFIG, METRICS))
        if missing and (has_begun or has_learned(out)):
            raise InputError(
                f"{out}: a run that cannot resume without {missing[0]}; choose a new --out"
            )
    elif out.exists() and (
        not out.is_dir() or {p.name for p in out.iterdir()} - {LOCK, f".{RUN}.partial"}
    ):
        raise InputError(
            f"{out}: is not empty, and has no {RUN} to resume from; choose a new --out"
        )
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"{out}: another process is training there") from None
    try:
        yield
    finally:
        lock.release()


def _record(out: Path, origin: dict[str, Any], recipe: Recipe) -> None:
    record = {"format": model_folder.FORMAT, **origin, "settings": recipe.settings()}
    write_atomically(out / RUN, (json.dumps(record, indent=2) + "\n").encode())


def _stored(out: Path) -> tuple[dict[str, Any], Recipe]:
    record: dict[str, Any] = {"processes": 1} | model_folder.read_versioned(out / RUN)
    try:
        settings = [f"{key}={value}" for key, value in record.pop("settings").items()]
        return record, recipe_named(record["recipe"]).change(settings)
    except (KeyError, TypeError, AttributeError, InputError) as error:
        cause = f" ({error})" if isinstance(error, InputError) else ""
        raise InputError(f"{out / RUN}: damaged, or not written by copydesk{cause}") from error


def _start(out: Path, origin: dict[str, Any], given: Materials, assignments: Sequence[str]) -> None:
    recipe = recipe_named(origin["recipe"])
    _record(out, origin, recipe)
    try:
        recipe, model = tasks.begin(recipe, assignments, given, out / CORPUS)
    except InputError:
        shutil.rmtree(out / CORPUS, ignore_errors=True)
        for name in (CHECKPOINT, RUN):
            (out / name).unlink(missing_ok=True)
        raise
    _record(out, origin, recipe)
    save_start(model, recipe, out)


def _resume(
    out: Path, origin: dict[str, Any], given: Materials, assignments: Sequence[str]
) -> None:
    record, stored = _stored(out)
    recipe = stored.change(assignments)
    was, now = record | stored.settings(), origin | recipe.settings()
    # A file of vectors sets the width, whatever `--set` says.
    adjustable = [*_ADJUSTABLE, "width"] if record.get("vectors") else _ADJUSTABLE
    changed = [k for k in now if k not in adjustable and now[k] not in (None, was.get(k))]
    differences = [f"{key}={was.get(key)}" for key in changed]
    text = Store(out / CORPUS).index["fingerprint"]
    if given.data and not changed and fingerprint(tasks.labelled(recipe, given.data)) != text:
        differences.append("other text")
    if differences:
        raise InputError(f"{out}: holds a run with {', '.join(differences)}; choose a new --out")
    if (batches := was["processes"] * was["accumulate"]) != now["processes"] * now["accumulate"]:
        raise InputError(f"{out}: to resume, processes times accumulate must still be {batches}")
    _record(out, record | {"processes": now["processes"]}, replace(recipe, model=stored.model))
