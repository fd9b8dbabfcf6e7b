"""An editor at step 0: from BART, from another editor, or from nothing."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from copydesk.bpe import BPE
from copydesk.data.store import Reading, by_style
from copydesk.editor.bart import Bart
from copydesk.editor.model import STYLES, Editor
from copydesk.editor.training.examples import write_corpus
from copydesk.editor.training.lessons import ROWS, read_lessons
from copydesk.editor.training.recipes import EditorRecipe
from copydesk.errors import InputError
from copydesk.models import folder as model_folder
from copydesk.nn.subwords import Subwords


def labelled_files(data: Sequence[str]) -> list[tuple[str, str]]:
    """The files that `--data` names, each after its style."""
    return by_style(data, [ROWS, *STYLES])


def begin_editor(
    recipe: EditorRecipe,
    assignments: Sequence[str],
    data: Sequence[str],
    start: str | None,
    folder: Path,
) -> tuple[EditorRecipe, Editor]:
    """Prepare the corpus and the editor. With no `start` here or in the recipe, it is random."""
    # The other settings must wait for the starting model's shape, which they are checked against.
    of_start = [one for one in assignments if one.partition("=")[0].strip() == "start"]
    start = start or recipe.change(of_start).start
    source: Editor | Bart | None = None
    fixed = {}
    if start and model_folder.is_ours(start):
        loaded = model_folder.load(start, "cpu", dtype=torch.float32)
        if not isinstance(loaded, Editor):
            raise InputError(f"{start}: not an editor like write")
        source, fixed = loaded, asdict(loaded.config)
        del fixed["dropout"]
    elif start:
        source = Bart(start)
        fixed = source.shape
    recipe = recipe.change(assignments, fixed)

    reading = Reading()
    lessons = [one for file in labelled_files(data) for one in read_lessons(reading, *file)]
    lines = (" " + text for source, (first, *_) in lessons for text in (source, first.text))
    torch.manual_seed(recipe.seed)
    if isinstance(source, Bart):
        model = source.editor(recipe.model, source.subwords(lines, recipe.vocabulary))
    elif isinstance(source, Editor):
        model = Editor(recipe.model, source.subwords)
        model.load_state_dict(source.state_dict())
    else:
        model = Editor(recipe.model, Subwords(BPE.learn(lines, recipe.vocabulary)))
    write_corpus(folder, lessons, reading, model.subwords, recipe.max_tokens)
    return recipe, model
