"""Tests of a word in a parsed sentence. `roles` guesses the like where there is no parse."""

from copydesk.text.tree import AUXILIARIES, Tree

_FINITE_TAGS = ("VBD", "VBZ", "VBP", "MD")


def is_verb(tree: Tree, i: int) -> bool:
    """Whether word i is a verb in any form. A modal is not."""
    return tree.tags[i].startswith("VB")


def is_finite(tree: Tree, verb: int) -> bool:
    """Whether a verb or its auxiliary has a tense: "fell" and "has fallen", but not "falling"."""
    return any(tree.tags[i] in _FINITE_TAGS for i in [verb, *tree.children(verb, *AUXILIARIES)])


def is_proper_noun(tree: Tree, i: int) -> bool:
    """Whether word i is tagged as a name, singular or plural."""
    return tree.tags[i].startswith("NNP")


def entity_kind(tree: Tree, i: int) -> str | None:
    """The kind of the named entity that word i is in, such as "PERSON" or "DATE", if any."""
    return next((kind for start, end, kind in tree.entities if start <= i < end), None)
