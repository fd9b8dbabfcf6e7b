"""Guessing, with no parser, where a sentence could take a phrase and which ones it could spare.

The guesses are generous: many such spans cannot go. Choosing among them is what a model learns.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from copydesk.english.function_words import CONDITIONS, RELATIVE_PRONOUNS, word_set
from copydesk.english.roles import OPENS_PHRASE, Role, role_of


class Gap(IntEnum):
    """A kind of place where an optional phrase can stand."""

    OPENING = 0  # [On Monday ,] the mayor resigned
    BEFORE_NOUN = 1  # the [young] mayor
    BEFORE_VERB = 2  # the mayor [of Lyon] resigned
    BEFORE_PHRASE = 3  # resigned [in tears] after the vote
    ENDING = 4  # resigned [, officials said] .


_LONGEST_INNER_PHRASE = 14
_VERBS = (Role.VERB, Role.AUXILIARY)
# These hang on the word just before them. After a deletion they would hang on another.
_BOUND = RELATIVE_PRONOUNS | word_set("of and or than to that where")
_BEFORE_ADJECTIVE = (Role.DETERMINER, Role.PREPOSITION)


def gaps(keys: Sequence[str]) -> list[tuple[int, Gap]]:
    """The places where a phrase could stand, each as the position of the token after it."""
    roles = list(map(role_of, keys))
    end = next(
        (i for i in range(max(len(keys) - 2, 0), len(keys)) if roles[i] is Role.STOP), len(keys)
    )
    found = [(0, Gap.OPENING)] if end and roles[0] not in OPENS_PHRASE else []
    for position in range(1, end):
        before, after = roles[position - 1], roles[position]
        if before <= Role.VERB and after in OPENS_PHRASE:
            found.append((position, Gap.BEFORE_PHRASE))
        elif before is Role.CONTENT and after in _VERBS:
            found.append((position, Gap.BEFORE_VERB))
        elif before in (Role.DETERMINER, Role.PREPOSITION) and after is Role.CONTENT:
            found.append((position, Gap.BEFORE_NOUN))
    return [*found, (end, Gap.ENDING)] if end else []


def main_verb(keys: Sequence[str]) -> int | None:
    """The first verb outside an opening phrase and relative clauses, if it is plain to see."""
    roles = [*map(role_of, keys), Role.STOP]
    opens = roles[0] in OPENS_PHRASE and Role.COMMA in roles
    in_relative = False
    for i in range(roles.index(Role.COMMA) + 1 if opens else 1, len(keys)):
        if keys[i] in RELATIVE_PRONOUNS:
            in_relative = True
        elif roles[i] is Role.LINK and keys[i] not in ("and", "or", "(", "--"):
            return None  # A clause opens, so the main verb was one that no ending gives away.
        elif roles[i] in _VERBS and roles[i - 1] not in _VERBS:
            # "a man charged with": after a noun and before these, a past form describes the noun.
            describes = roles[i] is Role.VERB and keys[i + 1 : i + 2] in (["by"], ["with"], ["of"])
            if not (in_relative or describes or roles[i - 1] in _BEFORE_ADJECTIVE):
                return i
            in_relative = False
    return None


def optional_spans(keys: Sequence[str]) -> Iterator[tuple[Gap, int, int]]:
    """The spans that look optional, each with the kind of gap that it would leave."""
    conditions = [i for i, key in enumerate(keys) if key in CONDITIONS]
    for kind, start, end in _spans(keys):
        if not conditions or not any(start <= i < end for i in conditions):
            yield kind, start, end


def _spans(keys: Sequence[str]) -> Iterator[tuple[Gap, int, int]]:
    roles = [*map(role_of, keys), Role.STOP, Role.STOP]
    if roles[0] in OPENS_PHRASE and Role.COMMA in roles[:_LONGEST_INNER_PHRASE]:
        yield Gap.OPENING, 0, roles.index(Role.COMMA) + 1
    joints = []
    for position, kind in gaps(keys):
        if kind >= Gap.BEFORE_VERB:
            joints.append((position, kind))
        elif kind is Gap.BEFORE_NOUN and roles[position + 1] is Role.CONTENT:
            yield kind, position, position + 1

    for n, (start, first) in enumerate(joints):
        if first is not Gap.BEFORE_PHRASE:
            continue
        # While no clause has opened inside the span, a verb that follows is the sentence's own.
        simple, aside = roles[start] is Role.PREPOSITION, roles[start] is Role.COMMA
        for end, kind in joints[n + 1 :]:
            at_comma, short = roles[end] is Role.COMMA, end - start <= _LONGEST_INNER_PHRASE
            before_verb = at_comma and roles[end + 1] in _VERBS
            if kind is Gap.ENDING:
                yield kind, start, end
            elif aside and before_verb:
                yield Gap.BEFORE_VERB, start, end + 1
            elif short and (at_comma or (simple and keys[end] not in _BOUND)):
                yield kind, start, end
            if before_verb or (simple and kind is Gap.BEFORE_VERB):
                break
            simple &= roles[end] is Role.PREPOSITION
