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
from copydesk.text.roles import Role, role_of

T = TypeVar("T")


class Gap(IntEnum):
    OPENING = 0  # [On Monday ,] the mayor resigned
    BEFORE_NOUN = 1  # the [young] mayor
    BEFORE_VERB = 2  # the mayor [of Lyon] resigned
    BEFORE_PHRASE = 3  # resigned [in tears] after the vote
    ENDING = 4  # resigned [, officials said] .


# How often each kind of gap is filled, beside the others that a sentence has.
_WEIGHTS = (0.25, 0.5, 1.0, 1.5, 3.0)
_LONGEST_INNER_PHRASE = 12
_OPENS = (Role.PREPOSITION, Role.LINK, Role.COMMA)
_VERBS = (Role.VERB, Role.AUXILIARY)


def insert_phrases(
    tokens: Sequence[T],
    donors: Sequence[Sequence[T]],
    rng: Generator,
    rate: tuple[float, float] = (0.4, 0.6),
    role: Callable[[Any], Role] = role_of,
) -> list[T]:
    """Insert phrases of the donors, no token twice, up to the amount that `rate` gives.

    The sentence keeps its order. It gains less when the donors have no more phrases that fit.
    """
    wanted = draw_amount(len(tokens), rate, rng)
    gaps: dict[Gap, list[int]] = {}
    for position, kind in _gaps([role(token) for token in tokens]):
        gaps.setdefault(kind, []).append(position)
    offers: dict[Gap, list[tuple[int, int, int]]] = {}
    for d, donor in enumerate(donors):
        for kind, start, end in _phrases([role(token) for token in donor]):
            if kind in gaps and end - start <= wanted:
                offers.setdefault(kind, []).append((d, start, end))

    inserted: list[list[T]] = [[] for _ in range(len(tokens) + 1)]
    taken = [0] * len(donors)  # for each donor, one bit a token
    while wanted and offers:
        # The largest u^(1/weight) wins with a probability in proportion to its weight.
        kind = max(offers, key=lambda kind: rng.random() ** (1 / _WEIGHTS[kind]))
        d, start, end = offers[kind].pop(int(rng.random() * len(offers[kind])))
        bits = (1 << end) - (1 << start)
        if end - start <= wanted and not taken[d] & bits:
            position = gaps[kind].pop(int(rng.random() * len(gaps[kind])))
            inserted[position] += donors[d][start:end]
            if kind is Gap.ENDING:  # Only the end has room for one phrase after another.
                gaps[kind].append(position)
            taken[d] |= bits
            wanted -= end - start
        if not offers[kind] or not gaps[kind]:
            del offers[kind]
    noised = inserted[0]
    for token, phrases in zip(tokens, inserted[1:], strict=True):
        noised += [token, *phrases]
    return noised


def _gaps(roles: Sequence[Role]) -> Iterator[tuple[int, Gap]]:
    """The places where a phrase could stand, each as the position of the token after it."""
    if roles and roles[0] not in _OPENS:
        yield 0, Gap.OPENING
    before = Role.FUNCTION
    for position, after in enumerate([*roles, Role.STOP]):
        if before is Role.CONTENT or before is Role.VERB:
            if after is Role.STOP:
                yield position, Gap.ENDING
            elif after in _OPENS:
                yield position, Gap.BEFORE_PHRASE
            elif after in _VERBS and before is Role.CONTENT:
                yield position, Gap.BEFORE_VERB
        if after is Role.CONTENT and before in (Role.DETERMINER, Role.PREPOSITION):
            yield position, Gap.BEFORE_NOUN
        before = after


def _phrases(roles: Sequence[Role]) -> Iterator[tuple[Gap, int, int]]:
    """The spans that look optional, each with the kind of gap that it would leave."""
    if roles and roles[0] in _OPENS and Role.COMMA in roles[:_LONGEST_INNER_PHRASE]:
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
