"""Dependency trees that are typed out, made up or drawn at random: tests need no parser."""

import random
from dataclasses import replace
from itertools import groupby

from hypothesis import strategies as st

from copydesk.english.lexicon import shipped_lexicon
from copydesk.text.tree import Tree

LEXICON = shipped_lexicon()
_BE = ("is", "are", "was", "were", "been")


def typed(text):
    """Each word as word/TAG/label/head, where the head is another word, or the word itself."""
    words, tags, labels, heads = map(list, zip(*(x.split("/") for x in text.split()), strict=True))
    lemmas = [
        "be" if word in _BE else min(LEXICON.lemmas(word) or [word]) if tag[0] == "V" else word
        for word, tag in zip(map(str.lower, words), tags, strict=True)
    ]
    entities = [(i, i + 1, "GPE") for i, tag in enumerate(tags) if tag == "NNP"]
    return Tree(words, tags, [words.index(head) for head in heads], labels, lemmas, entities)


CRASH = typed(
    """Six/CD/nummod/people people/NNS/nsubjpass/killed were/VBD/auxpass/killed
    killed/VBN/ccomp/said when/WRB/advmod/hit a/DT/det/bus bus/NN/nsubj/hit hit/VBD/advcl/killed
    the/DT/det/wall wall/NN/dobj/hit in/IN/prep/hit Lima/NNP/pobj/in ,/,/punct/said
    police/NNS/nsubj/said said/VBD/ROOT/said ././punct/said"""
)
STORM = typed(
    """A/DT/det/storm storm/NN/nsubj/hit hit/VBD/ROOT/hit Peru/NNP/dobj/hit ,/,/punct/hit
    killing/VBG/advcl/hit six/CD/nummod/people people/NNS/dobj/killing ././punct/hit"""
)


def made_up_trees(count):
    pick = random.Random(0).choice
    trees = []
    for _ in range(count):
        cause, verb = pick(["storm", "flood", "fire"]), pick(["damaged", "destroyed", "closed"])
        place, n = pick(["Peru", "Chile", "Kenya", "Nepal"]), pick(range(2, 40))
        trees.append(
            typed(
                f"""A/DT/det/{cause} {cause}/NN/nsubj/{verb} {verb}/VBD/ROOT/{verb}
                the/DT/det/bridge bridge/NN/dobj/{verb} in/IN/prep/bridge {place}/NNP/pobj/in
                ,/,/punct/{verb} killing/VBG/advcl/{verb} {n}/CD/nummod/people
                people/NNS/dobj/killing ././punct/{verb}"""
            )
        )
    return trees


# The names, numbers and negations of the random trees.
FACTS = frozenset("Lima Port Vila Ana Ruiz 12 40 six not never".split())


def untagged(words):
    """["in", "#Port_Vila"] -> ["in", "Port", "Vila"]"""
    return [part for word in words for part in word.removeprefix("#").split("_")]


def facts(words):
    """The names, numbers and negations among the words, in hashtags too."""
    return FACTS.intersection(untagged(words))


def _entities(tags, kinds):
    """Each run of proper nouns, with the next of the kinds."""
    runs = groupby(range(len(tags)), key=lambda i: tags[i] == "NNP")
    spans = [list(run) for is_name, run in runs if is_name]
    return [(span[0], span[-1] + 1, kind) for span, kind in zip(spans, kinds, strict=False)]


_WORDS = """the/DT a/DT people/NNS storm/NN Lima/NNP Port/NNP Vila/NNP police/NNS 12/CD six/CD
    not/RB never/RB may/MD was/VBD is/VBZ has/VBZ will/MD said/VBD hit/VBD killing/VBG shut/VBN
    in/IN on/IN and/CC who/WP it/PRP that/IN according/VBG to/IN low-lying/JJ ,/, ./.""".split()
_LABELS = """nsubj nsubjpass dobj pobj prep det aux auxpass ccomp advcl conj cc relcl appos acl poss
    attr mark punct amod nummod expl neg compound""".split()
_KINDS = st.sampled_from(["GPE", "PERSON", "ORG"])


@st.composite
def random_trees(draw):
    """Any shape, with any labels: a parser's mistakes must not break what reads its trees."""
    picked = draw(st.lists(st.sampled_from(_WORDS), min_size=1, max_size=14))
    words, tags = map(list, zip(*(x.split("/") for x in picked), strict=True))
    order = draw(st.permutations(range(len(words))))
    heads, labels = [order[0]] * len(words), ["ROOT"] * len(words)
    for n, i in enumerate(order[1:], 1):
        heads[i] = order[draw(st.integers(0, n - 1))]
        labels[i] = draw(st.sampled_from(["neg", *_LABELS] if tags[i] == "RB" else _LABELS))
    lemmas = ["be" if w in _BE else min(LEXICON.lemmas(w) or [w]) for w in words]
    kinds = [draw(_KINDS) for tag in tags if tag == "NNP"]
    return Tree(words, tags, heads, labels, lemmas, _entities(tags, kinds))


# The parts of a sentence, in order, each with its choices. The main verb is always "hit".
_PARTS = [
    ["A/DT/det/storm storm/NN/nsubj/hit", "Ana/NNP/compound/Ruiz Ruiz/NNP/nsubj/hit"],
    ["", "has/VBZ/aux/hit", "has/VBZ/aux/hit not/RB/neg/hit", "never/RB/neg/hit"],
    ["hit/VBD/ROOT/hit"],
    ["the/DT/det/wall wall/NN/dobj/hit", "12/CD/nummod/homes homes/NNS/dobj/hit"],
    [
        "",
        "in/IN/prep/hit Lima/NNP/pobj/in",
        "near/IN/prep/hit Port/NNP/compound/Vila Vila/NNP/pobj/near",
    ],
    [
        "",
        ",/,/punct/hit killing/VBG/advcl/hit 40/CD/nummod/people people/NNS/dobj/killing",
        "and/CC/cc/hit roads/NNS/nsubjpass/shut were/VBD/auxpass/shut shut/VBN/conj/hit",
        """and/CC/cc/hit 40/CD/nummod/roads roads/NNS/nsubjpass/shut were/VBD/auxpass/shut
        not/RB/neg/shut shut/VBN/conj/hit""",
    ],
    ["././punct/hit"],
]


@st.composite
def news_trees(draw):
    """Sentences that are rightly parsed, so that a test can ask what becomes of their meaning."""
    tree = typed(" ".join(draw(st.sampled_from(choices)) for choices in _PARTS))
    kinds = ["PERSON", "GPE"] if "Ana" in tree.words else ["GPE"]
    return replace(tree, entities=_entities(tree.tags, kinds))


trees = st.one_of(random_trees(), st.sampled_from([CRASH, STORM, *made_up_trees(3)]))
