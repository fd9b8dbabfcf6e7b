"""The editor's corpus and batches. A source is encoded once for all that is learned from it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

from copydesk.models.editor.critic import Candidate
from copydesk.models.editor.deletion import Cut, Spelled, cut_of, units_of
from copydesk.models.editor.model import SOURCE_STYLE, Editor
from copydesk.models.generation import generate_ids
from copydesk.models.subwords import Subwords
from copydesk.text.errors import InputError
from copydesk.text.tokens import tokenize
from copydesk.train.editing.lessons import Lesson, Version
from copydesk.train.loop import SAMPLES, Examples
from copydesk.train.objectives import Target
from copydesk.train.order import Split
from copydesk.train.recipes import EditorRecipe
from copydesk.train.store import Reading, Store, write_sentences

LESSONS = "lessons.jsonl"
HELD_OUT = 192
# The chance that a sentence also teaches each of these. Its default shortening it always does.
ALSO = {"budget": 0.6, "headline": 0.6, "phrase": 0.25}
SPARE_WORDS = (0, 0, 0, 1, 1, 2, 3)  # by which a budget passes its target
JUDGED, SPOILED = 6, 2  # versions of a sentence that the critic reads: marked, and cut at random


class Verdict(NamedTuple):
    candidate: Candidate
    mark: str  # or "spoiled": unprintable, and perhaps false
    blamed: list[int]  # by token: 1 where the fault may lie


class Batch(NamedTuple):
    sources: list[list[int]]
    targets: list[list[Target]]  # for each source
    verdicts: list[Verdict]
    among: Sequence[int] = ()  # the tokens of its softmax; none means all

    @property
    def tokens(self) -> int:
        return sum(len(target.ids) + 1 for own in self.targets for target in own)


def write_corpus(
    folder: Path, lessons: Sequence[Lesson], reading: Reading, subwords: Subwords, limit: int
) -> None:
    """The store has each lesson's source. Its versions are text, since each draw cuts them anew."""
    kept, sources = [], []
    for lesson in lessons:
        source, *targets = subwords.encode([lesson.source, lesson.versions[0].text])
        if lesson.deletes:
            source = Spelled(units_of(tokenize(lesson.source)), subwords).ids
        if max(map(len, [source, *targets])) > limit:
            reading.skipped["line", f"over max_tokens={limit}"] += 1
        else:
            kept.append(lesson)
            sources.append(source)
    write_sentences(folder, sources)
    (folder / LESSONS).write_text("".join(json.dumps(lesson) + "\n" for lesson in kept))
    reading.finish(folder, {"examples": len(kept)})


class EditorBatches(Examples):
    def __init__(self, folder: Path, model: Editor, recipe: EditorRecipe):
        self.store, self.model, self.recipe = Store(folder), model, recipe
        self.lines = (folder / LESSONS).read_bytes().splitlines()
        if len(self.lines) != len(self.store):
            raise InputError(f"{folder / LESSONS}: cut off or damaged")
        self.order = Split(len(self.store), HELD_OUT)
        self.size = len(self.store) - self.order.held_out

    def training(self, step: int, rank: int = 0, processes: int = 1) -> Sequence[Batch]:
        seed, batches = self.recipe.seed, []
        for numbers in self.recipe.example_numbers(step, rank, processes):
            rng = Random(f"{seed} {numbers.start}")
            batch = self.batch(self.order.picks([seed], numbers), rng)
            batches.append(batch._replace(among=self._among(batch, rng)))
        return batches

    def _among(self, batch: Batch, rng: Random) -> list[int]:
        """The batch's tokens; and as rivals, half the commonest tokens and half any."""
        half, size = self.recipe.rivals // 2, len(self.model.subwords)
        if not 0 < 2 * half < size:
            return []
        own = chain(*batch.sources, *(target.ids for group in batch.targets for target in group))
        return sorted({*own, *range(half), *rng.sample(range(half, size), half)})

    def validation(self) -> Mapping[str, Sequence[Batch]]:
        by_style: dict[str, list[int]] = {}
        for pick in range(self.order.held_out):
            by_style.setdefault(self.lesson(pick).versions[0].style, []).append(pick)
        size = self.recipe.batch
        return {
            style: [self.batch(picks[i : i + size], Random(i)) for i in range(0, len(picks), size)]
            for style, picks in sorted(by_style.items())
        }

    def samples(self, model: Editor) -> list[tuple[str, str]]:
        picks = range(min(SAMPLES, self.order.held_out))
        lessons = [self.lesson(pick) for pick in picks]
        sources = [self.store[self.order[pick]] for pick in picks]
        styles = [model.style(lesson.versions[0].style) for lesson in lessons]
        outputs = map(model.subwords.decode, generate_ids(model, sources, SOURCE_STYLE, styles))
        return [(lesson.source, text) for lesson, text in zip(lessons, outputs, strict=True)]

    def lesson(self, pick: int) -> Lesson:
        source, versions = json.loads(self.lines[self.order[pick]])
        return Lesson(source, [Version(*version) for version in versions])

    def batch(self, picks: Iterable[int], rng: Random) -> Batch:
        batch, model = Batch([], [], []), self.model
        for number, pick in enumerate(picks):
            lesson = self.lesson(pick)
            batch.sources.append(self.store[self.order[pick]])
            if not lesson.deletes:
                style, text, _ = lesson.versions[0]
                batch.targets.append([Target(model.subwords.encode([text])[0], model.style(style))])
                continue
            sentence = Spelled(units_of(tokenize(lesson.source)), model.subwords)
            cuts = {v: c for v in lesson.versions if (c := cut_of(sentence.units, v.text, v.style))}
            batch.targets.append(list(self._targets(sentence, cuts, rng)))
            batch.verdicts.extend(_verdicts(number, sentence, cuts, rng))
        return batch

    def _targets(
        self, sentence: Spelled, cuts: dict[Version, Cut], rng: Random
    ) -> Iterator[Target]:
        def target(version: Version, is_budgeted: bool) -> Target:
            spare = rng.choice(SPARE_WORDS) if is_budgeted else None
            return Target(sentence.written(cuts[version]), self.model.style(version.style), spare)

        first, *others = (version for version in cuts if version.mark in ("best", "good"))
        yield target(first, False)
        if rng.random() < ALSO["budget"]:
            yield target(rng.choice([first, *(v for v in others if v.style == first.style)]), True)
        for version in others:
            if version.mark == "best" and rng.random() < ALSO.get(version.style, 0):
                yield target(version, rng.random() < 0.6)


def _verdicts(
    number: int, sentence: Spelled, cuts: dict[Version, Cut], rng: Random
) -> Iterator[Verdict]:
    """A fault is blamed on the units in which a version differs from the nearest sound one."""
    judged = [(v.style, v.mark, cut) for v, cut in cuts.items() if v.style != "phrase"]
    whole = tuple(enumerate(unit.text for unit in sentence.units))
    sound = [(style, cut) for style, mark, cut in judged if mark in ("best", "good")]
    if not sound:
        return
    # What a false sentence lacks, beside its true twin, makes a headline false too.
    lies = [
        _changed(cut, [c for s, c in sound if s == "sentence"] + [whole])
        for _, mark, cut in judged
        if mark == "false"
    ]
    for style, cut in sound:
        for lie in lies if style == "headline" else ():
            rest = tuple(unit for unit in cut if unit[0] not in lie)
            if len(rest) < len(cut) and len(rest) > 2:
                judged.append((style, "false", rest))
    drawn = rng.sample(judged, min(JUDGED, len(judged)))
    for style, cut in rng.choices(sound, k=SPOILED):
        spoiled = _spoiled(cut, whole, rng)
        if spoiled and spoiled != whole and all(spoiled != known for _, _, known in judged):
            drawn.append((style, "spoiled", spoiled))

    for style, mark, cut in drawn:
        twins = [twin for twin_style, twin in sound if twin_style == style] + [whole]
        blamed = set() if mark in ("best", "good") else _changed(cut, twins)
        by_unit = [bool(blamed & {i - 1, i, i + 1}) for i in range(len(whole))]
        candidate = Candidate(number, sentence.fates(cut), style == "headline")
        yield Verdict(candidate, mark, sentence.by_token(by_unit, 0, 0))


def _changed(cut: Cut, twins: Sequence[Cut]) -> set[int]:
    """The places where a cut differs from the nearest twin, which has all its words if any has."""
    places = {place for place, _ in cut}
    twin_places = ({place for place, _ in twin} for twin in twins)
    return places ^ min(twin_places, key=lambda twin: (len(places - twin) > 1, len(places ^ twin)))


def _spoiled(cut: Cut, whole: Cut, rng: Random) -> Cut:
    """With a few units taken out, or put back, anywhere. Hardly ever is that printable."""
    length, kind = rng.choice((1, 1, 2, 3, 4, 6)), rng.choice(("out", "out", "end", "back"))
    if kind == "back":
        start = rng.randrange(len(whole))
        return tuple(sorted((dict(whole[start : start + min(length, 2)]) | dict(cut)).items()))
    start = max(len(cut) - 1 - length, 0) if kind == "end" else rng.randrange(len(cut))
    return cut[:start] + cut[start + length :]
