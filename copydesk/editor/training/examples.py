"""The editor's corpus and batches. A source is encoded once for all that is learned from it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

from copydesk.data.examples import Examples
from copydesk.data.order import SAMPLES, Split
from copydesk.data.store import Reading, Store, write_sentences
from copydesk.editor.answers import ONE_WORD
from copydesk.editor.deletion import Spelled, cut_of, units_of
from copydesk.editor.model import SOURCE_STYLE, Editor
from copydesk.editor.training.lessons import SOUND, Lesson, Version
from copydesk.editor.training.recipes import EditorRecipe
from copydesk.editor.training.verdicts import Marked, Verdict, roles, verdicts
from copydesk.errors import InputError
from copydesk.nn.loss import IGNORED
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.loss import Target
from copydesk.text.tokens import tokenize

LESSONS = "lessons.jsonl"
HELD_OUT = 192
# The chance that a sentence also teaches each of these. Its default shortening it always does.
ALSO = {"budget": 0.6, "headline": 0.9, "phrase": 0.25}
SPARE_WORDS = (0, 0, 0, 1, 1, 2, 3)  # by which a budget passes its target
# A one-word answer counts so many times, or the long targets of its batch would drown it.
ONE_WORD_WEIGHT = 3
LOWER_CASE = 0.05  # the share of sentences that are shown without capitals


class Batch(NamedTuple):
    """Some sources, and all that the decoder and the critic learn from them."""

    sources: list[list[int]]
    targets: list[list[Target]]  # for each source
    verdicts: list[Verdict]
    roles: list[list[int]]  # for each source, by token
    among: Mapping[int, float] | None = None  # the tokens of its softmax, if not all

    @property
    def tokens(self) -> int:
        """How many tokens the decoder must write."""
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


class EditorExamples(Examples[Batch]):
    """The lessons of a prepared corpus, as batches."""

    recipe: EditorRecipe

    def __init__(self, folder: Path, model: Editor, recipe: EditorRecipe):
        self.store, self.model, self.recipe = Store(folder), model, recipe
        self.lines = (folder / LESSONS).read_bytes().splitlines()
        if len(self.lines) != len(self.store):
            raise InputError(f"{folder / LESSONS}: cut off or damaged")
        self.order = Split(len(self.store), HELD_OUT)
        self.size = len(self.store) - self.order.held_out

    def training_batch(self, numbers: range, step: int) -> Batch:
        """A batch of lessons, with the tokens that its softmax ranges over."""
        rng = Random(f"{self.recipe.seed} {numbers.start}")
        batch = self.batch(self.order.picks([self.recipe.seed], numbers), rng)
        return batch._replace(among=self._among(batch, rng))

    def _among(self, batch: Batch, rng: Random) -> dict[int, float]:
        """The batch's tokens and the commonest; and a sample that stands for all the others."""
        half, size = self.recipe.rivals // 2, len(self.model.subwords)
        if not 0 < 2 * half < size:
            return {}
        own = chain(*batch.sources, *(target.ids for group in batch.targets for target in group))
        sample = dict.fromkeys(rng.sample(range(half, size), half), (size - half) / half)
        return sample | dict.fromkeys(chain(own, range(half)), 1.0)

    def validation(self) -> Mapping[str, Sequence[Batch]]:
        """The held-out batches of each style."""
        by_style: dict[str, list[int]] = {}
        for pick in range(self.order.held_out):
            by_style.setdefault(self.lesson(pick).versions[0].style, []).append(pick)
        size = self.recipe.batch
        return {
            style: [self.batch(picks[i : i + size], Random(i)) for i in range(0, len(picks), size)]
            for style, picks in sorted(by_style.items())
        }

    def samples(self, model: Editor) -> list[tuple[str, str]]:
        """A few held-out sources, each with what the model writes for it."""
        picks = range(min(SAMPLES, self.order.held_out))
        lessons = [self.lesson(pick) for pick in picks]
        sources = [self.store[self.order[pick]] for pick in picks]
        styles = [model.style(lesson.versions[0].style) for lesson in lessons]
        outputs = map(model.subwords.decode, generate_ids(model, sources, SOURCE_STYLE, styles))
        return [(lesson.source, text) for lesson, text in zip(lessons, outputs, strict=True)]

    def lesson(self, pick: int) -> Lesson:
        """The lesson at a place in the shuffled order."""
        source, versions = json.loads(self.lines[self.order[pick]])
        return Lesson(source, [Version(*version) for version in versions])

    def batch(self, picks: Iterable[int], rng: Random) -> Batch:
        """The lessons at these places. `rng` draws their budgets and the critic's cuts."""
        batch, model = Batch([], [], [], []), self.model
        for number, pick in enumerate(picks):
            lesson = self.lesson(pick)
            if not lesson.deletes:
                style, text, _ = lesson.versions[0]
                batch.sources.append(self.store[self.order[pick]])
                batch.roles.append([IGNORED] * (len(batch.sources[-1]) + 2))
                target = Target(model.subwords.encode([text])[0], model.style(style))
                batch.targets.append([target] * (ONE_WORD_WEIGHT if style in ONE_WORD else 1))
                continue
            units = units_of(tokenize(lesson.source))
            found = (
                Marked(s, mark, cut_of(units, text, s) or ()) for s, text, mark in lesson.versions
            )
            cuts, sentence = [one for one in found if one.cut], Spelled(units, model.subwords)
            if rng.random() < LOWER_CASE:
                lower = Spelled([u._replace(text=u.text.lower()) for u in units], model.subwords)
                if len(lower.ids) <= self.recipe.max_tokens:
                    sentence, cuts = lower, list(map(_in_lower_case, cuts))
            batch.sources.append(sentence.ids)
            batch.targets.append(list(self._targets(sentence, cuts, rng)))
            batch.roles.append(roles(sentence, cuts))
            batch.verdicts.extend(verdicts(number, sentence, cuts, rng))
        return batch

    def _targets(self, sentence: Spelled, cuts: Sequence[Marked], rng: Random) -> Iterator[Target]:
        def target(one: Marked, is_budgeted: bool) -> Target:
            spare = rng.choice(SPARE_WORDS) if is_budgeted else None
            return Target(sentence.written(one.cut), self.model.style(one.style), spare)

        first, *others = (one for one in cuts if one.mark in SOUND)
        yield target(first, False)
        if rng.random() < ALSO["budget"]:
            rungs = [first, *(one for one in others if one.style == first.style)]
            # Budgets are mostly tight, so the shorter of two is taken.
            yield target(min(rng.choices(rungs, k=2), key=lambda one: len(one.cut)), True)
        for one in others:
            if one.mark == "best" and rng.random() < ALSO.get(one.style, 0):
                yield target(one, rng.random() < ALSO["budget"])


def _in_lower_case(one: Marked) -> Marked:
    return one._replace(cut=tuple((place, form.lower()) for place, form in one.cut))
