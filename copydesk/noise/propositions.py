"""ClausIE (Del Corro and Gemulla 2013) over a dependency tree: clauses, then propositions.

"A woman was flown to hospital after her car hit a tree."
(A woman, was flown, to hospital)   (A woman, was flown, after her car hit a tree)
(she, has, car)                     (her car, hit, a tree)
"""

from collections.abc import Iterator
from typing import NamedTuple

from copydesk.english.parsed import is_verb
from copydesk.text.tree import AUXILIARIES, Tree

Phrase = list[str]

# Verbs that say nothing without a place or a manner: "she lives in Peru", "he put it away".
_NEED_ADVERBIAL = frozenset(
    "be become come fall get go lie live occur remain reside rise sit stand stay".split()
)
_NEED_ADVERBIAL_AFTER_OBJECT = frozenset(
    "bring drive get keep lay lead place put send set show take".split()
)
_ADVERBIALS = ("prep", "agent", "advmod", "npadvmod", "advcl")
_CONNECTIVES = frozenset("also however so then thus though therefore still yet".split())
_RELATIVES = ("WP", "WDT")
_OWNERS = {"his": "he", "her": "she", "its": "it", "their": "they", "our": "we", "my": "I"}


class Proposition(NamedTuple):
    """One simple claim: (a woman, was flown, [to hospital])."""

    subject: Phrase
    relation: Phrase
    arguments: list[Phrase]

    def triple(self) -> tuple[str, str, str]:
        """Subject, relation and arguments, as text."""
        arguments = " ".join(word for phrase in self.arguments for word in phrase)
        return " ".join(self.subject), " ".join(self.relation), arguments


class Clause(NamedTuple):
    """A subject (S) and its verb (V), with objects (O), a complement (C) and adverbials (A)."""

    kind: str  # SV, SVA, SVC, SVO, SVOO, SVOA or SVOC
    subject: Phrase
    verb: Phrase
    required: list[Phrase]
    optional: list[Phrase]  # adverbials


def clauses(tree: Tree) -> Iterator[Clause]:
    """The clauses: one for each verb with a subject, each apposition and each possessive."""
    for i, (label, head) in enumerate(zip(tree.labels, tree.heads, strict=True)):
        is_predicate = is_verb(tree, i) or tree.tags[i] == "MD"
        if is_predicate and (subject := tree.subject(i)) is not None:
            yield _clause(tree, _phrase(tree, subject), i)
        elif is_predicate and label == "acl" and not tree.children(i, "aux"):
            # "a man held in Peru"
            clause = _clause(tree, _phrase(tree, head, skip=i), i)
            yield clause._replace(verb=["are" if tree.is_plural(head) else "is", *clause.verb])
        elif label == "appos":
            be = "are" if tree.is_plural(head) else "is"
            yield Clause("SVC", _phrase(tree, head), [be], [_phrase(tree, i)], [])
        elif label == "poss" and tree.tags[i] != "WP$":
            owner = [w for w in _phrase(tree, i) if w not in ("'s", "'")]
            owner = [_OWNERS.get(word.lower(), word) for word in owner]
            have = "have" if tree.is_plural(i) or owner in (["they"], ["we"], ["I"]) else "has"
            yield Clause("SVO", owner, [have], [_phrase(tree, head, skip=i)], [])


def propositions(tree: Tree) -> list[Proposition]:
    """Each clause's required parts with one optional adverbial at a time; alone if it has none.

    A clause with an object or a complement is given alone as well.
    """
    found = []
    for _, subject, verb, required, optional in clauses(tree):
        found += [Proposition(subject, verb, [*required, adverbial]) for adverbial in optional]
        if required or not optional:
            found.append(Proposition(subject, verb, required))
    return [proposition for proposition in found if proposition.subject]


def _clause(tree: Tree, subject: Phrase, verb: int) -> Clause:
    group = [verb, *tree.children(verb, *AUXILIARIES, "neg", "prt")]
    first = tree.heads[verb]
    # In "was hit and sunk", the second verb shares the first one's auxiliaries.
    is_second = tree.labels[verb] == "conj" and tree.tags[verb] in ("VB", "VBN", "VBG")
    if is_second and not tree.children(verb, *AUXILIARIES, "nsubj", "nsubjpass"):
        group += tree.children(first, *AUXILIARIES, "neg")
    objects = tree.children(verb, "dobj", "dative", "ccomp")
    complements = tree.children(verb, "attr", "acomp", "oprd", "xcomp")
    adverbials = [
        i
        for i in tree.children(verb, *_ADVERBIALS)
        if tree.words[i].lower() not in _CONNECTIVES and tree.tags[i] != "WRB"
    ]
    kind = "SV" + "O" * min(len(objects), 2)
    if complements:
        kind = "SVOC" if objects else "SVC"
    needy = {"SV": _NEED_ADVERBIAL, "SVO": _NEED_ADVERBIAL_AFTER_OBJECT}.get(kind, ())
    needed = [i for i in adverbials if i > verb and tree.lemmas[verb] in needy][:1]
    return Clause(
        kind + "A" if needed else kind,
        subject,
        tree.text(sorted(group)),
        [_phrase(tree, i) for i in sorted(objects + complements + needed)],
        [_phrase(tree, i) for i in adverbials if i not in needed],
    )


def _phrase(tree: Tree, head: int, skip: int | None = None) -> Phrase:
    """Without relative clauses and appositions. A relative pronoun becomes its antecedent."""
    if tree.tags[head] in _RELATIVES and tree.labels[verb := tree.heads[head]] == "relcl":
        head = tree.heads[verb]
    left_out = set(() if skip is None else tree.below(skip))
    left_out |= {i for i in tree.children(head, "mark") if tree.words[i] == "that"}
    places = [i for i in tree.below(head, ("relcl", "appos")) if i not in left_out]
    return [tree.words[i] for i in places if tree.labels[i] != "punct" or tree.words[i] == "-"]
