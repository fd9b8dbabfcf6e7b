"""Whether a rewritten text says what its source does, as far as its words can show.

Both are in true case, so a capital marks a name.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from copydesk.eval.figures import MEASURE_OF, NUMBERED, figures, is_number
from copydesk.eval.needs import (
    GLUE,
    LEANING,
    PARTINGS,
    QUALIFIERS,
    Need,
    Needs,
    clause_spans,
    is_content,
    is_name,
)
from copydesk.eval.porter import stem
from copydesk.text import cues
from copydesk.text.lexicon import NOUN, VERB, Lexicon
from copydesk.text.roles import Role, role_of
from copydesk.text.shorthand import LONG_FORMS, is_shorthand
from copydesk.text.tags import untagged
from copydesk.text.words import DASH, HYPHEN, JOINT, TAG, Word

_ATTRIBUTING = ("said", "according")
_NOT_AFTER_AN_ARTICLE = (Role.AUXILIARY, Role.PREPOSITION, Role.LINK, Role.DETERMINER)
_CONDITIONS, _FUTURE = ("will", "if", "unless", "until"), ("tomorrow", "tmrw", "next", "soon")
_PLANNED = "open reopen close resume begin start end return arrive visit meet".split()
_ANIMALS = {*"poultry cattle livestock birds chickens sheep pigs fish animals herd flock".split()}
_HYPHENATED = ("magnitude", "mag", "year", "yr", "storey", "story")  # after a number
_CROWDS = ("dozens", "scores", "hundreds", "thousands", "millions")


class Checker:
    def __init__(self, lexicon: Lexicon):
        self.lexicon, self.needs = lexicon, Needs(lexicon)
        self.root = lru_cache(1 << 16)(self._root)

    def content(self, words: Sequence[Word]) -> list[str]:
        """The roots of the words that carry meaning."""
        return [self.root(word.key) for word in words if is_content(word)]

    def glue(self, source: Sequence[Word]) -> frozenset[str]:
        """The words that a rewrite of this source may add."""
        glue = {*GLUE, *_ATTRIBUTING * any(self._speakers(source, (":", DASH)))}
        if not _counts_of_people(source):
            glue.remove("people")
        if not any(a.key[-1].isdigit() and b.key in _HYPHENATED for a, b in pairwise(source)):
            glue.remove(HYPHEN)
        return frozenset(glue)

    def may_change(self, source: Sequence[Word], i: int) -> bool:
        """Whether word i may be inflected or spelled out."""
        word, before = source[i], source[i - 1].key if i else ""
        if word.key in LONG_FORMS:
            return is_shorthand(source, i)
        # "Will shut if talks fail" has not happened, and "count" in "lowers count" is no verb.
        is_ahead = any(w.key in _CONDITIONS for w in source[:i])
        is_planned = self.lexicon.lemma(word.key) in _PLANNED  # "Schools reopen Tuesday"
        is_ahead |= any(w.key in _FUTURE or (is_planned and w.key.endswith("day")) for w in source)
        is_object = before.endswith("s") and self.lexicon.has(before, VERB) and word.key[-1] != "s"
        is_noun = self.lexicon.has(word.key, NOUN) or role_of(before) is Role.DETERMINER
        return not (is_name(word) or is_object or is_noun or is_ahead)

    def faults(
        self, source: Sequence[Word], needs: Sequence[Need], output: Sequence[Word]
    ) -> list[str]:
        """What is wrong with `output`."""
        keys = [word.key for i, word in enumerate(source) if self.may_change(source, i)]
        licensed = {
            *(word.key for word in source),
            *self.glue(source),
            *self.lexicon.relatives(keys),
        }
        licensed.update(form for key in keys for form in LONG_FORMS.get(key, ()))
        found = [f"adds {word.text}" for word in output if word.key not in licensed]

        given, written = Counter(self.content(source)), Counter(self.content(output))
        repeated = [root for root, n in written.items() if n > given[root] > 0]
        found += [f"repeats {root}" for root in repeated if root != "say"]

        roots = {self.root(word.key) for word in output}
        kept = self._kept(source, needs, roots)
        telling = (word for word in kept if is_content(word) or word.key in QUALIFIERS)
        found += [f"loses {word.text}" for word in telling if self.root(word.key) not in roots]
        found += [*self._breaks(kept, output), *self._misjoins(source, output)]
        counted = _before_people(output) - _before_people(source) - _counts_of_people(source)
        found += [f"makes people of {key}" for key in sorted(counted)]
        return [*found, *_stumbles(source, output)] if written else ["says nothing"]

    def _root(self, key: str) -> str:
        """The same for "sinks" and "sank", and for "govt" and "government"."""
        key = LONG_FORMS.get(key, [key])[0]
        return key if is_number(key) else stem(self.lexicon.lemma(key))

    def _speakers(self, source: Sequence[Word], marks: Sequence[str]) -> Iterator[bool]:
        words = untagged(source)
        clauses = [[words[i] for i in span] for span in clause_spans(words)]
        for left, right in pairwise(clauses):
            if left[-1].key in marks:
                yield self.needs.could_speak(left) or self.needs.could_speak(right)

    def _kept(self, source: Sequence[Word], needs: Sequence[Need], roots: set[str]) -> list[Word]:
        """What is required, and the names and numbers of any other clause that was mostly used."""
        places = {i for i, need in enumerate(needs) if need.required or not is_content(source[i])}
        required = set(self.content([source[i] for i in places]))
        tagged = {i + 1 for i, word in enumerate(source) if word.key in (TAG, JOINT)}
        for span in clause_spans(source):
            spare = [i for i in span if i not in places and i not in tagged]
            own = set(self.content([source[i] for i in spare])) - required
            if 2 * len(own & roots) > len(own):
                places |= {i for i in spare if is_name(source[i]) or is_number(source[i].key)}
        return [source[i] for i in sorted(places)]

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

    def _ties(self, words: Sequence[Word], between: Sequence[str]) -> set[tuple[str, str]]:
        """A negation or a hedge and what it governs, a number and its bound, a name's parts."""
        ties: set[tuple[str, str]] = set()
        governing: list[str] = []
        words = [word for word in words if word.key not in (JOINT, *between)]
        for before, word in pairwise([Word("", ""), *words]):
            if is_content(word):
                ties |= {(key, self.root(word.key)) for key in governing}
                governing = []
            if word.key in cues.NEGATIONS or word.key in cues.HEDGES:
                governing.append(self.root(word.key))
            elif word.key in PARTINGS:
                governing = []
            bounded = before.key in cues.BOUNDS and is_number(word.key)
            if bounded or (is_name(before) and is_name(word) and len(word.key) > 1):
                ties.add((self.root(before.key), self.root(word.key)))
        return ties

    def _misjoins(self, source: Sequence[Word], output: Sequence[Word]) -> Iterator[str]:
        """A colon or a dash that has been read as if it were not there."""
        words, keys = untagged(source), {word.key for word in output}
        roots = [self.root(word.key) for word in output if word.key not in ("a", "an", "the")]
        firm = [root for root in roots if role_of(root) is not Role.PREPOSITION]
        for i in (i for i, word in enumerate(words) if word.key in (":", DASH)):
            ends = self.content(words[i - 1 : i]) + self.content(words[i : i + 3])[:1]
            is_clause = min(len(self.content(side)) for side in (words[:i], words[i:])) > 3
            if ends in map(list, pairwise(firm if is_clause else roots)):
                yield "runs two clauses together"
        if any(self._speakers(source, [":"])) and not keys & {":", DASH, *cues.SAYING}:
            yield "loses who said it"


def _counts_of_people(source: Sequence[Word]) -> set[str]:
    """The numbers that "people" may follow: "kills 6", "6 trapped", but not "river rises to 6"."""
    keys = ["", *(word.key for word in source), ""]
    counts = {key for key in keys if key in _CROWDS}
    for figure in figures(source):
        end = figure.place + 2
        end += is_number(keys[end])  # "2 million"
        is_toll = figure.measure in MEASURE_OF and figure.measure != "magnitude"
        is_acted_on = role_of(keys[end]) is Role.VERB or keys[end] in ("from", "without")
        is_acted_on &= keys[figure.place] not in ("to", "at", "by", *NUMBERED)
        is_acted_on &= not any(map(is_name, source[: figure.place][-1:]))
        if (is_toll or is_acted_on) and figure.value != 1:
            counts.update(keys[figure.place + 1 : end + 2])
    return counts if _ANIMALS.isdisjoint(keys) else set()


def _before_people(words: Sequence[Word]) -> set[str]:
    keys = ["", *(word.key for word in words if word.key != "of")]
    return {a for a, b in pairwise(keys) if b in ("people", "ppl") and is_number(a)}


def _stumbles(source: Sequence[Word], output: Sequence[Word]) -> Iterator[str]:
    """What a model writes when it is lost: "was the the .", or half of a pair of marks."""
    given, keys = ([word.key for word in side] + ["."] for side in (source, output))
    for a, b in sorted(set(pairwise(keys)) - set(pairwise(given))):
        dangles = a == b or b in (",", *PARTINGS)
        is_article = a in ("a", "an", "the")
        misleads = is_article and role_of(b) in _NOT_AFTER_AN_ARTICLE
        is_doubled = a in (",", ".", ":") and b in (",", ":")
        misleads |= b == "saying" and b not in given
        misleads |= b == HYPHEN and not (a[-1].isdigit() or a == "year")
        if is_doubled or misleads or (dangles and a in LEANING):
            yield f"stumbles at {a} {b}"
    if sum(key in GLUE for key in (Counter(keys) - Counter(given)).elements()) > 6 + len(given) / 3:
        yield "adds too much"
    if _unpaired(keys) - _unpaired(given):
        yield "leaves a quote or a bracket open"


def _unpaired(keys: list[str]) -> set[str]:
    brackets = {a for a, b in ("()", "[]") if keys.count(a) != keys.count(b)}
    return brackets | {quote for quote in "\"'" if keys.count(quote) % 2}
