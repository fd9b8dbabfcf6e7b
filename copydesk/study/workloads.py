"""What `profile` runs: a model, and a piece of work for it."""

import tempfile
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from copydesk.dae import toy
from copydesk.errors import InputError
from copydesk.kernels.dispatch import choose_device, with_fastest_products
from copydesk.models import folder as model_folder
from copydesk.models.folder import Model
from copydesk.study.measuring import Work
from copydesk.study.tracing import outputs
from copydesk.text.budget import Settings
from copydesk.text.files import read_lines, write_lines
from copydesk.train import loop, tasks
from copydesk.train.distributed import Learner
from copydesk.train.recipes import recipe_named

LINES = 64


def decoding(name: str, data: Sequence[str], device: str, backend: str) -> tuple[Model, Work]:
    """The named model, and the work of running it on the first lines of the data."""
    given = (line for path in data for line in read_lines(path) if line.strip())
    if not (lines := list(islice(given if data else toy.sentences(), LINES))):
        raise InputError(f"{data[0]}: no text")
    model = model_folder.load(name, device, backend)
    return model, partial(outputs, model, lines, Settings())


def training(
    name: str,
    assignments: Sequence[str],
    start: str | None,
    data: Sequence[str],
    device: str,
    backend: str,
) -> tuple[Model, Work]:
    """A recipe's model, and the work of one update, or of one for each objective in its turns."""
    recipe, where = recipe_named(name), choose_device(device)
    backend = with_fastest_products(backend, where, training=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_lines(made_up := Path(folder, "made-up.txt"), toy.sentences(0 if data else 2000))
        given, corpus = tasks.Materials(data or [str(made_up)], start), Path(folder, "corpus")
        recipe, model = tasks.begin(recipe, assignments, given, corpus)
        model.to(where).backend = backend
        examples, objective = tasks.work(recipe, model, corpus)
        updates = [examples.training(n) for n in range(len(getattr(recipe, "turns", [0])))]
        del examples  # They map their files, and Windows cannot delete a file that is mapped.
    learner, optimizer = Learner(model, objective), loop.make_optimizer(model, recipe)
    return model, lambda: [loop.update(learner, each, optimizer, recipe.clip) for each in updates]
