"""Every recipe, by the name that `copydesk train` knows it by."""

from collections.abc import Callable

from copydesk.dae.additions.recipes import dae, tiny
from copydesk.dae.recipes import paper, small, toy
from copydesk.data.recipe import Recipe
from copydesk.editor.training.recipes import editor, editor_tiny, tune
from copydesk.errors import InputError
from copydesk.pruner.recipes import prune, prune_tiny
from copydesk.rewriter.additions.recipes import write, write_tiny
from copydesk.rewriter.recipes import merge_paper, mlm, mlm_paper, mlm_tiny, restyle_paper

RECIPES: dict[str, Callable[[], Recipe]] = {
    recipe.__name__.replace("_", "-"): recipe
    for recipe in (prune, prune_tiny, dae, paper, small, toy, tiny, mlm, mlm_paper, mlm_tiny)
    + (write, write_tiny, restyle_paper, merge_paper, editor, editor_tiny, tune)
}


def recipe_named(name: str) -> Recipe:
    """The recipe with this name."""
    if name not in RECIPES:
        raise InputError(f"unknown recipe {name!r}; choose {', '.join(RECIPES)}")
    return RECIPES[name]()
