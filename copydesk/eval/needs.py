"""Which words of a source a rewrite must keep, and which of them may move.

update : Peru bus crash kills 6 - police # news
spare    moves  needed, in order  moves    spare
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from copydesk.eval.figures import is_number, tolls
from copydesk.text import cues
from copydesk.text.lexicon import PLACE, VERB, Lexicon
from copydesk.text.posts import idle_tags
from copydesk.text.roles import Role, role_of
from copydesk.text.shorthand import LONG_FORMS
from copydesk.text.words import DASH, HYPHEN, JOINT, TAG, Word

# The words that a rewrite may add. None of them denies, doubts, or gives a cause or an order.
LEANING = "a an the is are was were been has have had and of in on at to which who where its their"
GLUE = frozenset([*LEANING.split(), *"that there it people occurred 's , . -".split()])
PARTINGS = (":", DASH, ";", "(", ")", "[", "]", ".", "!", "?")
QUALIFIERS = cues.NEGATIONS | cues.HEDGES | cues.DENIALS | cues.SAYING

_FREE = frozenset(["a", "an", "the", ",", ";", ":", ".", "!", DASH, HYPHEN, TAG, JOINT])

IsChatter = Callable[[Sequence[Word]], bool]


class Need(NamedTuple):
    required: bool
    strand: int  # The words of one strand keep their order. Strands may interleave.


class Needs:
    def __init__(self, lexicon: Lexicon):
        self.lexicon = lexicon

    def of_post(self, words: Sequence[Word], is_chatter: IsChatter) -> list[Need]:
        """All but its debris. A heading, a speaker and a place before its noun may move."""
        spare, strands = idle_tags(words), [0] * len(words)
        heading = len(self.heading(words))
        plain = [i for i in range(heading, len(words)) if i not in spare]
        clauses = [[plain[i] for i in span] for span in clause_spans([words[i] for i in plain])]
        main = max(clauses, key=lambda c: sum(_is_plain(words[i]) for i in c), default=[])
        spare |= set(range(heading))
        strands[:heading] = [-1] * heading
        for clause in clauses:
            own, before = [words[i] for i in clause], words[clause[0] - 1].key if clause[0] else ""
            speaks = clause is not main and self.could_speak(own)
            if speaks and (":" in (before, own[-1].key) or _has_cue(own)):
                strands[clause[0] : clause[-1] + 1] = [clause[0] + 1] * (clause[-1] + 1 - clause[0])
            elif clause is not main and self._is_debris(own, before, is_chatter):
                spare |= {*clause, *[clause[0] - 1] * (before in ("(", "["))}
        kept = [i for i in plain if i not in spare]
        for end in (kept, kept[::-1]):
            spare |= set(end[: _debris_at(end, words, is_chatter)])
        for i in self._places_before_nouns(words):
            follows = i > 0 and strands[i - 1] < -1
            strands[i] = strands[i - 1] if follows else -2 - i
        return [
            Need(i not in spare and word.key not in _FREE, strand)
            for i, (word, strand) in enumerate(zip(words, strands, strict=True))
        ]

    def of_news(self, words: Sequence[Word]) -> list[Need]:
        """For a tweet: all but the words that a headline leaves out."""
        return [Need(word.key not in {*_FREE, *_TERSE}, 0) for word in words]

    def heading(self, words: Sequence[Word]) -> Sequence[Word]:
        """What opens "Lima bus crash: driver held", with its colon. A speaker is no heading."""
        keys = [word.key for word in words[:16]]
        head = words[: keys.index(":") + 1] if ":" in keys else []
        last = [head[i] for i in [[], *clause_spans(head)][-1]]
        has_cue = any(w.key in QUALIFIERS or is_number(w.key) for w in head)
        sizes = [sum(map(is_content, side)) for side in (head, words[len(head) :])]
        is_heading = sizes[0] < 6 and sizes[1] > 1 and not has_cue and not self.could_speak(last)
        return head if is_heading else []

    def could_speak(self, clause: Sequence[Word]) -> bool:
        """ "Police: ..." and "Ortiz: ..." attribute. "Peru: ..." gives the place."""
        words = list(filter(is_content, clause))
        if not 0 < len(words) < 5 or all(word.key in cues.LABELS for word in words):
            return False
        # "Coast guard" and "police in Lima" speak. "Police hunt driver" does not.
        phrase = takewhile(lambda word: role_of(word.key) is not Role.PREPOSITION, clause)
        nouns = [w.key for w in phrase if _is_plain(w) or w.key in cues.SPEAKERS]
        has_verb = any(self.lexicon.has(key, VERB) for key in nouns)
        speaks = bool(nouns) and nouns[-1] in cues.SPEAKERS and not has_verb
        return speaks or (self._is_only_names(words) and not self._has_place(words))

    def _is_only_names(self, words: Sequence[Word]) -> bool:
        names = list(filter(is_content, words))
        return all(is_name(w) and not self.lexicon.is_common(w.key) for w in names)

    def _has_place(self, words: Sequence[Word]) -> bool:
        return any(self.lexicon.has(word.key, PLACE) for word in words)

    def _is_debris(self, clause: Sequence[Word], before: str, is_chatter: IsChatter) -> bool:
        """A label, a credit or chatter, in a clause of its own."""
        if _has_cue(clause) or tolls(clause):
            return False
        if self._is_only_names(clause) and self._has_place(clause):
            return False
        is_label = all(w.key in cues.LABELS or not _is_plain(w) for w in clause)
        counts = any(is_number(word.key) for word in clause)
        if before in ("(", "["):
            return is_label and (not counts or any(word.key in cues.LABELS for word in clause))
        return not counts and (is_label or sum(map(_is_plain, clause)) < 2 or is_chatter(clause))

    def _places_before_nouns(self, words: Sequence[Word]) -> Iterator[int]:
        """ "Peru bus crash" may become "bus crash in Peru"."""
        start = 0
        for end, word in enumerate(words):
            if not is_name(word) and word.key != TAG:
                led = start > 0 and role_of(words[start - 1].key) is Role.DETERMINER
                names = [w for w in words[start:end] if w.key != TAG]
                is_noun = _is_plain(word) and role_of(word.key) is Role.CONTENT
                if names and is_noun and not led and self._has_place(names[:1]):
                    yield from range(start, end)
                start = end + 1


_TERSE = "is are was were has have been people and that on its their of said says say".split()


def is_content(word: Word) -> bool:
    return is_name(word) or is_number(word.key) or _is_plain(word)


def is_name(word: Word) -> bool:
    return word.text[:1].isupper() and word.key not in GLUE and word.key != "i"


def clause_spans(words: Sequence[Word]) -> Iterator[range]:
    """Each with the mark that ends it."""
    start = 0
    for end, word in enumerate(words, 1):
        if word.key in PARTINGS or end == len(words):
            yield range(start, end)
            start = end


def _is_plain(word: Word) -> bool:
    """Whether it carries meaning, and is neither a name nor a number."""
    key = LONG_FORMS.get(word.key, [word.key])[0]
    is_open = key[0].isalpha() and role_of(key) <= Role.VERB and key not in GLUE
    return is_open and not is_name(word) and not is_number(key)


def _has_cue(words: Sequence[Word]) -> bool:
    return any(word.key in QUALIFIERS or word.key in cues.SPEAKERS for word in words)


def _debris_at(end: Sequence[int], words: Sequence[Word], is_chatter: IsChatter) -> int:
    """How many words from one end are labels, or chatter up to a comma."""
    labels = next((n for n, i in enumerate(end) if words[i].key not in cues.LABELS), 0)
    if labels and role_of(words[end[labels]].key) in (Role.PREPOSITION, Role.AUXILIARY, Role.VERB):
        labels = 0  # "Video of the flood shows ...", "... caught on video"
    comma = next((n for n, i in enumerate(end[: len(end) // 2 + 1]) if words[i].key == ","), 0)
    run = [words[i] for i in sorted(end[:comma])]
    matters = _has_cue(run) or any(is_name(w) or is_number(w.key) for w in run)
    return max(labels, comma if run and not matters and is_chatter(run) else 0)
