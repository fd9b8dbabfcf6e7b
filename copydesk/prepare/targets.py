"""Which parsed sentences a rewriter should learn to write, and in which tense."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from copydesk.english.function_words import ARTICLES, OF_TIME, PERSONAL
from copydesk.english.lexicon import Lexicon
from copydesk.english.parsed import is_finite
from copydesk.text.tokens import fold
from copydesk.text.tree import AUXILIARIES, Tree

_NOT_IN_TARGETS = frozenset(["?", ":", "--", "&amp", "..."])
_PERSONAL = PERSONAL | {"u", "ur"}


def is_statement(tree: Tree) -> bool:
    """Whether it has a subject and a finite verb, and ends as a statement does."""
    if not tree.words or tree.words[-1] != "." or tree.words.count('"') % 2:
        return False
    has_subject = tree.subject(tree.root) is not None or bool(tree.children(tree.root, "expl"))
    # A colon or a dash is what a rewriter must learn to resolve, so no target has one.
    is_resolved = _NOT_IN_TARGETS.isdisjoint(map(fold, tree.words))
    return is_finite(tree, tree.root) and has_subject and is_resolved


def reads_as_news(tree: Tree) -> bool:
    """A stricter test, for posts: no sign of headline style or of talk."""
    lowered = [word.lower() for word in tree.words]
    subject = tree.subject(tree.root)
    bare = (
        subject is not None
        and tree.tags[subject] == "NN"
        and not tree.children(subject, "det", "poss")
    )
    has_auxiliary = tree.lemmas[tree.root] == "be" or bool(tree.children(tree.root, *AUXILIARIES))
    has_article = not ARTICLES.isdisjoint(lowered)
    is_plain = all(word.replace("-", "").isalnum() or word in ",.'s" for word in lowered)
    in_full = has_auxiliary or (has_article and tree.tags[tree.root] == "VBD")
    return in_full and is_plain and not bare and _PERSONAL.isdisjoint(lowered)


class PastTense:
    """Turns the historic present ("A bus crashes") into the past.

    A verb that ordinary news mostly has in the present ("remains", "is expected") stays there.
    """

    def __init__(self, ordinary: Iterable[Tree], lexicon: Lexicon):
        self.lexicon = lexicon
        self.lead: Counter[tuple[str, bool]] = Counter()  # of the present over the past
        for tree in ordinary:
            for i, tag in enumerate(tree.tags):
                self.lead[_use(tree, i)] += {"VBZ": 1, "VBP": 1, "VBD": -2}.get(tag, 0)

    def __call__(self, tree: Tree) -> Tree:
        words, tags, quoted = list(tree.words), list(tree.tags), False
        for i, (word, label) in enumerate(zip(tree.words, tree.labels, strict=True)):
            quoted ^= word == '"'
            if tags[i] not in ("VBZ", "VBP") or quoted or self.lead[_use(tree, i)] > 2:
                continue
            if label == "auxpass":
                past = {"is": "was", "are": "were"}.get(word)
            else:
                changes = label != "aux" or tree.lemmas[i] == "do"
                past = self.lexicon.inflect(tree.lemmas[i], "VBD") if changes else None
            if past and word.islower():
                words[i], tags[i] = past, "VBD"
        return replace(tree, words=words, tags=tags)

    def may_hide_a_verb(self, tree: Tree) -> bool:
        """Parsers take the verb of "when a train derails" for a plural, which stays unturned."""
        waiting = False
        for i, (word, tag) in enumerate(zip(tree.words, tree.tags, strict=True)):
            is_form = any(self.lexicon.inflect(v, "VBZ") == word for v in self.lexicon.lemmas(word))
            if waiting and is_form and tag == "NNS" and tree.tags[i - 1] in ("NN", "NNP"):
                return True
            waiting = word in OF_TIME or (waiting and tag != "VBZ")
        return False


def _use(tree: Tree, i: int) -> tuple[str, bool]:
    """The verb that word i gives its tense to, and whether that is passive."""
    passive = tree.labels[i] == "auxpass"
    return tree.lemmas[tree.heads[i] if passive else i], passive
