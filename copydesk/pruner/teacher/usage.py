"""What unpaired text shows about words: what they take, and which ones headlines keep."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from copydesk.english.parsed import is_verb
from copydesk.english.porter import stem
from copydesk.text.tokens import key_of, tokenize
from copydesk.text.tree import Tree

# What may follow a word as part of its own phrase.
COMPLEMENTS = frozenset(
    "dobj attr acomp oprd xcomp ccomp prep agent prt advmod npadvmod acl advcl dative".split()
)
# Counts are pulled towards the usual case by this many made-up observations.
PRIOR = 5


@lru_cache(maxsize=1 << 17)
def stem_of(word: str) -> str:
    """The Porter stem of a word's key."""
    return stem(key_of(word))


def complements(tree: Tree, i: int) -> list[int]:
    """The dependents after word i that belong to its own phrase."""
    return [c for c in tree.children(i) if c > i and tree.labels[c] in COMPLEMENTS]


class Usage:
    """Counts of words and their dependents, and the rates that follow from them."""

    def __init__(self) -> None:
        self.words: Counter[str] = Counter()  # by stem, in the sentences
        self.leads: Counter[str] = Counter()
        self.headlines: Counter[str] = Counter()
        self.heads: Counter[str] = Counter()
        self.bare: Counter[str] = Counter()  # heads with no complement
        self.bonds: Counter[tuple[str, str]] = Counter()

    def count_tree(self, tree: Tree) -> None:
        """Add a parsed sentence's words and dependencies to the counts."""
        self.words.update(map(stem_of, tree.words))
        for i in range(len(tree.words)):
            self.heads[head := _head(tree, i)] += 1
            self.bare[head] += not complements(tree, i)
            if bond := _bond(tree, i):
                self.bonds[bond] += 1

    def count_lines(self, lines: Iterable[str], headlines: bool) -> None:
        """Add the words of headlines, or else of leads, to the counts."""
        counts = self.headlines if headlines else self.leads
        for line in lines:
            counts.update(stem_of(token.text) for token in tokenize(line) if token.is_word)

    def close(self) -> None:
        """Call this once, after the counting."""
        self.leads = self.leads or self.words
        self._size = self.words.total()
        self._shrinking = self.headlines.total() / self.leads.total()

    def rarity(self, word: str) -> float:
        """0 for a word as common as "the", and 1 for one in a million or rarer."""
        share = (self.words[stem_of(word)] + 1) / (self._size + 1)
        return min(max(math.log(0.05 / share) / math.log(5e4), 0), 1)

    def favour(self, word: str) -> float:
        """The log of how much commoner it is in headlines than in leads; 0 with no headlines."""
        key = stem_of(word)
        return math.log((self.headlines[key] + PRIOR) / (self.leads[key] * self._shrinking + PRIOR))

    def is_bare(self, tree: Tree, i: int) -> float:
        """How often this word has nothing after it: seldom for "went", often for "died"."""
        head = _head(tree, i)
        usual = 0.1 if is_verb(tree, i) else 0.7
        return (self.bare[head] + usual * PRIOR) / (self.heads[head] + PRIOR)

    def bond(self, tree: Tree, i: int) -> float:
        """How often its head has this dependent: "accused" has "of", and "minister" "prime"."""
        bond = _bond(tree, i)
        return max(self.bonds[bond] - 1, 0) / (self.heads[bond[0]] + PRIOR) if bond else 0

    def is_term(self, tree: Tree, i: int) -> bool:
        """Whether this modifier and its noun are a set phrase, as "death toll" is."""
        bond = _bond(tree, i)
        together = self.bonds[bond] if bond else 0
        rarer = min(self.words[stem_of(tree.words[i])], self.heads[_head(tree, tree.heads[i])])
        return together > PRIOR and together > 0.12 * rarer


def _head(tree: Tree, i: int) -> str:
    """A passive verb takes other things than the active one, and a noun others again."""
    is_passive = tree.tags[i] == "VBN" and (
        bool(tree.children(i, "auxpass")) or not tree.children(i, "aux")
    )
    return tree.lemmas[i] + ("/passive" if is_passive else "/" + tree.tags[i][0])


def _bond(tree: Tree, i: int) -> tuple[str, str] | None:
    label = tree.labels[i]
    if label in ("prep", "agent", "advmod", "amod", "compound"):
        return _head(tree, tree.heads[i]), tree.words[i].lower()
    return (_head(tree, tree.heads[i]), label) if label in COMPLEMENTS else None
