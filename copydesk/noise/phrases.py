"""A gentler additive noise: whole phrases from the donors, put where such a phrase could stand.

It is not in the paper. Nothing is shuffled, so the model learns to delete and never to reorder.
A phrase goes only into a gap like the one that it came from, so the result reads almost like a
real, longer sentence, and the model cannot find the additions by their rough edges alone:

    the mayor [of a small town] resigned [, officials said] .
"""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import Any, TypeVar

from numpy.random import Generator

from copydesk.noise.additive import draw_amount
from copydesk.text.roles import OPENS_PHRASE, Role, role_of

T = TypeVar("T")


class Gap(IntEnum):
    OPENING = 0  # [On Monday ,] the mayor resigned
    BEFORE_NOUN = 1  # the [young] mayor
    BEFORE_VERB = 2  # the mayor [of Lyon] resigned
    BEFORE_PHRASE = 3  # resigned [in tears] after the vote
    ENDING = 4  # resigned [, officials said] .


_Fit = tuple[Gap, str]

# How often each kind of gap is filled, beside the others that a sentence has.
_WEIGHTS = (0.25, 0.5, 1.0, 1.5, 3.0)
_LONGEST_INNER_PHRASE = 12
_VERBS = (Role.VERB, Role.AUXILIARY)


def insert_phrases(
    tokens: Sequence[T],
    donors: Sequence[Sequence[T]],
    rng: Generator,
    rate: tuple[float, float] = (0.4, 0.6),
    key: Callable[[Any], str] = str,
) -> list[T]:
    """Insert phrases of the donors, no token twice, up to the amount that `rate` gives.

    The sentence keeps its order. It gains less when the donors have no more phrases that fit.
    `key` gives a token's lower-case word.
    """
    wanted, keys = draw_amount(len(tokens), rate, rng), list(map(key, tokens))
    # Gaps and phrases are filed twice: by their kind and the word that they hang on, and by kind.
    gaps: dict[_Fit, list[int]] = {}
    for position, kind in _gaps(list(map(role_of, keys))):
        for fit in _fits(kind, keys, position, position):
            gaps.setdefault(fit, []).append(position)
    offers: dict[_Fit, list[tuple[int, int, int]]] = {}
    for d, donor in enumerate(donors):
        keys = list(map(key, donor))
        for kind, start, end in _phrases(list(map(role_of, keys))):
            for fit in _fits(kind, keys, start, end) if end - start <= wanted else ():
                if fit in gaps:
                    offers.setdefault(fit, []).append((d, start, end))

    inserted: list[list[T]] = [[] for _ in range(len(tokens) + 1)]
    taken = [0] * len(donors)  # for each donor, one bit a token
    while wanted and offers:
        # Phrases that hang on the same word go first. Among equals, the largest u^(1/weight) wins
        # with a probability in proportion to its weight.
        fit = max(offers, key=lambda fit: bool(fit[1]) + rng.random() ** (1 / _WEIGHTS[fit[0]]))
        d, start, end = offers[fit].pop(int(rng.random() * len(offers[fit])))
        # Only the end has room for one phrase after another.
        free = [p for p in gaps[fit] if not inserted[p] or fit == (Gap.ENDING, "")]
        bits = (1 << end) - (1 << start)
        if free and end - start <= wanted and not taken[d] & bits:
            inserted[free[int(rng.random() * len(free))]] += donors[d][start:end]
            taken[d] |= bits
            wanted -= end - start
        if not offers[fit] or not free:
            del offers[fit]
    noised = inserted[0]
    for token, phrases in zip(tokens, inserted[1:], strict=True):
        noised += [token, *phrases]
    return noised


def _fits(kind: Gap, keys: Sequence[str], start: int, end: int) -> list[_Fit]:
    """How to file the span or gap from `start` to `end`."""
    if kind is Gap.OPENING:
        return [(kind, "")]
    return [(kind, keys[end if kind is Gap.BEFORE_NOUN else start - 1]), (kind, "")]


def _gaps(roles: Sequence[Role]) -> Iterator[tuple[int, Gap]]:
    """The places where a phrase could stand, each as the position of the token after it."""
    if roles and roles[0] not in OPENS_PHRASE:
        yield 0, Gap.OPENING
    before = Role.FUNCTION
    for position, after in enumerate([*roles, Role.STOP]):
        if before is Role.CONTENT or before is Role.VERB:
            if after is Role.STOP:
                yield position, Gap.ENDING
            elif after in OPENS_PHRASE:
                yield position, Gap.BEFORE_PHRASE
            elif after in _VERBS and before is Role.CONTENT:
                yield position, Gap.BEFORE_VERB
        if after is Role.CONTENT and before in (Role.DETERMINER, Role.PREPOSITION):
            yield position, Gap.BEFORE_NOUN
        before = after


def _phrases(roles: Sequence[Role]) -> Iterator[tuple[Gap, int, int]]:
    """The spans that look optional, each with the kind of gap that it would leave."""
    if roles and roles[0] in OPENS_PHRASE and Role.COMMA in roles[:_LONGEST_INNER_PHRASE]:
        yield Gap.OPENING, 0, roles.index(Role.COMMA) + 1
    joints = []
    for position, kind in _gaps(roles):
        if kind >= Gap.BEFORE_VERB:
            joints.append((position, kind))
        elif kind is Gap.BEFORE_NOUN and Role.CONTENT in roles[position + 1 : position + 2]:
            yield kind, position, position + 1
    for n, (start, first) in enumerate(joints):
        if first is not Gap.BEFORE_PHRASE:
            continue
        for end, kind in joints[n + 1 :]:
            after = roles[end : end + 2]
            closes_aside = len(after) == 2 and after[0] is Role.COMMA and after[1] in _VERBS
            if kind is Gap.ENDING:
                yield kind, start, end
            elif end - start <= _LONGEST_INNER_PHRASE:
                if roles[start] is not Role.COMMA:
                    yield kind, start, end
                elif closes_aside:
                    yield Gap.BEFORE_VERB, start, end + 1
                elif roles[end] is Role.COMMA:
                    yield kind, start, end
            # Past the main verb, a span would no longer be one phrase.
            if closes_aside or (kind is Gap.BEFORE_VERB and roles[start] is Role.PREPOSITION):
                break
