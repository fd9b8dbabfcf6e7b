"""Two sentences that are to become one: what may go, and whether each verb keeps its subject.

"Ana saw a fire. The fire razed homes." has every word of "Ana saw a fire and razed homes".
"""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.figures import is_number
from copydesk.eval.needs import QUALIFIERS, Need, is_content, is_name
from copydesk.text.cues import PRONOUNS
from copydesk.text.lexicon import Lexicon
from copydesk.text.roles import OPENS_PHRASE, Role, role_of
from copydesk.text.words import HYPHEN, Word

_BE = ("is", "are", "was", "were")
_INDEFINITE = """a an some another other many several more no nobody nothing none few most
    someone""".split()
_RELATIVES = {"which", "who", "that"}
_SUBJECT_PRONOUNS = PRONOUNS[:4]


class _Clause(NamedTuple):
    """A sentence, as far as it can be read without a parser."""

    words: Sequence[Word]
    verb: int  # 0 if none was found
    subject: Sequence[Word]  # up to its noun

    @property
    def is_simple(self) -> bool:
        """Only then may ", killing 3" follow: not after "may hit" or "was killed"."""
        return role_of(self.words[self.verb].key) is not Role.AUXILIARY


class Fusion:
    def __init__(self, first: Sequence[Word], second: Sequence[Word], checker: Checker):
        self.checker, self.source = checker, (*first, *second)
        self.a, self.b = a, b = _read(first, checker.lexicon), _read(second, checker.lexicon)
        self.told, self.rest = checker.content(first), checker.content(second[b.verb :])
        opens = bool(a.verb and b.verb and self.rest) and b.subject[0] is second[0]
        is_known = opens and set(checker.content(second[: b.verb])) <= set(self.told)
        is_same = is_known and _corefer(a, b)
        self.is_repeat = is_same and _tell_one_fact(a, b)
        # "A man died. A man was held." has two men.
        opening = next((word.key for word in second if word.key[0].isalnum()), "")
        is_known &= self.is_repeat or not (opening in _INDEFINITE or is_number(opening))
        # The second's subject goes if it is the first's. It may if the first ends on that noun.
        self.same_subject = is_known and is_same
        self.may_relate = is_known and checker.content(b.subject)[-1:] == self.told[-1:]

        keys = {word.key for word in first} - QUALIFIERS
        needs = [Need(True, 0)] * (len(first) - 1) + [Need(False, 0)]
        for i, word in enumerate(second):
            is_subject = i < b.verb and (i < len(b.subject) or word.key in keys)
            is_link = self.may_relate and (is_subject or (i == b.verb and word.key in _BE))
            if self.is_repeat:  # Its details go in between the first sentence's words.
                needs.append(Need(word.key not in keys, 1))
            elif self.same_subject and is_subject:
                needs.append(Need(False, 0, offered=False))
            else:
                needs.append(Need(not (is_link or word.key == "."), 0))
        self.needs = tuple(needs)
        commas = [","] * (self.may_relate or (self.same_subject and a.is_simple))
        self.glue = frozenset(["and", ".", *commas, *("which", "who") * self.may_relate])

    def faults(self, output: Sequence[Word]) -> list[str]:
        return self.checker.faults(self.source, self.needs, output) or self._misjoined(output)

    def _misjoined(self, output: Sequence[Word]) -> list[str]:
        written, second = self.checker.content(output), self.checker.content(self.b.words)
        if self.is_repeat:  # One fact, with the details of both.
            in_order = all(_is_within(part, written) for part in (self.told, self.rest))
            is_once = Counter(written) <= Counter(self.told) | Counter(second)
            return ["reorders words"] * (not in_order) + ["says it twice"] * (not is_once)
        if written not in (self.told + second, self.told + self.rest) or not (self.told and second):
            return ["reorders words"]
        places = [i for i, word in enumerate(output) if is_content(word)]
        left, right = places[len(self.told) - 1 : len(self.told) + 1]
        between = {word.key for word in output[left + 1 : right]}
        if _links([*output[:left], *output[right:]]) > _links(self.source):
            return ["adds a link within a sentence"]
        is_whole = {word.key for word in self.b.words[: max(self.b.verb, 1)]} <= between
        if written == self.told + second and (second != self.rest or is_whole or not self.b.verb):
            return [] if "and" in between and not between & _RELATIVES else ["runs them together"]

        # "And" goes back to the subject, and "who" to the noun before it.
        if "and" in between:
            is_sound = self.same_subject and not between & _RELATIVES
        elif output[right].key.endswith("ing") and not between & _RELATIVES:
            is_sound = self.same_subject and self.a.is_simple and "," in between
        else:
            has_lost_be = self.b.words[self.b.verb].key in {*_BE} - between
            is_sound = self.may_relate and bool(between & _RELATIVES) != has_lost_be
        return [] if is_sound else [f"gives {output[right].text} another subject"]


def _links(words: Sequence[Word]) -> int:
    return sum(word.key in (",", "and", "which", "who") for word in words)


def _read(words: Sequence[Word], lexicon: Lexicon) -> _Clause:
    verb = next((i for i in range(1, len(words)) if _is_finite(words, i, lexicon)), 0)
    opening = role_of(words[0].key) in OPENS_PHRASE  # "On Monday, ..."
    start = max((i + 1 for i in range(verb - 1) if opening and words[i].key == ","), default=0)
    ends = (i for i in range(start + 1, verb) if role_of(words[i].key) in OPENS_PHRASE)
    is_pronoun = words[start].key in _SUBJECT_PRONOUNS
    return _Clause(words, verb, words[start : start + 1 if is_pronoun else next(ends, verb)])


def _tell_one_fact(a: _Clause, b: _Clause) -> bool:
    """The same subject and verb, with details that add up. "In Leeds" and "in York" do not."""
    first, second = ([word.key for word in clause.words] for clause in (a, b))
    verbs = [_verb_group(clause) for clause in (a, b)]
    changes = SequenceMatcher(None, first, second, False).get_opcodes()
    clashes = any(
        tag == "replace"
        and not all(role_of(key) is Role.PREPOSITION for key in (first[i], second[k]))
        for tag, i, _, k, _ in changes
    )
    return verbs[0] == verbs[1] and second[0] not in PRONOUNS and not clashes


def _verb_group(clause: _Clause) -> list[str]:
    """ "Was killed" is not "killed"."""
    words = clause.words[clause.verb :]
    end = next((i for i, word in enumerate(words, 1) if is_content(word)), 0)
    return [word.key for word in words[:end]]


def _corefer(a: _Clause, b: _Clause) -> bool:
    """The same noun, or a pronoun that agrees with it."""
    noun, pronoun = a.subject[-1], b.subject[0].key
    if pronoun not in _SUBJECT_PRONOUNS:
        return noun.key == b.subject[-1].key and is_content(noun)  # "Trains" is not "train".
    if noun.key in _SUBJECT_PRONOUNS:
        return noun.key == pronoun
    verb = a.words[a.verb].key
    is_plural = verb in ("are", "were", "have") or (noun.text.islower() and noun.key[-1] == "s")
    is_pair = any(word.key == "and" for word in a.words[: a.verb]) and verb not in ("is", "was")
    if is_plural or is_pair:
        return pronoun == "they"
    # In "The truck hit a wall. It fell.", it may be the wall.
    has_object = any(role_of(w.key) is Role.DETERMINER for w in a.words[a.verb + 1 : a.verb + 2])
    if pronoun == "it":
        return not (has_object and a.is_simple)
    has_name = any(map(is_name, a.words[a.verb : a.verb + 2]))
    return pronoun != "they" and not has_name and not (has_object and a.is_simple)


def _is_finite(words: Sequence[Word], i: int, lexicon: Lexicon) -> bool:
    key = words[i].key
    is_form = key in (lexicon.inflect(lexicon.lemma(key), tag) for tag in ("VBD", "VBZ"))
    follows_noun = role_of(words[i - 1].key) not in (Role.DETERMINER, *OPENS_PHRASE[:2])
    is_verb = role_of(key) is Role.AUXILIARY or (is_form and follows_noun)
    return is_verb and words[i].text.islower() and words[i - 1].key != HYPHEN


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(root in remaining for root in part)
