"""How much a reader would miss each word, from its place in the tree and from word counts.

A word's worth is the logistic function of a weighted sum. A branch's traits count for every word
on it, so that all of "on a wet Monday" is as dispensable as its first word.
"""

import math

import numpy as np

from copydesk.english.parsed import entity_kind
from copydesk.pruner.teacher.reshape import SOURCE, TITLE
from copydesk.pruner.teacher.ties import is_time
from copydesk.pruner.teacher.usage import Usage, stem_of
from copydesk.text.budget import STYLES
from copydesk.text.tokens import fold, is_word
from copydesk.text.tree import Tree

# For each style.
WEIGHTS = {
    # Of a word
    "any": (0.6, 0.4),
    "place": (-0.6, -0.4),  # the log of its position
    "rarity": (-0.4, 0.9),
    "favour": (1.0, 1.0),  # with headlines
    "salience": (2.0, 1.3),
    "function": (0.0, -1.8),  # an article, auxiliary or pronoun
    "repeat": (0.0, -0.6),
    "person": (-0.4, -0.3),
    "where": (0.0, 0.5),  # a place or a people
    # Of a branch that could go
    "bond": (2.0, 1.4),
    "aside": (-0.6, -0.9),  # set off by punctuation
    "fronted": (-1.0, -0.5),
    "time": (-1.9, -1.5),
    "source": (-2.9, -1.0),
    "title": (-1.8, -0.5),
    "adjective": (-1.4, -0.3),
    "noun": (0.3, 0.0),  # before another noun
    "adverb": (-1.9, -1.0),
    "phrase": (-0.6, -0.2),
    "of": (-0.2, -0.2),
    "relative": (-1.0, -0.3),
    "purpose": (-0.6, -0.3),
    "clause": (-1.0, -0.7),
    "conjunct": (-0.6, -0.3),
    "apposition": (-0.6, -0.5),
}
_KINDS = {
    **{SOURCE: "source", TITLE: "title", "amod": "adjective", "conj": "conjunct"},
    **dict.fromkeys(["compound", "nmod"], "noun"),
    **dict.fromkeys(["advmod", "npadvmod", "intj", "cc", "meta"], "adverb"),
    **dict.fromkeys(["prep", "agent"], "phrase"),
    **dict.fromkeys(["advcl", "acl", "parataxis"], "clause"),
    "relcl": "relative",
    "appos": "apposition",
}
_COLUMN = {name: column for column, name in enumerate(WEIGHTS)}
_BY_STYLE = dict(zip(STYLES, np.array(list(WEIGHTS.values())).T, strict=True))


def worth(tree: Tree, tied: list[float], usage: Usage, style: str) -> np.ndarray:
    """The worth of each word of a reshaped tree. Punctuation is worth nothing."""
    words = np.array([is_word(fold(word)) for word in tree.words])
    return words / (1 + np.exp(-traits(tree, tied, usage) @ _BY_STYLE[style]))


def traits(tree: Tree, tied: list[float], usage: Usage) -> np.ndarray:
    """[S, len(WEIGHTS)]: each word's value for each row of WEIGHTS."""
    table = np.zeros((len(tied), len(WEIGHTS)))
    seen: set[str] = set()
    for i, word in enumerate(tree.words):
        is_function = tree.tags[i] in ("DT", "PRP", "PRP$", "WDT", "WP", "MD", "POS")
        is_function |= tree.lemmas[i] in ("be", "have", "that")
        own = {
            "any": 1,
            "place": math.log(1 + i / 3),
            "rarity": usage.rarity(word),
            "favour": usage.favour(word),
            "salience": tree.salience[i] if tree.salience else 0,
            "function": is_function,
            "repeat": stem_of(word) in seen,
            "person": entity_kind(tree, i) == "PERSON",
            "where": entity_kind(tree, i) in ("GPE", "NORP"),
        }
        table[i, : len(own)] = list(own.values())
        seen.add(stem_of(word))
    for i, label in enumerate(tree.labels):
        if tied[i] or label not in _KINDS:
            continue
        branch, head = tree.below(i), tree.heads[i]
        opening = {"of": "of", "to": "purpose"}.get(tree.words[branch[0]]) if i > head else None
        kind = "time" if is_time(tree, i) else opening or _KINDS[label]
        marks = {fold(tree.words[w]) for w in (branch[0], branch[-1], max(branch[0] - 1, 0))}
        subject = tree.subject(head)
        table[branch, _COLUMN[kind]] += 1
        table[branch, _COLUMN["bond"]] += usage.bond(tree, i)
        table[branch, _COLUMN["aside"]] += bool(marks & {",", "--", "(", ";", ":"})
        table[branch, _COLUMN["fronted"]] += subject is not None and i < subject
    return table
