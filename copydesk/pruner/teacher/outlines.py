"""The outline that a parse gives."""

import numpy as np

from copydesk.pruner.outline import Outline
from copydesk.pruner.teacher.headlines import forms, optional_auxiliaries
from copydesk.pruner.teacher.reshape import reshape
from copydesk.pruner.teacher.ties import ties
from copydesk.pruner.teacher.usage import Usage
from copydesk.pruner.teacher.worth import worth
from copydesk.text.tree import SUBJECTS, Tree

# How well a noun with each label can stand for its sentence.
_ARGUMENTS = dict.fromkeys(SUBJECTS, 1.0) | {"dobj": 0.8, "attr": 0.2, "pobj": 0.5}


def outline_of(parse: Tree, usage: Usage, style: str) -> Outline:
    """A parsed sentence's outline in one style, as a target for the model."""
    tree = reshape(parse, style)
    parent, tied = np.array(tree.heads), ties(tree, usage, style)
    auxiliaries = optional_auxiliaries(tree) if style == "headline" else []
    if auxiliaries:
        parent[auxiliaries[1:]], tied[auxiliaries[0]] = auxiliaries[0], 0
    tied[tree.root] = 0
    standalone = [
        _ARGUMENTS.get(label, 0) if tag.startswith("NN") else 0
        for tag, label in zip(tree.tags, tree.labels, strict=True)
    ]
    form = np.array(forms(tree) if style == "headline" else [0] * len(tied))
    values = worth(tree, tied, usage, style)
    if style == "headline":  # What a headline may leave out of its grammar, it does leave out.
        values[auxiliaries] = 0
        values[[not tie and tag == "DT" for tie, tag in zip(tied, tree.tags, strict=True)]] = 0
    return Outline(parent, np.array(tied, float), np.array(standalone, float), values, form)
