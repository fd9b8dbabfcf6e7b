"""All that a report asks of the editor, and what it has read so far."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from copydesk.briefing.wordings import Wording, roots_of
from copydesk.editor.model import SOURCE_STYLE, Editor
from copydesk.english.figures import count_of
from copydesk.news.choose import standing
from copydesk.news.compose import composed
from copydesk.news.restyle import to_news
from copydesk.news.sentence import Item, Sentence
from copydesk.news.sources import SourceJudge, actor, credits, speakers, unit
from copydesk.rewriter.decoding import searching

MEASURES = ("dead", "injured", "missing", "displaced", "evacuated", "homes")
AT_A_TIME = 48

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


class Desk:
    """The editor, as a report uses it. The counting's tests put a stand-in here."""

    def __init__(self, model: Editor):
        self.model, self.is_source = model, SourceJudge(model).is_source

    @staticmethod
    def of(model: object, shipped: Callable[[], object]) -> "Desk":
        """Another rewriter gives no kinds or figures, so the shipped editor reads in its place."""
        editor = model if isinstance(model, Editor) else shipped()
        assert isinstance(editor, Editor)
        return Desk(editor)

    def read(self, posts: Sequence[str]) -> list[Item]:
        """Each post's news."""
        return to_news(self.model, posts)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, E]: the encoder's mean state, which is near for sentences on one matter."""
        sentences = [
            i[: self.model.config.positions - 2] for i in self.model.subwords.encode(texts)
        ]
        with searching(self.model):
            text = self.model.framed(sentences, [SOURCE_STYLE] * len(texts))
            states = self.model.encode(text).float().cpu().numpy()
        spans = zip(text.segments.starts.tolist(), text.segments.lengths.tolist(), strict=True)
        return unit(np.array([states[start : start + n].mean(axis=0) for start, n in spans]))

    def staying(self, pairs: Sequence[tuple[Item, Item]]) -> list[list[int]]:
        """For each earlier and later item, which stay: [0], [1] or [0, 1]."""
        clear = [[item._replace(left_out="") for item in pair] for pair in pairs]
        return [list(kept) for kept in standing(self.model, clear)]

    def compose(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The sentences as one paragraph."""
        return composed(self.model, [sentences])[0]


class Count(NamedTuple):
    """A figure of a reading, with its value as a number."""

    measure: str
    value: int | None  # None for "dozens"
    written: str
    marks: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Reading:
    """The news in a wording."""

    wording: Wording
    item: Item
    counts: list[Count]
    roots: tuple[str, ...]  # that its sentence shares with the post
    speaker: str  # the authority that the sentence quotes
    source: str  # the same, or else the authority or outlet that posted it


class Readings:
    """Each wording is read once at most."""

    def __init__(self, desk: Desk, progress: Progress):
        self.desk, self.progress = desk, progress
        self.done: dict[Wording, Reading | None] = {}  # None if it has no news of an emergency

    def read(self, wordings: Iterable[Wording], limit: int) -> None:
        """The first so many of those that have not been read."""
        new: list[Wording] = []
        for wording in wordings:
            if wording not in self.done and wording not in new:
                new.append(wording)
            if len(new) == limit:
                break
        for i, _ in enumerate(self.progress(new, "reading")):
            if i % AT_A_TIME == 0:
                batch = new[i : i + AT_A_TIME]
                items = self.desk.read([wording.post.text for wording in batch])
                self.done.update(zip(batch, map(self._reading, batch, items), strict=True))

    def of(self, wordings: Iterable[Wording]) -> list[Reading]:
        """The readings of those wordings that have been read and hold news."""
        return [reading for wording in wordings if (reading := self.done.get(wording))]

    def credit(self, wording: Wording) -> str:
        """The authority or outlet that posted a wording, or that it credits."""
        return next(filter(self.desk.is_source, credits(wording.post)), "")

    def _reading(self, wording: Wording, item: Item) -> Reading | None:
        if not item.text or item.kind == "unrelated":
            return None
        counts, text = [], item.text
        for measure, written, marks in (f for f in item.figures if f.measure in MEASURES):
            value = count_of(written)
            if value and re.fullmatch(r"\d+(?:[. ]\d{3})+", written):  # "1.200" would mislead.
                text, written = text.replace(written, f"{value:,}"), f"{value:,}"
            counts.append(Count(measure, value, written, marks))
        quoted = [name for name in speakers(text) if self.desk.is_source(name, is_quoted=True)]
        acting = filter(self.desk.is_source, actor(text) if item.kind == "toll" else [])
        speaker = next(iter([*quoted, *acting]), "")
        roots = tuple(root for root in roots_of(text) if root in wording.roots)
        source = speaker or self.credit(wording)
        return Reading(wording, item._replace(text=text), counts, roots, speaker, source)
