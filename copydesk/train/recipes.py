"""Recipes: functions that return everything a run depends on, apart from its text."""

from collections.abc import Callable

from copydesk.dae.recipes import dae, paper, small, tiny, toy
from copydesk.data.recipe import Recipe
from copydesk.editor.training.recipes import editor, editor_tiny, tune
from copydesk.errors import InputError
from copydesk.pruner.recipes import prune, prune_tiny
from copydesk.rewriter.recipes import (
    merge_paper,
    mlm,
    mlm_paper,
    mlm_tiny,
    restyle_paper,
    write,
    write_tiny,
)

RECIPES: dict[str, Callable[[], Recipe]] = {
    recipe.__name__.replace("_", "-"): recipe
    for recipe in (prune, prune_tiny, dae, paper, small, toy, tiny, mlm, mlm_paper, mlm_tiny)
    + (write, write_tiny, restyle_paper, merge_paper, editor, editor_tiny, tune)
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"unknown recipe {name!r}; choose {', '.join(RECIPES)}")
    return RECIPES[name]()
