"""Which branches their head cannot do without, for the sake of grammar or of meaning."""

from copydesk.english import cues
from copydesk.english.figures import ORDINALS
from copydesk.english.function_words import (
    ARTICLES,
    CONDITIONS,
    LIMITING_LINKS,
    PLACEHOLDERS,
    POSSESSIVES,
)
from copydesk.english.parsed import entity_kind, is_proper_noun, is_verb
from copydesk.pruner.teacher.reshape import NAME, QUOTED, REQUIRED, SOURCE, TITLE, is_negated
from copydesk.pruner.teacher.usage import Usage, complements
from copydesk.text.tokens import fold, is_word
from copydesk.text.tree import AUXILIARIES, SUBJECTS, Tree

_GRAMMAR = frozenset(
    """expl neg dobj attr acomp oprd xcomp ccomp pobj pcomp prt mark case det predet poss preconj
    nummod quantmod dative dep punct""".split()
) | {*SUBJECTS, *AUXILIARIES, NAME, REQUIRED}
_BEFORE_NOUNS = ("compound", "amod", "nmod")
_CHANGING = cues.QUALIFIERS | cues.PARTIAL | cues.BOUNDS | cues.SELECTING | set(ORDINALS)
_QUOTES = ('"', "'")
# Verbs that do without "that".
_BRIDGES = cues.REPORTING | cues.SAYING | cues.DOUBTING
_SWEEPING = {"all", "every", "no", "any"}
_PLURAL = ("are", "were", "have", "do", "both")
# A word that is bare less often than this needs what follows it; so does one with a firmer bond.
NEVER_BARE, SELDOM_BARE_VERB, SELDOM_BARE, FIRM_BOND = 0.06, 0.12, 0.25, 0.5
OFTEN_BARE = 0.3
# The strength of a tie that gives way only when no clause would fit otherwise.
FIRM = 0.85
LOOSE = 0.3  # of one that gives way to a word or two of more worth


def is_time(tree: Tree, i: int) -> bool:
    """Whether the branch says when: "on Monday", "last week"."""
    if tree.labels[i] == "prep" and (objects := tree.children(i, "pobj")):
        if tree.words[i].lower() not in ("on", "in", "at", "over", "during", "around"):
            return False
        i = objects[0]
    elif tree.labels[i] not in ("npadvmod", "advmod"):
        return False
    dated = entity_kind(tree, i) in ("DATE", "TIME")
    return dated or tree.words[i].lower() in cues.DAYS


def ties(tree: Tree, usage: Usage, style: str) -> list[float]:
    """The strength of the tie of each word in a reshaped tree: 0, LOOSE, FIRM or 1."""
    keys = [fold(word) for word in tree.words]
    tied = [
        1 if _for_grammar(tree, keys, i) or _for_meaning(tree, keys, i) else 0.0
        for i in range(len(keys))
    ]
    for i, key in enumerate(keys):
        is_article = key in ARTICLES | POSSESSIVES and tree.labels[i] in ("det", "poss")
        if is_article and keys[i + 1 : i + 2] not in (["few"], ["little"], ["lot"], ["own"]):
            opens = tree.heads[i] == tree.subject(tree.root) and key in ARTICLES
            tied[i] = 0 if style == "headline" else FIRM if opens else 1
        elif not tied[i] and _by_usage(tree, keys, i, usage):
            tied[i] = FIRM
        elif not tied[i] and _is_missed(tree, keys, i):
            tied[i] = LOOSE
    for head in range(len(keys)):
        after = [c for c in complements(tree, head) if tree.labels[c] != "prt"]
        if not after or any(tied[c] > LOOSE for c in after):
            continue
        close = [c for c in after if not is_time(tree, c) and keys[tree.below(c)[0]] != ","]
        bare = 0 if tree.lemmas[head] in ("be", "'s") else usage.is_bare(tree, head)
        seldom = SELDOM_BARE_VERB if is_verb(tree, head) else SELDOM_BARE
        is_participle = tree.labels[head] == "acl" and tree.tags[head] in ("VBN", "VBG")
        if bare < NEVER_BARE or is_participle or (close and is_negated(tree, head)):
            tied[(close or after)[0]] = 1
        elif close and (bare < seldom or (tree.labels[head], keys[close[0]]) == ("appos", "of")):
            tied[close[0]] = FIRM
        elif close and is_verb(tree, head) and bare < OFTEN_BARE:
            tied[close[0]] = LOOSE
    return tied


def _for_grammar(tree: Tree, keys: list[str], i: int) -> bool:
    label, head = tree.labels[i], tree.heads[i]
    if label == "mark" and keys[i] == "that":
        verb = tree.heads[head]
        is_bridged = verb == i - 1 and is_verb(tree, verb) and tree.lemmas[verb] in _BRIDGES
        return tree.labels[head] != SOURCE and not is_bridged
    if keys[i] in _QUOTES:
        return label == "case"  # Quotes are put back around whatever stays.
    if tree.labels[head] in ("quantmod", "advmod") and keys[head] in cues.BOUNDS and i < head:
        return True
    if label in _GRAMMAR or tree.tags[i].startswith("W") or not is_word(keys[i]):
        return True
    if label in _BEFORE_NOUNS:
        # "a two [car] crash" and "[2] million" have no shorter forms.
        is_measure = i > 0 and tree.tags[i - 1] == "CD" and tree.tags[head] != "NNS"
        figures = is_measure or "CD" in (tree.tags[i], tree.tags[head])
        # "[U.S.] Senate" loses one name and keeps another. "[Sustain] Fund" would be a new name.
        named = is_proper_noun(tree, i) and is_proper_noun(tree, head)
        is_whole = any(end == i + 1 for _, end, _ in tree.entities) or keys[i] == "the"
        return figures or (named and label == "compound" and not is_whole)
    if label == "conj":
        listed = tree.labels[head] == "conj"
        links = {keys[c] for c in tree.children(i, REQUIRED)}
        verb = tree.heads[head]
        agrees = tree.tags[verb] == "VBP" or any(
            keys[c] in _PLURAL for c in [verb, *tree.children(verb)]
        )
        joint = (tree.labels[head] in SUBJECTS and agrees) or keys[verb] in ("between", "among")
        return not listed and (
            joint or bool(links & {"or", "nor"} or tree.children(head, "preconj"))
        )
    if label == "prep" and keys[i] == "of" and tree.tags[head] in ("CD", "DT", "JJ", "JJS", "JJR"):
        return True
    if label == "prep" and head == i - 1 and tree.tags[head] == "RB":
        return True  # "ahead [of ...]"
    if tree.tags[head] == "IN" and i > head:
        return not tree.children(head, "pobj", "pcomp")  # "according [to ...]"
    return label in ("relcl", "acl") and keys[head] in PLACEHOLDERS


def _by_usage(tree: Tree, keys: list[str], i: int, usage: Usage) -> bool:
    label, head = tree.labels[i], tree.heads[i]
    if label in _BEFORE_NOUNS:
        named = is_proper_noun(tree, i) and is_proper_noun(tree, head)
        return head == i + 1 and (named or usage.is_term(tree, i))
    if label in ("conj", QUOTED):
        return label == QUOTED or tree.labels[head] in SUBJECTS
    return i > head and usage.bond(tree, i) > FIRM_BOND and not is_time(tree, i)


def _is_missed(tree: Tree, keys: list[str], i: int) -> bool:
    """ "the closure [of ...]" is English, but leaves the reader asking."""
    head = tree.heads[i]
    if keys[i] == "of" and head == i - 1 and tree.tags[head] == "NN":
        return bool(tree.children(head, "det"))
    return i > head and _restricts(tree, keys, i) and _reverses(tree, keys, head)


def _restricts(tree: Tree, keys: list[str], i: int) -> bool:
    is_modifier = tree.labels[i] in (*_BEFORE_NOUNS, "prep", "relcl", "acl", "advmod")
    return is_modifier and not is_time(tree, i) and keys[tree.below(i)[0]] not in (",", "--", "(")


def _reverses(tree: Tree, keys: list[str], i: int) -> bool:
    """Under "not" or "if", a shorter phrase claims more: "held no talks [on a sale]"."""
    while True:
        if is_negated(tree, i) or any(keys[c] in CONDITIONS for c in tree.children(i, "mark")):
            return True
        if tree.labels[i] not in ("dobj", "attr", "pobj", "prep", "xcomp", "acomp"):
            return False
        i = tree.heads[i]


def _for_meaning(tree: Tree, keys: list[str], i: int) -> bool:
    label, head = tree.labels[i], tree.heads[i]
    if label == TITLE and keys[i].rstrip(".") in cues.PART_OF_A_NAME:
        return True
    if label == "conj" and tree.tags[head] == "CD":
        return tree.labels[head] in ("nummod", "quantmod")  # "three [and a half] hours"
    if label == "advmod" and (keys[i - 1] in ("not", "n't") or keys[i - 1] in cues.LIMITING):
        return True  # "not [just] about", "almost [certainly]"
    if tree.tags[head] in ("NN", "NNS") and _restricts(tree, keys, i):
        opening = {keys[c] for c in tree.children(head, "det", "predet")}
        is_definite = opening & {"the", "this", "these"} or tree.children(head, "poss")
        is_object = tree.labels[head] not in SUBJECTS
        if opening & _SWEEPING or (is_object and not is_definite and _reverses(tree, keys, head)):
            return True
    if label in (SOURCE, QUOTED, TITLE, "conj", "appos"):
        return False
    if keys[i] == "even":
        return keys[i + 1 : i + 2] in (["if"], ["though"], ["as"])
    if label == "prep" and not tree.children(i):
        return True
    if keys[i] in _CHANGING and (label != "prep" or keys[i] not in cues.BOUNDS - {"than"}):
        return not is_time(tree, i) and label not in ("relcl", "advcl", "acl")
    if label == "amod" and "-" in keys[i] and keys[i].endswith("est"):  # "fifth-largest"
        return True
    if tree.tags[i] in ("JJR", "JJS", "RBR", "RBS") or tree.tags[head] == "CD" and i < head:
        return not is_time(tree, i) and keys[i] not in ("later", "earlier", "latest")
    if label == "advcl" and any(keys[c] in LIMITING_LINKS for c in tree.children(i, "mark", "aux")):
        return True
    if label == "acl" and any(keys[c] in ("that", "whether") for c in tree.children(i, "mark")):
        return True
    if label == "advmod" and i < head and is_negated(tree, head):
        return any(c < i for c in tree.children(head, "neg"))  # "not [immediately] known"
    if label == "prep" and keys[i] == "to" and tree.children(head, "prep"):
        # "fell from 9%" is half of a range.
        ranged = any(keys[c] == "from" and c < i for c in tree.children(head, "prep"))
        if ranged and any(tree.tags[w] == "CD" for w in tree.below(i)):
            return True
    # "The worst storm [in a decade]" and "the first man [to fly]" hold only with their range.
    ranking = any(
        tree.tags[c] == "JJS" or keys[c] in ("first", "only") for c in tree.children(head, "amod")
    )
    after = [c for c in tree.children(head, "prep", "relcl", "acl") if c > head]
    return ranking and after[:1] == [i] and keys[tree.below(i)[0]] != ","
