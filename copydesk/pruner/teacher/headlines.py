"""What a headline does to its verbs: it drops their auxiliaries and puts them in the present."""

from copydesk.english.function_words import FINITE_BE, HAVE, NONFINITE_BE
from copydesk.pruner.outline import FORMS
from copydesk.pruner.rendering import in_form
from copydesk.pruner.teacher.reshape import QUOTED, SOURCE, is_negated
from copydesk.text.tree import AUXILIARIES, Tree

_BE = FINITE_BE | NONFINITE_BE


def optional_auxiliaries(tree: Tree) -> list[int]:
    """The auxiliaries that a headline drops, all or none: "Man [has been] held"."""
    verb, subject = tree.root, tree.subject(tree.root)
    auxiliaries = tree.children(verb, *AUXILIARIES)
    keys = {tree.words[i].lower() for i in auxiliaries}
    if (
        not auxiliaries
        or subject is None
        or subject > auxiliaries[0]
        or tree.tags[subject] == "PRP"
    ):
        return []
    if any(tree.words[c].lower() == "n't" for c in tree.children(verb, "neg")):
        return []
    if keys <= HAVE:  # "Army [has] taken town" becomes "Army takes town".
        key = tree.words[verb].lower()
        has_present = in_form(key, FORMS.index("VBZ")) != key
        return auxiliaries if has_present and not is_negated(tree, verb) else []
    # "Man [was] given cash" and "Lee [was] told police had left" would turn active.
    turns_active = tree.children(verb, "auxpass") and tree.children(verb, "dobj", "ccomp")
    return auxiliaries if keys <= _BE | HAVE and not turns_active else []


def forms(tree: Tree) -> list[int]:
    """Each word's form in a headline, as an index of FORMS."""
    found, root = [0] * len(tree.words), tree.root
    for verb in [root, *tree.children(root, SOURCE, QUOTED, "conj")]:
        subject, auxiliaries = tree.subject(verb), tree.children(verb, *AUXILIARIES)
        if subject is None or tree.lemmas[verb] == "be" and not auxiliaries:
            continue
        keys = [tree.words[i].lower() for i in auxiliaries]
        is_perfect = verb == root and keys and set(keys) <= HAVE and optional_auxiliaries(tree)
        if is_perfect or (tree.tags[verb] == "VBD" and not auxiliaries):
            is_plural = tree.is_plural(subject) or tree.words[subject].lower() == "police"
            found[verb] = FORMS.index("VBP" if is_plural else "VBZ")
        elif verb == root and keys and subject < auxiliaries[0] and not is_negated(tree, verb):
            # After "Acme [said it]", "would" is a plain future too.
            is_reported = any(subject < c < auxiliaries[0] for c in tree.children(verb, SOURCE))
            is_future = keys[0] == "will" or (keys[0] == "would" and is_reported)
            if is_future and tree.tags[subject] != "PRP":
                found[auxiliaries[0]] = FORMS.index("to")
    return found
