"""Two sentences that are to become one: what may go, and whether each verb keeps its subject.

"Ana saw a fire. The fire razed homes." has every word of "Ana saw a fire and razed homes".
"""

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
_INDEFINITE = ("a", "an", "some", "another", "other", "many", "several", "more")
_RELATIVES = {"which", "who", "that"}
_SUBJECT_PRONOUNS = PRONOUNS[:4]


class _Clause(NamedTuple):
    """A sentence, as far as it can be read without a parser."""

    words: Sequence[Word]
    verb: int  # 0 if none was found
    subject: Sequence[Word]  # up to its noun

    @property
    def is_copula(self) -> bool:
        keys = [word.key for word in self.words[self.verb : self.verb + 2]]
        return keys[0] in _BE and keys[-1] in ("a", "an", "the", "also")


class Fusion:
    def __init__(self, first: Sequence[Word], second: Sequence[Word], checker: Checker):
        self.checker, self.source = checker, (*first, *second)
        self.a, self.b = a, b = _read(first, checker.lexicon), _read(second, checker.lexicon)
        self.told, self.rest = checker.content(first), checker.content(second[b.verb :])
        self.noun = checker.content(b.subject)[-1:]
        # The second's subject may go if it is the first's, or the noun that the first ends on.
        opens = bool(a.verb and b.verb and self.rest) and b.subject[0] is second[0]
        is_known = opens and set(checker.content(second[: b.verb])) <= set(self.told)
        is_same = is_known and _corefer(a, b, checker)
        is_repeat = is_same and _tell_one_fact(a, b)
        # "A man died. A man was held." has two men.
        is_known &= is_repeat or not (second[0].key in _INDEFINITE or is_number(second[0].key))
        self.same_subject = is_known and is_same
        elides = self.same_subject or (is_known and self.noun == self.told[-1:])

        keys = {word.key for word in first} - QUALIFIERS
        needs = [Need(True, 0)] * (len(first) - 1) + [Need(False, 0)]
        for i, word in enumerate(second):
            is_again = (elides and i < b.verb) or (is_repeat and word.key in keys)
            is_link = elides and i == b.verb and word.key in _BE
            # Only a repeat's details go in between the first sentence's words.
            needs.append(Need(not (is_again or is_link or word.key == "."), int(is_repeat)))
        if self.same_subject and a.is_copula:  # "X is a Y. He won." -> "X, a Y, won."
            needs[a.verb] = Need(False, 0)
        self.needs, self.is_repeat = tuple(needs), is_repeat
        is_near = self.noun == self.told[-1:] or (a.is_copula and not is_name(first[-2:][0]))
        self.may_relate = elides and is_near
        self.glue = frozenset([",", "and", ".", *("which", "who") * self.may_relate])

    def faults(self, output: Sequence[Word]) -> list[str]:
        return self.checker.faults(self.source, self.needs, output) or self._misjoined(output)

    def _misjoined(self, output: Sequence[Word]) -> list[str]:
        written, second = self.checker.content(output), self.checker.content(self.b.words)
        if self.is_repeat:  # One fact, with the details of both.
            in_order = all(is_within(part, written) for part in (self.told, self.rest))
            return [] if in_order else ["reorders words"]
        if (
            written not in (self.told + second, self.told + self.rest)
            or not self.told
            or not second
        ):
            return ["reorders words"]
        places = [i for i, word in enumerate(output) if is_content(word)]
        left, right = places[len(self.told) - 1 : len(self.told) + 1]
        between = {word.key for word in output[left + 1 : right]}
        commas = [
            sum(w.key == "," for w in side) for side in (self.source, output[:left], output[right:])
        ]
        if commas[1] + commas[2] > commas[0] + (self.a.is_copula and self.same_subject):
            return ["adds a comma"]
        is_whole = {word.key for word in self.b.words[: max(self.b.verb, 1)]} <= between
        if written == self.told + second and (second != self.rest or is_whole or not self.b.verb):
            is_linked = "and" in between and self.a.verb and self.b.verb
            return [] if is_linked and not between & _RELATIVES else ["runs them together"]

        # "Who" means the noun before it, and "and" the subject. After "X is a Y", those are one.
        is_aside = "," in between and (self.b.is_copula or output[right].key.endswith("ed"))
        has_verb = any(word.key in _BE for word in output[:left]) or not self.a.is_copula
        # "May hit X, killing 3" and "was killed, killing 3" say what neither sentence did.
        is_simple = role_of(self.a.words[self.a.verb].key) is not Role.AUXILIARY
        if "and" not in between and output[right].key.endswith("ing") and not is_simple:
            return ["ties one event to another"]
        if "and" in between or ("," in between and output[right].key.endswith("ing")):
            lost_be = self.b.words[self.b.verb].key in _BE and not between & {*_BE}
            is_parallel = (
                not lost_be or "and" not in between or self.a.words[self.a.verb].key in _BE
            )
            is_sound = self.same_subject and has_verb and is_parallel
        elif between & _RELATIVES or (is_aside and has_verb):
            is_sound = self.may_relate and has_verb
        else:
            is_sound = "," in between and not has_verb
        return [] if is_sound else [f"gives {output[right].text} another subject"]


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
    verbs = [[w.key for w in c.words[c.verb :] if is_content(w)][:1] for c in (a, b)]
    changes = SequenceMatcher(None, first, second, False).get_opcodes()
    clashes = any(
        tag == "replace"
        and not all(role_of(key) is Role.PREPOSITION for key in (first[i], second[k]))
        for tag, i, _, k, _ in changes
    )
    return verbs[0] == verbs[1] and second[0] not in PRONOUNS and not clashes


def _corefer(a: _Clause, b: _Clause, checker: Checker) -> bool:
    """The same noun, or a pronoun that agrees with it."""
    noun, pronoun = a.subject[-1], b.subject[0].key
    if pronoun not in _SUBJECT_PRONOUNS:
        own = checker.content(b.subject)[-1:]
        return bool(own) and own == checker.content(a.subject)[-1:]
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
        return a.is_copula or not has_object
    return pronoun != "they" and is_name(noun)


def _is_finite(words: Sequence[Word], i: int, lexicon: Lexicon) -> bool:
    key = words[i].key
    is_form = key in (lexicon.inflect(lexicon.lemma(key), tag) for tag in ("VBD", "VBZ"))
    follows_noun = role_of(words[i - 1].key) not in (Role.DETERMINER, *OPENS_PHRASE[:2])
    is_verb = role_of(key) is Role.AUXILIARY or (is_form and follows_noun)
    return is_verb and words[i].text.islower() and words[i - 1].key != HYPHEN


def is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(root in remaining for root in part)
