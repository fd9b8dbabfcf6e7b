"""Whether a rewritten text says what its source does, as far as its words can show.

Both are in true case, so a capital marks a name.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from copydesk.eval.figures import MEASURE_OF, figures, is_number, tolls
from copydesk.eval.porter import stem
from copydesk.text import cues
from copydesk.text.lexicon import PLACE, Lexicon
from copydesk.text.posts import idle_tags
from copydesk.text.roles import Role, role_of
from copydesk.text.shorthand import LONG_FORMS
from copydesk.text.words import DASH, JOINT, TAG, Word

# The words that a rewrite may add. None of them denies, doubts, or gives a cause or an order.
GLUE = frozenset(
    """a an the is are was were been has have had and of in on at to that which who where there it
    its their people occurred 's , . -""".split()
)
QUALIFIERS = cues.NEGATIONS | cues.HEDGES | cues.DENIALS | cues.SAYING
_ATTRIBUTING = ("said", "according")
_PARTINGS = (":", DASH, ";", "(", ")", "[", "]", ".", "!", "?")
_DECIMAL = re.compile(r"\d\.\d")

_stem = lru_cache(1 << 16)(stem)


class Checker:
    def __init__(self, lexicon: Lexicon):
        self.lexicon = lexicon

    def root(self, key: str) -> str:
        """The same for "sinks" and "sank", and for "govt" and "government"."""
        key = LONG_FORMS.get(key, [key])[0]
        return key if is_number(key) else _stem(min(self.lexicon.lemmas(key), default=key))

    def content(self, words: Sequence[Word]) -> list[str]:
        """The roots of the words that carry meaning."""
        return [self.root(word.key) for word in words if _is_content(word)]

    def denies(self, words: Sequence[Word]) -> bool:
        return any(word.key in cues.DENIALS for word in words)

    def glue(self, source: Sequence[Word]) -> set[str]:
        """The words that a rewrite of this source may add."""
        keys = {word.key for word in source}
        attributes = {":", DASH} & keys and any(map(self._could_speak, _clauses(source)))
        return {*GLUE, *["will"] * ("to" in keys), *_ATTRIBUTING * bool(attributes)}

    def licensed(self, source: Sequence[Word]) -> set[str]:
        """Every word that a rewrite may use."""
        keys = [word.key for word in source]
        words = {*keys, *self.glue(source)}
        for key, following in pairwise([*keys, ""]):
            # "M 6.1" is a magnitude, and "100 m" is not.
            words.update(LONG_FORMS.get(key, ()) if key != "m" or _DECIMAL.match(following) else ())
        return words | self.lexicon.relatives(w.key for w in source if not _is_name(w))

    def faults(self, source: Sequence[Word], output: Sequence[Word], whole: bool) -> list[str]:
        """What is wrong with `output`. Unless `whole`, it may leave out debris at the ends."""
        licensed, given = self.licensed(source), Counter(self.content(source))
        found = [f"adds {word.text}" for word in output if word.key not in licensed]
        written = Counter(self.content([w for w in output if w.key not in _ATTRIBUTING]))
        found += [f"repeats {root}" for root, n in written.items() if n > given[root] > 0]
        roots = {self.root(word.key) for word in output}
        kept = list(source) if whole else self._kept(source, roots)
        if not self.content(kept):
            return [*found, "keeps no clause"]
        return [*found, *self._losses(kept, roots, whole), *self._breaks(kept, output)]

    def _could_speak(self, clause: Sequence[Word]) -> bool:
        """ "Police: ..." and "Ortiz: ..." attribute. "Peru: ..." gives the place."""
        places = any(self.lexicon.has(word.key, PLACE) for word in clause)
        speaks = any(word.key in cues.SPEAKERS for word in clause)
        return len(clause) < 7 and (speaks or (any(map(_is_name, clause)) and not places))

    def _kept(self, source: Sequence[Word], roots: set[str]) -> list[Word]:
        """The clauses that the output keeps, or ought to."""
        optional = {*idle_tags(source), *_leading(source)}
        for i in sorted(optional):  # "#High_Park_Fire" is all there or not at all.
            if source[i].key == JOINT and source[i + 2 : i + 3] == [source[i]]:
                ends = {self.root(source[j].key) for j in (i - 1, i + 3)}
                optional -= set(range(i - 1, i + 4) if ends <= roots else ())
        words = [w for i, w in enumerate(source) if i not in optional or w.key in cues.DENIALS]
        kept: list[Word] = []
        before = ""
        for clause in _clauses(words):
            content = self.content(clause)
            speaks = any(w.key in QUALIFIERS or w.key in cues.SPEAKERS for w in clause)
            names = ":" in (before, clause[-1].key) and any(map(_is_name, clause))
            counts = bool(tolls(clause)) or (before not in ("(", "[") and len(content) > 3)
            if speaks or names or counts or 2 * sum(r in roots for r in content) >= len(content):
                kept += clause
            before = clause[-1].key
        return kept

    def _losses(self, kept: Sequence[Word], roots: set[str], whole: bool) -> Iterator[str]:
        words = [word for word in kept if _is_content(word) or word.key in QUALIFIERS]
        there = [self.root(word.key) in roots for word in words]
        places = [i for i, is_there in enumerate(there) if is_there]
        if 2 * len(places) < len(words):
            yield "loses most of its words"
            return
        for i, word in enumerate(words):
            matters = (
                _is_name(word) or is_number(word.key) or word.key in QUALIFIERS | cues.SPEAKERS
            )
            if not there[i] and (whole or matters or places[0] < i < places[-1]):
                yield f"loses {word.text}"

    def _breaks(self, kept: Sequence[Word], output: Sequence[Word]) -> Iterator[str]:
        """Words that are all there, but no longer together."""
        held = self._ties(output, ()) | self._ties(output, (",", "in", "'s"))
        yield from (f"parts {a} from {b}" for a, b in self._ties(kept, ()) - held)
        before, after = ({(f.value, f.measure) for f in figures(side)} for side in (kept, output))
        for value, measure in before ^ after:
            others = after if (value, measure) in before else before
            # "Quake kills 6" may become "... killed 6 people", but not "6 were injured".
            if measure in MEASURE_OF and any(v == value and m in MEASURE_OF for v, m in others):
                yield f"changes what {value:g} counts"
        keys = [word.key for word in output]
        pairs = (("(", ")"), ("[", "]"))
        if keys.count('"') % 2 or any(keys.count(a) != keys.count(b) for a, b in pairs):
            yield "leaves a quote or a bracket open"
        if "?" not in keys and any(word.key == "?" for word in kept):
            yield "turns a question into a claim"

    def _ties(self, words: Sequence[Word], between: Sequence[str]) -> set[tuple[str, str]]:
        """A negation or a hedge and what it governs, a number and its bound, a name's parts."""
        ties: set[tuple[str, str]] = set()
        governing: list[str] = []
        words = [word for word in words if word.key not in (TAG, JOINT, *between)]
        for before, word in pairwise([Word("", ""), *words]):
            if _is_content(word):
                ties |= {(key, self.root(word.key)) for key in governing}
                governing = []
            if word.key in cues.NEGATIONS | cues.HEDGES:
                governing.append(self.root(word.key))
            elif word.key in _PARTINGS:
                governing = []
            bounded = before.key in cues.BOUNDS and is_number(word.key)
            if bounded or (_is_name(before) and _is_name(word)):
                ties.add((self.root(before.key), self.root(word.key)))
        return ties


def _is_content(word: Word) -> bool:
    if _is_name(word) or is_number(word.key):
        return True
    key = LONG_FORMS.get(word.key, [word.key])[0]
    return key[0].isalnum() and role_of(key) <= Role.VERB and key not in GLUE


def _is_name(word: Word) -> bool:
    return word.text[:1].isupper() and word.key not in GLUE and word.key != "i"


def _leading(words: Sequence[Word]) -> range:
    """The places of the hashtags that open a sentence."""
    end = 0
    while end < len(words) and words[end].key in (TAG, JOINT):
        end += 2
    return range(end)


def _clauses(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Each with the mark that ends it."""
    start = 0
    for end, word in enumerate(words, 1):
        if word.key in _PARTINGS or end == len(words):
            yield words[start:end]
            start = end
