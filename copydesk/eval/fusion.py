"""Whether two sentences that became one still say who did what.

"Obama spoke. Fire razed homes." has every word of "Obama spoke of fire and razed homes". So besides
the words, the way of joining is checked: each verb must keep its subject.
"""

from collections.abc import Sequence
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.text.cues import PRONOUNS
from copydesk.text.lexicon import Lexicon
from copydesk.text.roles import OPENS_PHRASE, Role, role_of
from copydesk.text.words import Word

_BE = ("is", "are", "was", "were")
_LINKS = ("and", "which", "who", "where", "that")


class _Parts(NamedTuple):
    subject: list[str]  # the roots before the verb
    head: str  # the subject's noun; "" for a pronoun
    rest: list[str]
    is_copula: bool


def fusion_faults(
    first: Sequence[Word], second: Sequence[Word], output: Sequence[Word], checker: Checker
) -> list[str]:
    a, b = _parts(first, checker), _parts(second, checker)
    written = checker.content(output)
    if a is None or b is None:
        return ["joins what is no sentence"]
    if not all(_is_within(part, written) for part in (a.subject + a.rest, b.rest)):
        return ["reorders words"]
    # Where the second sentence's own words start in the output, and what stands before them.
    places = [i for i, word in enumerate(output) if checker.content([word])]
    start = len(written) - len(b.rest)
    if written == a.subject + a.rest + b.subject + b.rest and b.subject:
        start -= len(b.subject)
    elif b.head in (a.head, ""):
        is_repeat = a.rest[0] == b.rest[0]
        if is_repeat or written[start:] != b.rest:
            return []  # One subject, and its two predicates or their details interleaved.
    elif written[start - 1 :] != [b.head, *b.rest]:
        return [f"gives {b.rest[0]} another subject"]
    between = [word.key for word in output[places[start - 1] + 1 : places[start]]]
    is_relative = bool({"which", "who", "that"} & {*between})
    # "Who" means the noun before it, and "and" the subject. After "X is a Y", those are one.
    is_near = is_relative and not (a.is_copula and b.head in (a.head, ""))
    noun = written[start - 1] if is_near else a.head
    if written[start:] == b.rest and noun != (b.head or a.head):
        return [f"gives {b.rest[0]} another subject"]
    is_participle = output[places[start]].key.endswith(("ing", "ed"))
    is_aside = "," in between and (is_participle or (b.is_copula and a.is_copula))
    return [] if is_aside or {*between} & {*_LINKS} else ["runs the sentences together"]


def _parts(words: Sequence[Word], checker: Checker) -> _Parts | None:
    verb = next((i for i in range(1, len(words)) if _is_finite(words, i, checker.lexicon)), 0)
    rest = checker.content(words[verb:])
    if not verb or not rest:
        return None
    opening = role_of(words[0].key) in OPENS_PHRASE  # "On Monday, ..."
    start = max((i + 1 for i in range(verb) if opening and words[i].key == ","), default=0)
    end = next((i for i in range(start + 1, verb) if role_of(words[i].key) in OPENS_PHRASE), verb)
    noun = [] if words[start].key in PRONOUNS[:4] else checker.content(words[start:end]) or ["?"]
    is_copula = words[verb].key in _BE and words[verb + 1].key in ("a", "an", "the", "also")
    return _Parts(checker.content(words[:verb]), "".join(noun[-1:]), rest, is_copula)


def _is_finite(words: Sequence[Word], i: int, lexicon: Lexicon) -> bool:
    key = words[i].key
    is_form = key in (lexicon.inflect(lexicon.lemma(key), tag) for tag in ("VBD", "VBZ"))
    follows_noun = role_of(words[i - 1].key) not in (Role.DETERMINER, *OPENS_PHRASE[:2])
    is_verb = role_of(key) is Role.AUXILIARY or (is_form and follows_noun)
    return is_verb and words[i].text.islower() and words[i - 1].key != "-"


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(root in remaining for root in part)
