"""Taking a sentence apart into shorter ones, so that a model learns to put it together.

Propositions overlap and are many. What merging meets in use is two whole sentences, so this makes
two whole sentences, which may repeat a subject or a fact. A *seam* is a place where a sentence can
be cut so: a conjunction, a participle, a relative clause or an apposition.
"""

from collections.abc import Iterable, Iterator

from numpy.random import Generator

from copydesk.english.function_words import COORDINATORS, RELATIVE_SUBJECTS
from copydesk.english.lexicon import Lexicon
from copydesk.english.parsed import entity_kind, is_finite, is_verb
from copydesk.text.tree import AUXILIARIES, SUBJECTS, Tree

Words = list[str]

# An -ing word so many times as common as its past tense has a life of its own.
_DETACHED = 20


def split_in_two(tree: Tree, lexicon: Lexicon, rng: Generator) -> list[Words]:
    """Two sentences that say what the one does; none if it has no seam.

    A storm hit Peru, killing six.  ->  A storm hit Peru.  The storm killed six.
    """
    seams = [*_clause_seams(tree, lexicon, rng), *_noun_seams(tree, rng)]
    if not seams or rng.random() < 0.12:
        seams = list(_repeats(tree, rng)) or seams
    return [_closed(part) for part in seams[rng.integers(len(seams))]] if seams else []


def shorten(tree: Tree, rng: Generator) -> Tree:
    """A sentence cut down to one clause, or by one phrase: posts are shorter than news."""
    branches = list(_branches(tree))
    inner = [
        tree.only(_bare(tree, i))
        for i, label in enumerate(tree.labels)
        if label in ("conj", "advcl", "ccomp") and _is_clause(tree, i)
    ]
    pick = int(rng.integers(max(len(branches) + len(inner), 1)))
    if pick < len(branches):
        part = tree.only(_without(tree, branches[pick]))
    else:
        part = inner[pick - len(branches)] if inner else tree
    return part if part.words else tree  # All that was left may have been punctuation.


def _clause_seams(tree: Tree, lexicon: Lexicon, rng: Generator) -> Iterator[list[Words]]:
    root, subject = tree.root, tree.subject(tree.root)
    if subject is None:
        return
    for verb in tree.children(root, "conj", "advcl"):
        rest, own = tree.text(_without(tree, verb)), _bare(tree, verb)
        is_conjunct = tree.labels[verb] == "conj" and _conjunction(tree, verb) == "and"
        if is_conjunct and _is_clause(tree, verb):
            yield [rest, tree.text(own)]
        elif is_conjunct and is_verb(tree, verb) and tree.subject(verb) == subject:
            yield [rest, mention(tree, subject, rng) + tree.text(_shared_words(tree, verb) + own)]
        elif tree.tags[verb] == "VBG" and own[0] == verb and tree.words[verb - 1] == ",":
            past = {
                i: _past_tense(tree, i, lexicon)
                for i in [verb, *tree.children(verb, "conj")]
                if tree.tags[i] == "VBG"
            }
            if all(past.values()):
                told = [past.get(i) or tree.words[i] for i in own]
                yield [rest, mention(tree, subject, rng) + told]


def _shared_words(tree: Tree, second_verb: int) -> list[int]:
    """What a second verb borrows from the first: "did not" in "did not stop and help"."""
    if is_finite(tree, second_verb):
        return []
    if tree.children(second_verb, "neg"):
        return tree.children(tree.root, *AUXILIARIES)
    return tree.children(tree.root, *AUXILIARIES, "neg")


def _past_tense(tree: Tree, participle: int, lexicon: Lexicon) -> str | None:
    """ "killing" -> "killed". None for an -ing word that serves as a preposition or a noun."""
    past = lexicon.inflect(tree.lemmas[participle], "VBD")
    if past is None or tree.children(participle, "pobj", "pcomp"):
        return None
    uses = lexicon.counts.get(tree.words[participle].lower(), 0)
    return None if uses > _DETACHED * lexicon.counts.get(past, 1) else past


def _noun_seams(tree: Tree, rng: Generator) -> Iterator[list[Words]]:
    """Relative clauses, appositions and participles."""
    for i, (label, noun) in enumerate(zip(tree.labels, tree.heads, strict=True)):
        if label not in ("relcl", "appos", "acl"):
            continue
        own = _bare(tree, i)
        if label == "relcl" and tree.words[own[0]] in RELATIVE_SUBJECTS:
            if tree.labels[own[0]] not in SUBJECTS:
                continue
            told = tree.text(own[1:])
        elif tree.words[own[0] - 1] == "," and (tree.tags[i] == "VBN" or tree.children(i, "det")):
            singular, plural = ("is", "are") if label == "appos" else ("was", "were")
            told = [plural if tree.is_plural(noun) else singular, *tree.text(own)]
        else:
            continue
        is_subject = noun == tree.subject(tree.root)
        rest = _without(tree, i)
        if is_subject and rest[0] == tree.below(noun)[0] and rng.random() < 0.5:
            # The aside is told first, and the main clause then refers back to it.
            whole = set(tree.below(noun))
            first, second = [j for j in rest if j in whole], [j for j in rest if j not in whole]
            yield [tree.text(first) + told, mention(tree, noun, rng) + tree.text(second)]
        elif label != "relcl" or tree.words[own[0]] != "that":
            yield [tree.text(rest), mention(tree, noun, rng, pronoun=is_subject) + told]


def _repeats(tree: Tree, rng: Generator) -> Iterator[list[Words]]:
    """The same fact twice, each time without another of its details."""
    details = [i for i in _branches(tree) if tree.labels[i] == "prep"] + [
        i
        for i, label in enumerate(tree.labels)
        if label in ("amod", "compound") and tree.tags[tree.heads[i]] in ("NN", "NNS")
        if i and tree.words[i - 1].lower() not in ("a", "an")
    ]
    if len(details) > 1:
        a, b = (details[i] for i in rng.choice(len(details), 2, replace=False))
        if not set(tree.below(a)) & set(tree.below(b)):
            yield [tree.text(_without(tree, a)), tree.text(_without(tree, b))]


def mention(tree: Tree, noun: int, rng: Generator, pronoun: bool = True) -> Words:
    """A noun phrase as a second sentence might name it."""
    draw, word, plural = rng.random(), tree.words[noun], tree.is_plural(noun)
    is_person = entity_kind(tree, noun) == "PERSON"
    if tree.tags[noun] == "PRP":
        return [word]
    if pronoun and draw < 0.4:
        singular = ("she" if draw < 0.15 else "he") if is_person else "it"
        return ["they" if plural else singular]
    if draw < 0.75 and is_person:
        return [word]
    if draw < 0.75 and tree.tags[noun] in ("NN", "NNS") and not tree.children(noun, "conj"):
        return ["the", word]
    return tree.text(tree.below(noun, ("relcl", "appos", "acl", "punct")))


def _branches(tree: Tree) -> Iterator[int]:
    """The heads of phrases that the sentence can most often do without."""
    for i, (label, head) in enumerate(zip(tree.labels, tree.heads, strict=True)):
        if label not in ("prep", "relcl", "appos", "advcl", "conj"):
            continue
        before = tree.below(i)[0] - 1
        is_aside = before < 0 or tree.words[before] == ","
        if label == "prep" and tree.words[i].lower() in ("in", "on", "at", "near", "after"):
            # Straight after its verb, it may be the verb's complement: "lives in", "relied on".
            if before != head or not is_verb(tree, head):
                yield i
        elif (is_aside and label != "conj") or (head == tree.root and label != "prep"):
            yield i


def _is_clause(tree: Tree, verb: int) -> bool:
    subjects = tree.children(verb, *SUBJECTS)
    plain = bool(subjects) and tree.tags[subjects[0]] not in ("WP", "WDT")
    return plain and is_finite(tree, verb)


def _conjunction(tree: Tree, conjunct: int) -> str:
    words = tree.text(i for i in tree.children(tree.heads[conjunct], "cc") if i < conjunct)
    return words[-1] if words else ""


def _bare(tree: Tree, head: int) -> list[int]:
    """Its phrase, without the word that links it or the marks at its ends."""
    links = [i for i in tree.children(head) if tree.labels[i] == "mark" or tree.tags[i] == "WRB"]
    return _stripped(tree, (i for i in tree.below(head) if i not in links)) or [head]


def _stripped(tree: Tree, places: Iterable[int]) -> list[int]:
    kept = list(places)
    firm = [n for n, i in enumerate(kept) if tree.words[i] not in (",", ".", ";", ":")]
    return kept[firm[0] : firm[-1] + 1] if firm else []


def _without(tree: Tree, head: int) -> list[int]:
    """All places but a phrase, its conjunction and the commas that set it off."""
    gone = set(tree.below(head))
    first, last = min(gone), max(gone)
    while first and tree.words[first - 1] in (",", ";", *COORDINATORS):
        first -= 1
    set_off = first == 0 or tree.words[first] == ","
    if set_off and tree.words[last + 1 : last + 2] == [","]:
        last += 1
    return _stripped(tree, (i for i in range(len(tree.words)) if not first <= i <= last))


def _closed(words: Words) -> Words:
    return words if words[-1:] == ["."] else [*words, "."]
