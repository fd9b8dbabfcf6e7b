"""What the critic learns from: a sentence's marked cuts, and others that are spoiled at random."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from copydesk.editor.critic import FREE, NEEDED, TRAP, Candidate
from copydesk.editor.deletion import Cut, Spelled
from copydesk.editor.training.lessons import SOUND
from copydesk.nn.loss import IGNORED

MARKED, SPOILED = 9, 2  # cuts that are drawn of each sentence


class Marked(NamedTuple):
    """A cut with its style and its mark."""

    style: str
    mark: str  # a version's, or "spoiled": unprintable, and perhaps false
    cut: Cut

    @property
    def places(self) -> set[int]:
        """The places of the units that it keeps."""
        return {place for place, _ in self.cut}


class Verdict(NamedTuple):
    """What the critic should say of one candidate."""

    candidate: Candidate
    mark: str
    blamed: list[int]  # by token: 1 where the fault may lie


def verdicts(
    number: int, sentence: Spelled, cuts: Sequence[Marked], rng: Random
) -> Iterator[Verdict]:
    """A fault is blamed on the units in which a cut differs from the nearest sound one."""
    whole = Marked("sentence", "good", tuple(enumerate(unit.text for unit in sentence.units)))
    known = [one for one in cuts if one.style != "phrase"]
    if not (sound := [one for one in known if one.mark in SOUND]):
        return
    known += _false_headlines(sentence, known, [*sound, whole])
    drawn = rng.sample(known, min(MARKED, len(known)))
    for one in rng.choices(sound, k=SPOILED):
        cut = _spoiled(one.cut, whole.cut, rng)
        if cut and all(cut != other.cut for other in [*known, whole]):
            drawn.append(Marked(one.style, "spoiled", cut))

    for one in drawn:
        blamed = set() if one.mark in SOUND else _changed(one, [*sound, whole])
        by_unit = [bool(blamed & {i - 1, i, i + 1}) for i in range(len(sentence.units))]
        candidate = Candidate(number, sentence.fates(one.cut), one.style == "headline")
        yield Verdict(candidate, one.mark, sentence.by_token(by_unit, 0, 0))


def roles(sentence: Spelled, cuts: Sequence[Marked]) -> list[int]:
    """By token. A word is free if a sound cut drops it, and a trap if only a false one does."""
    own = [one for one in cuts if one.style == "sentence"]
    if not own:
        return [IGNORED] * (len(sentence.ids) + 2)
    kept = set(range(len(sentence.units)))
    kept = kept.intersection(*(one.places for one in own if one.mark in SOUND))
    honest = kept.intersection(*(one.places for one in own if one.mark == "false"))
    by_unit = [
        IGNORED if not unit.is_word else NEEDED if i in honest else TRAP if i in kept else FREE
        for i, unit in enumerate(sentence.units)
    ]
    return sentence.by_token(by_unit, IGNORED, IGNORED)


def _false_headlines(
    sentence: Spelled, cuts: Sequence[Marked], sound: Sequence[Marked]
) -> list[Marked]:
    """The words that a false sentence lacks, beside its true twin, make a headline false too."""
    words = {i for i, unit in enumerate(sentence.units) if unit.is_word}
    lies = [_changed(one, sound) & words for one in cuts if one[:2] == ("sentence", "false")]
    return [
        Marked("headline", "false", tuple(unit for unit in headline.cut if unit[0] not in lie))
        for headline in sound
        for lie in lies
        if headline.style == "headline" and lie & headline.places and len(headline.places - lie) > 2
    ]


def _changed(one: Marked, sound: Sequence[Marked]) -> set[int]:
    """Where a cut differs from its nearest twin. A twin that has all its units comes first."""
    places = one.places
    twins = (twin.places for twin in sound)
    return places ^ min(twins, key=lambda twin: (len(places - twin) > 1, len(places ^ twin)))


def _spoiled(cut: Cut, whole: Cut, rng: Random) -> Cut:
    """With a few units taken out, or put back, anywhere. Hardly ever is that printable."""
    length, kind = rng.choice((1, 1, 2, 3, 4, 6)), rng.choice(("out", "out", "end", "back"))
    if kind == "back":
        start = rng.randrange(len(whole))
        return tuple(sorted((dict(whole[start : start + min(length, 2)]) | dict(cut)).items()))
    start = max(len(cut) - 1 - length, 0) if kind == "end" else rng.randrange(len(cut))
    return cut[:start] + cut[start + length :]
