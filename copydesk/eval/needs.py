"""Which words of a source a rewrite must keep, and which of them may move.

update : police : bus crash kills 6 - Daily Courier # news
heading  moves    needed, in order    spare         spare
"""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from copydesk.eval.figures import MEASURE_OF, NUMBERED, is_number, tolls
from copydesk.text import cues
from copydesk.text.lexicon import PLACE, VERB, Lexicon
from copydesk.text.roles import Role, role_of
from copydesk.text.shorthand import LONG_FORMS
from copydesk.text.tags import idle_tags
from copydesk.text.words import DASH, HYPHEN, JOINT, TAG, Word

# The words that a rewrite may add. None of them denies, doubts, or gives a cause or an order.
LEANING = frozenset(
    """a an the is are was were been has have had and of in on at to which who where its
    their""".split()
)
GLUE = frozenset([*LEANING, *"that there it people occurred 's , . -".split()])
PARTINGS = (":", DASH, ";", "(", ")", "[", "]", ".", "!", "?")
QUALIFIERS = cues.NEGATIONS | cues.HEDGES | cues.DENIALS | cues.SAYING

_FREE = frozenset(["a", "an", "the", ",", ";", ":", ".", "!", DASH, HYPHEN, TAG, JOINT])

_TERSE = "is are was were has have been people and that on its their of said says say".split()
_NOUNS_IN_ING = ("warning", "building", "flooding", "shooting")
# These are labels even with no colon after them, or no dash before.
_FIRST_LABELS = "breaking news update rt icymi pls".split()
_LAST_LABELS = "video videos photo photos pic pics via rt pls".split()

IsChatter = Callable[[Sequence[Word]], bool]


class Need(NamedTuple):
    required: bool
    # A strand keeps its order. Two may interleave, but a negative one can only go last, whole.
    strand: int
    tied: bool = False  # nothing may come between it and the word before it
    offered: bool = True  # or else it must go


class Needs:
    def __init__(self, lexicon: Lexicon):
        self.lexicon = lexicon

    def of_post(self, words: Sequence[Word], is_chatter: IsChatter) -> list[Need]:
        """All but its debris. Only a speaker may move."""
        spare, strands, needed = idle_tags(words), [0] * len(words), _needed(words, _FREE)
        plain = [i for i in range(len(words)) if i not in spare]
        clauses = [[plain[i] for i in span] for span in clause_spans([words[i] for i in plain])]
        weights = [self._weight([words[i] for i in clause]) for clause in clauses]
        for n, clause in enumerate(clauses):
            own, before = [words[i] for i in clause], words[clause[0] - 1].key if clause[0] else ""
            if n == weights.index(max(weights)):
                continue
            if self.could_speak(own) and (":" in (before, own[-1].key) or not _is_outlet(own)):
                for i in range(clause[0], clause[-1] + 1):
                    strands[i] = -1 - clause[0]
            elif self._is_debris(own, before, is_chatter):
                spare |= {*clause, *[clause[0] - 1] * (before in ("(", "["))}
            elif before in (":", DASH) and weights[n] < 2 and not tolls(own):
                needed[clause[0] - 1] = True  # Only the mark tells how "- Kelvarra" belongs.
        kept = [i for i in plain if i not in spare]
        for end, labels in ((kept, _FIRST_LABELS), (kept[::-1], _LAST_LABELS)):
            spare |= set(end[: _debris_at(end, words, labels, is_chatter)])
        tied = [False, *(self._is_compound(*pair) for pair in pairwise(words))]
        for i in range(1, len(words)):  # "Police Scotland" is one speaker.
            is_inside = strands[i - 1] == strands[i] < 0
            tied[i] |= is_inside and is_content(words[i - 1]) and is_content(words[i])
        unwanted = self._unwanted_tags(words, plain)
        return [
            Need(needed[i] and i not in spare, strands[i], tied[i], offered=i not in unwanted)
            for i in range(len(words))
        ]

    def _unwanted_tags(self, words: Sequence[Word], plain: Sequence[int]) -> set[int]:
        """Of the trailing hashtags, only a place or the first may belong, and no echo of a word."""
        end = max((i + 1 for i in plain if words[i].key[0].isalnum()), default=0)
        first = [*takewhile(lambda i: words[i].key != TAG, range(end + 1, len(words)))]
        first *= any(word.key == TAG for word in words[end : end + 1])
        told = {MEASURE_OF.get(words[i].key, words[i].key) for i in plain}
        return {
            i
            for i in idle_tags(words)
            if MEASURE_OF.get(words[i].key, words[i].key) in told
            or (i > end and i not in first and not self.lexicon.has(words[i].key, PLACE))
        }

    def of_news(self, words: Sequence[Word]) -> list[Need]:
        """For a tweet: all but the words that a headline leaves out."""
        return [Need(needed, 0) for needed in _needed(words, {*_FREE, *_TERSE})]

    def heading(self, words: Sequence[Word]) -> Sequence[Word]:
        """What opens "Lima bus crash: driver held", with its colon. It is kept from the model.

        A speaker is no heading: the model says "police said" for it.
        """
        keys = [word.key for word in words[:16]]
        heads = (words[: i + 1] for i in reversed(range(len(keys))) if keys[i] == ":")
        return next((head for head in heads if self._is_heading(head, words[len(head) :])), [])

    def _is_heading(self, head: Sequence[Word], body: Sequence[Word]) -> bool:
        last = [head[i] for i in [[], *clause_spans(head)][-1]]
        rest = [word for word in body if is_content(word)]
        has_cue = any(w.key in cues.SAYING or is_number(w.key) for w in head)
        is_short = sum(map(is_content, head)) < 6 and len(rest) > 1
        return is_short and not has_cue and not self.could_speak(last)

    def could_speak(self, clause: Sequence[Word]) -> bool:
        """ "Coast guard", "police in Lima" and "USGS" do. "Police hunt driver" does not."""
        words = list(filter(is_content, clause))
        if not 0 < len(words) < 5 or all(word.key in cues.LABELS for word in words):
            return False
        phrase = takewhile(lambda word: role_of(word.key) is not Role.PREPOSITION, clause)
        nouns = [w.key for w in phrase if _is_plain(w) or w.key in cues.SPEAKERS]
        has_verb = any(self.lexicon.has(key, VERB) for key in nouns)
        is_acronym = all(word.text.isupper() for word in words) and not self.is_place(words)
        return (bool(nouns) and nouns[-1] in cues.SPEAKERS and not has_verb) or is_acronym

    def is_place(self, clause: Sequence[Word]) -> bool:
        names = list(filter(is_content, clause))
        only = all(is_name(word) and not self.lexicon.is_common(word.key) for word in names)
        return only and any(self.lexicon.has(word.key, PLACE) for word in names)

    def _weight(self, clause: Sequence[Word]) -> float:
        """The heaviest clause is the news itself."""
        plain = sum(_is_plain(w) and w.key not in cues.LABELS for w in clause)
        return (plain + sum(map(is_content, clause)) / 4) * (not self.could_speak(clause))

    def _is_debris(self, clause: Sequence[Word], before: str, is_chatter: IsChatter) -> bool:
        """A label, a credit or chatter, in a clause of its own."""
        if _has_cue(clause) or tolls(clause) or self.is_place(clause):
            return False
        plain = [word for word in clause if _is_plain(word) and word.key not in cues.LABELS]
        counts = any(is_number(word.key) for word in clause)
        if before in ("(", "["):
            return not plain and (not counts or any(word.key in cues.LABELS for word in clause))
        if counts or (":" in (before, clause[-1].key) and any(map(is_name, clause))):
            return False
        has_verb = any(role_of(word.key) is Role.AUXILIARY for word in clause) or any(
            self.lexicon.has(word.key, VERB) or role_of(word.key) is Role.VERB for word in plain
        )
        is_credit = len(plain) < 3 and not has_verb and _is_outlet(clause)
        has_name = any(map(is_name, clause))
        return is_credit or (not has_name and (not plain or is_chatter(clause)))

    def _is_compound(self, first: Word, second: Word) -> bool:
        """ "Nepal landslide", "tornado warning" and "Route 66" take no word in between."""
        is_place = is_name(first) and self.lexicon.has(first.key, PLACE)
        is_noun = _is_plain(second) and role_of(second.key) is Role.CONTENT
        is_placed = is_place and is_noun and not self.lexicon.lemmas(second.key)
        is_event = _is_plain(first) and second.key in _NOUNS_IN_ING
        return is_placed or is_event or (first.key in NUMBERED and is_number(second.key))


@lru_cache(maxsize=1 << 16)
def is_content(word: Word) -> bool:
    return is_name(word) or is_number(word.key) or _is_plain(word)


def is_name(word: Word) -> bool:
    is_small = (word.key in GLUE or word.key == "i") and word.text != "WHO"
    return word.text[:1].isupper() and not is_small


def clause_spans(words: Sequence[Word]) -> Iterator[range]:
    """Each with the mark that ends it."""
    start = 0
    for end, word in enumerate(words, 1):
        if word.key in PARTINGS or end == len(words):
            yield range(start, end)
            start = end


@lru_cache(maxsize=1 << 16)
def _is_plain(word: Word) -> bool:
    """Whether it carries meaning, and is neither a name nor a number."""
    key = LONG_FORMS.get(word.key, [word.key])[0]
    is_open = key[0].isalpha() and role_of(key) <= Role.VERB and key not in GLUE
    return is_open and not is_name(word) and not is_number(key)


def _is_outlet(clause: Sequence[Word]) -> bool:
    return not _has_cue(clause) and any(w.key in cues.OUTLETS or "." in w.key[1:-2] for w in clause)


def _needed(words: Sequence[Word], free: Container[str]) -> list[bool]:
    """ "A few" is not "few", and "Zone A" has no article."""
    following = [word.key for word in words[1:]] + [""]
    return [
        word.key not in free or after in ("few", "little") or word.text == "A"
        for word, after in zip(words, following, strict=True)
    ]


def _has_cue(words: Sequence[Word]) -> bool:
    return any(word.key in QUALIFIERS or word.key in cues.SPEAKERS for word in words)


def _debris_at(
    end: Sequence[int], words: Sequence[Word], known: Container[str], is_chatter: IsChatter
) -> int:
    """How many words from one end are labels, or chatter up to a comma."""
    labels = next((n for n, i in enumerate(end) if words[i].key not in known), 0)
    is_alone = labels == 1 and words[end[0]].key in ("breaking", "news")  # "Breaking waves ..."
    if is_alone or (labels and Role.CONTENT < role_of(words[end[labels]].key) <= Role.PREPOSITION):
        labels = 0  # "Update on the flood ...", "... caught on video"
    comma = next((n for n, i in enumerate(end[: len(end) // 2 + 1]) if words[i].key == ","), 0)
    run = [words[i] for i in sorted(end[:comma])]
    matters = _has_cue(run) or any(is_name(w) or is_number(w.key) for w in run)
    return max(labels, comma if run and not matters and is_chatter(run) else 0)
