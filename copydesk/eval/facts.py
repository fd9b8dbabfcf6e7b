"""Whether a rewritten text says what its source does, as far as its words can show.

Both are in true case, so a capital marks a name.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from copydesk.eval.figures import MEASURE_OF, figures, is_number, tolls
from copydesk.eval.porter import stem
from copydesk.text import cues
from copydesk.text.lexicon import PLACE, Lexicon
from copydesk.text.posts import idle_tags, untagged
from copydesk.text.roles import Role, role_of
from copydesk.text.shorthand import LONG_FORMS
from copydesk.text.words import DASH, JOINT, TAG, Word

# The words that a rewrite may add. None of them denies, doubts, or gives a cause or an order.
_LEANING = "a an the is are was were been has have had and of in on at to which who where its their"
GLUE = frozenset([*_LEANING.split(), *"that there it people occurred 's , . -".split()])
QUALIFIERS = cues.NEGATIONS | cues.HEDGES | cues.DENIALS | cues.SAYING

_ATTRIBUTING = ("said", "according")
_PARTINGS = (":", DASH, ";", "(", ")", "[", "]", ".", "!", "?")
_NOT_AFTER_AN_ARTICLE = (Role.AUXILIARY, Role.PREPOSITION, Role.LINK, Role.DETERMINER)
_DECIMAL = re.compile(r"\d\.\d")

_stem = lru_cache(1 << 16)(stem)

IsChatter = Callable[[Sequence[Word]], bool]


class Checker:
    def __init__(self, lexicon: Lexicon):
        self.lexicon = lexicon
        self.root = lru_cache(1 << 16)(self._root)

    def content(self, words: Sequence[Word]) -> list[str]:
        """The roots of the words that carry meaning."""
        return [self.root(word.key) for word in words if _is_content(word)]

    def glue(self, source: Sequence[Word]) -> set[str]:
        """The words that a rewrite of this source may add."""
        keys = {word.key for word in source}
        attributes = {":", DASH} & keys and any(map(self._could_speak, _clauses(untagged(source))))
        return {*GLUE, *["will"] * ("to" in keys), *_ATTRIBUTING * bool(attributes)}

    def faults(
        self, source: Sequence[Word], output: Sequence[Word], is_chatter: IsChatter | None = None
    ) -> list[str]:
        """What is wrong with `output`. With `is_chatter`, it may leave out debris at the ends."""
        licensed, given = self._licensed(source), Counter(self.content(source))
        found = [f"adds {word.text}" for word in output if word.key not in licensed]
        written = Counter(self.content([w for w in output if w.key not in _ATTRIBUTING]))
        found += [f"repeats {root}" for root, n in written.items() if n > given[root] > 0]
        roots = {self.root(word.key) for word in output}
        kept = list(source) if is_chatter is None else self._kept(source, roots, is_chatter)
        if not self.content(kept):
            return [*found, "keeps no clause"]
        found += [f"loses {word.text}" for word in self._lost(kept, roots, is_chatter)]
        found += self._breaks(kept, output)
        if is_chatter is not None:  # A merge moves whole phrases.
            found += [*self._reorderings(kept, output), *self._misjoins(source, output)]
        return [*found, *_stumbles(source, output)]

    def heading(self, source: Sequence[Word]) -> Sequence[Word]:
        """What opens "Lima bus crash: driver held", with its colon. A speaker is no heading."""
        keys = [word.key for word in source[:16]]
        words = source[: keys.index(":") + 1] if ":" in keys else []
        clause = next(reversed(list(_clauses(words))), [])
        has_cue = any(w.key in QUALIFIERS or is_number(w.key) for w in words)
        is_short = len(self.content(words)) < 6 and len(self.content(source[len(words) :])) > 1
        return words if is_short and not has_cue and not self._could_speak(clause) else []

    def _root(self, key: str) -> str:
        """The same for "sinks" and "sank", and for "govt" and "government"."""
        key = LONG_FORMS.get(key, [key])[0]
        return key if is_number(key) else _stem(self.lexicon.lemma(key))

    def _licensed(self, source: Sequence[Word]) -> set[str]:
        keys = [word.key for word in source]
        words = {*keys, *self.glue(source)}
        for key, following in pairwise([*keys, ""]):
            # "M 6.1" is a magnitude, and "100 m" is not.
            words.update(LONG_FORMS.get(key, ()) if key != "m" or _DECIMAL.match(following) else ())
        return words | self.lexicon.relatives(w.key for w in source if not _is_name(w))

    def _could_speak(self, clause: Sequence[Word]) -> bool:
        """ "Police: ..." and "Ortiz: ..." attribute. "Peru: ..." gives the place."""
        speaks = any(word.key in cues.SPEAKERS for word in clause)
        someone = self._is_only_names(clause) and not self._is_place(clause)
        return len(clause) < 7 and (speaks or someone)

    def _is_only_names(self, clause: Sequence[Word]) -> bool:
        words = list(filter(_is_content, clause))
        return bool(words) and all(_is_name(w) and not self.lexicon.is_common(w.key) for w in words)

    def _is_place(self, clause: Sequence[Word]) -> bool:
        places = any(self.lexicon.has(word.key, PLACE) for word in clause)
        return places and self._is_only_names(clause)

    def _kept(self, source: Sequence[Word], roots: set[str], is_chatter: IsChatter) -> list[Word]:
        """The clauses that the output keeps, or ought to."""
        heading = self.heading(source)
        own = set(self.content(heading)) - set(self.content(source[len(heading) :]))
        is_used = 2 * len(own & roots) > len(own)
        optional = idle_tags(source) | set(range(0 if is_used else len(heading)))
        for i in sorted(optional):  # "#High_Park_Fire" does not become "High Fire".
            if source[i].key == JOINT and source[i + 2 : i + 3] == [source[i]]:
                ends = {self.root(source[j].key) for j in (i - 1, i + 3)}
                optional -= set(range(i - 1, i + 4) if ends <= roots else ())
        words = [w for i, w in enumerate(source) if i not in optional or w.key in cues.DENIALS]
        kept: list[Word] = []
        before = ""
        for clause in _clauses(words):
            content = self.content(clause)
            speaks = any(w.key in QUALIFIERS or w.key in cues.SPEAKERS for w in clause)
            heads = ":" in (before, clause[-1].key) and self._could_speak(clause)
            heads |= self._is_place(clause)
            informs = before not in ("(", "[") and not _is_debris(clause, 2, is_chatter)
            is_there = 2 * sum(root in roots for root in content) >= len(content)
            if speaks or heads or informs or is_there or tolls(clause):
                kept += clause
            before = clause[-1].key
        return kept

    def _lost(
        self, kept: Sequence[Word], roots: set[str], is_chatter: IsChatter | None
    ) -> list[Word]:
        telling = [i for i, w in enumerate(kept) if _is_content(w) or w.key in QUALIFIERS]
        there = [i for i in telling if self.root(kept[i].key) in roots]
        spare: list[int] = []
        if is_chatter is not None and 2 * len(there) >= len(telling):
            for end in (range(there[0]), range(there[-1] + 1, len(kept))):
                spare += end if _is_debris([kept[i] for i in end], 1, is_chatter) else ()
        lost = sorted(set(telling) - set(there))
        return [kept[i] for i in lost if i not in spare or _matters(kept[i])]

    def _breaks(self, kept: Sequence[Word], output: Sequence[Word]) -> Iterator[str]:
        """Words that are all there, but no longer together."""
        held = self._ties(output, ()) | self._ties(output, (",", "in", "'s"))
        yield from (f"parts {a} from {b}" for a, b in sorted(self._ties(kept, ()) - held))
        before, after = ({(f.value, f.measure) for f in figures(side)} for side in (kept, output))
        for value, measure in sorted(before - after):
            # "Quake kills 6" may become "... killed 6 people", but not "6 were injured".
            if measure in MEASURE_OF and any(v == value and m in MEASURE_OF for v, m in after):
                yield f"changes what {value:g} counts"
        if any(w.key == "?" for w in kept) and not any(w.key == "?" for w in output):
            yield "turns a question into a claim"

    def _reorderings(self, kept: Sequence[Word], output: Sequence[Word]) -> Iterator[str]:
        """A place may move ("Lima crash", "crash in Lima"). Other words change who did what."""
        written = self.content(output)
        for clause in _clauses(kept):
            order = iter(written)
            fixed = [w for w in clause if not self.lexicon.has(w.key, PLACE) and not _attributes(w)]
            if not all(root in order for root in self.content(fixed) if root in written):
                yield "reorders words"

    def _misjoins(self, source: Sequence[Word], output: Sequence[Word]) -> Iterator[str]:
        """A colon, a dash or an idle hashtag that has been read as part of the sentence."""
        words, keys = untagged(source), {word.key for word in output}
        roots = [self.root(word.key) for word in output if word.key not in ("a", "an", "the")]
        for left, right in pairwise(_clauses(words)):
            ends = self.content(left[-2:-1]) + self.content(right)[:1]
            if left[-1].key in (":", DASH) and tuple(ends) in pairwise(roots):
                yield "runs two clauses together"
            speakers = filter(self._could_speak, (left, right) * (left[-1].key == ":"))
            if any(speakers) and not keys & {":", *cues.SAYING}:
                yield "loses who said it"
        tags = [source[i] for i in idle_tags(source) if i > 1 and not _is_name(source[i])]
        if (set(self.content(tags)) - set(self.content(words))) & set(roots):
            yield "keeps an idle hashtag"

    def _ties(self, words: Sequence[Word], between: Sequence[str]) -> set[tuple[str, str]]:
        """A negation or a hedge and what it governs, a number and its bound, a name's parts."""
        ties: set[tuple[str, str]] = set()
        governing: list[str] = []
        words = [word for word in words if word.key not in (JOINT, *between)]
        for before, word in pairwise([Word("", ""), *words]):
            if _is_content(word):
                ties |= {(key, self.root(word.key)) for key in governing}
                governing = []
            if word.key in cues.NEGATIONS or word.key in cues.HEDGES:
                governing.append(self.root(word.key))
            elif word.key in _PARTINGS:
                governing = []
            bounded = before.key in cues.BOUNDS and is_number(word.key)
            if bounded or (_is_name(before) and _is_name(word)):
                ties.add((self.root(before.key), self.root(word.key)))
        return ties


def _stumbles(source: Sequence[Word], output: Sequence[Word]) -> Iterator[str]:
    """What a model writes when it is lost: "was the the .", or half of a pair of marks."""
    given, keys = ([word.key for word in side] + ["."] for side in (source, output))
    for a, b in sorted(set(pairwise(keys)) - set(pairwise(given))):
        dangles = a == b or b in (",", *_PARTINGS)
        is_article = a in ("a", "an", "the")
        if a in _LEANING.split() and (
            dangles or is_article and role_of(b) in _NOT_AFTER_AN_ARTICLE
        ):
            yield f"stumbles at {a} {b}"
    if _unpaired(keys) - _unpaired(given):
        yield "leaves a quote or a bracket open"


def _unpaired(keys: list[str]) -> set[str]:
    brackets = {a for a, b in ("()", "[]") if keys.count(a) != keys.count(b)}
    return brackets | {quote for quote in "\"'" if keys.count(quote) % 2}


def _is_debris(words: Sequence[Word], most: int, is_chatter: IsChatter) -> bool:
    """A label or a credit has few words other than names."""
    return sum(_is_content(w) and not _is_name(w) for w in words) <= most or is_chatter(words)


def _attributes(word: Word) -> bool:
    return word.key in cues.SAYING or word.key in cues.SPEAKERS


def _matters(word: Word) -> bool:
    cue = word.key in QUALIFIERS or word.key in cues.SPEAKERS
    return cue or _is_name(word) or is_number(word.key)


def _is_content(word: Word) -> bool:
    if _is_name(word) or is_number(word.key):
        return True
    key = LONG_FORMS.get(word.key, [word.key])[0]
    return key[0].isalnum() and role_of(key) <= Role.VERB and key not in GLUE


def _is_name(word: Word) -> bool:
    return word.text[:1].isupper() and word.key not in GLUE and word.key != "i"


def _clauses(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Each with the mark that ends it."""
    start = 0
    for end, word in enumerate(words, 1):
        if word.key in _PARTINGS or end == len(words):
            yield words[start:end]
            start = end
