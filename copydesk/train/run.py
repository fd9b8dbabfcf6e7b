"""A run's folder: starting one from text, or taking one up again."""

import json
import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from copydesk.kernels.dispatch import choose_backend, choose_device, choose_precision
from copydesk.models import folder as model_folder
from copydesk.models.compressor import Compressor
from copydesk.text.errors import InputError
from copydesk.text.files import STDIN, write_atomically
from copydesk.text.vocabulary import Vocabulary, read_vectors
from copydesk.train import corpus as corpora
from copydesk.train.batches import Batches
from copydesk.train.checkpoint import CHECKPOINT, Progress
from copydesk.train.loop import train
from copydesk.train.objectives import reconstruction
from copydesk.train.recipes import RECIPES, Recipe, change, from_settings

RUN, CORPUS = "run.json", "corpus"
# What may change when a run is taken up again.
_ADJUSTABLE = ("steps", "epochs", "validate_every", "learning_rate")
# What a run may change in the model that it starts from: these own no weights.
_DECODING = ("beam", "new_words", "keep_order")


def run(
    name: str,
    out: Path,
    data: Sequence[str] = (),
    vectors: str | None = None,
    start: str | None = None,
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
    backend = choose_backend(backend, where)
    origin = {"recipe": name, "vectors": vectors and Path(vectors).name, "from": start}
    if (out / CHECKPOINT).exists():
        recipe, corpus, model = _resume(out, origin, data, assignments)
    else:
        recipe, corpus, model = _start(out, origin, data or [STDIN], vectors, assignments)
    model.backend = backend
    model.to(where).train()
    batches = Batches(corpus, model.vocabulary, recipe)
    precision = str(choose_precision(where, backend)).removeprefix("torch.")
    total, parameters = recipe.total_steps(batches.size), sum(map(torch.numel, model.parameters()))
    say(corpus.summary)
    say(f"{parameters:,} parameters, {total:,} steps on {where} in {precision}, {backend} kernels")
    progress = train(model, reconstruction, batches, recipe, out, minutes, say)
    rest = "" if progress.step >= total else "; the same command resumes"
    say(f"the model is in {out}, after {progress.step:,} of {total:,} steps{rest}")
    return progress


def _record(out: Path, origin: dict[str, Any], recipe: Recipe) -> None:
    record = {"format": model_folder.FORMAT, **origin, "settings": recipe.settings()}
    write_atomically(out / RUN, (json.dumps(record, indent=2) + "\n").encode())


def _start(
    out: Path,
    origin: dict[str, Any],
    data: Sequence[str],
    vectors: str | None,
    assignments: Sequence[str],
) -> tuple[Recipe, corpora.Corpus, Compressor]:
    # A run that died before its first checkpoint holds nothing of value, and may start again.
    unfinished = (out / RUN).exists() and not (out / model_folder.WEIGHTS).exists()
    if unfinished:
        model_folder.read_versioned(out / RUN)
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: holds something other than a run to resume; choose a new --out")
    recipe, model = RECIPES[origin["recipe"]](), None
    if origin["from"]:
        if vectors:
            raise InputError("--vectors cannot go with --from: the model has its embeddings")
        model = model_folder.load(origin["from"], "cpu", dtype=torch.float32)
        recipe = replace(recipe, model=model.config)
    recipe = change(recipe, assignments)
    if model is not None:
        fixed = replace(recipe.model, **{key: getattr(model.config, key) for key in _DECODING})
        if fixed != model.config:
            raise InputError("--set cannot change the shape of the model that --from names")
        model.config = recipe.model
    elif recipe.model.sentence_encoder == "glove" and not vectors:
        raise InputError("sentence_encoder=glove needs --vectors")

    out.mkdir(parents=True, exist_ok=True)
    _record(out, origin, recipe)
    try:
        corpus = corpora.prepare(data, out / CORPUS, recipe)
        model = model or _new_model(recipe, corpus, vectors)
    except InputError:
        shutil.rmtree(out / CORPUS)
        (out / RUN).unlink()
        raise
    recipe = replace(recipe, model=model.config)
    _record(out, origin, recipe)
    return recipe, corpus, model


def _new_model(recipe: Recipe, corpus: corpora.Corpus, vectors: str | None) -> Compressor:
    vocabulary = Vocabulary(corpus.commonest(recipe.vocabulary), recipe.model.slots)
    config, frozen = recipe.model, None
    if vectors:
        covered, matrix = read_vectors(vectors, vocabulary)
        config = replace(config, width=matrix.shape[1])
        frozen = torch.from_numpy(covered), torch.from_numpy(matrix)
    torch.manual_seed(recipe.seed)
    return Compressor(config, vocabulary, frozen)


def _resume(
    out: Path, origin: dict[str, Any], data: Sequence[str], assignments: Sequence[str]
) -> tuple[Recipe, corpora.Corpus, Compressor]:
    record = model_folder.read_versioned(out / RUN)
    stored = from_settings(record.pop("settings"))
    recipe, corpus = change(stored, assignments), corpora.Corpus(out / CORPUS)
    was, now = record | stored.settings(), origin | recipe.settings()
    changed = [k for k in now if k not in _ADJUSTABLE and now[k] not in (None, was[k])]
    differences = [f"{key}={was[key]}" for key in changed]
    if data and corpora.fingerprint(data) != corpus.fingerprint:
        differences.append("other text")
    if differences:
        raise InputError(f"{out}: holds a run with {', '.join(differences)}; choose a new --out")
    _record(out, record, recipe)
    return recipe, corpus, model_folder.load(out, "cpu", dtype=torch.float32)
