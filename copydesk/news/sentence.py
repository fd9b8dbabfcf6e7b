"""A sentence on its way into a paragraph, with where it came from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.figures import MEASURE_OF, is_number
from copydesk.eval.needs import QUALIFIERS, is_content, is_name
from copydesk.news.checked import Outcome
from copydesk.text.cues import LABELS
from copydesk.text.lexicon import NOUN, PLACE, Lexicon
from copydesk.text.roles import Role, role_of
from copydesk.text.words import Word, as_sentences

_HARM = {word for word, measure in MEASURE_OF.items() if measure != "magnitude"}


class Sentence(NamedTuple):
    words: list[Word]  # in true case
    sources: tuple[int, ...]  # the numbers of its tweets, from 0
    outcome: Outcome = "first candidate"
    faults: tuple[str, ...] = ()  # why the first candidate gave way
    heading: tuple[Word, ...] = ()  # of its tweet: "Lima bus crash:"
    as_given: str = ""  # edited text that nothing has changed

    @property
    def text(self) -> str:
        return self.as_given or as_sentences(self.words)

    def is_fragment(self, lexicon: Lexicon) -> bool:
        """The model gives no full stop to what is no sentence. With a figure, it is still news."""
        keys = [word.key for word in self.words]
        is_open = self.outcome != "source" and "." not in keys[-3:]
        has_verb = any(role_of(key) in (Role.VERB, Role.AUXILIARY) for key in keys)
        may_have_verb = any(
            word.text.islower() and lexicon.lemmas(word.key) and not lexicon.has(word.key, NOUN)
            for word in self.words[1:]
        )
        tells = any(is_number(key) or key in QUALIFIERS or key in _HARM for key in keys)
        is_news = has_verb or tells or any(map(_informs, self.heading))
        return (is_open or not may_have_verb) and not is_news

    def places(self, checker: Checker) -> set[str]:
        return {w.key for w in self.words if is_name(w) and checker.lexicon.has(w.key, PLACE)}


def without_fragments(sentences: list[Sentence], lexicon: Lexicon) -> list[Sentence]:
    """Unless there is nothing else."""
    return [sentence for sentence in sentences if not sentence.is_fragment(lexicon)] or sentences


def with_headings(sentences: Sequence[Sentence], checker: Checker) -> Iterator[Sentence]:
    """A heading stays, unless it is a mere label, or names the event that is being told of."""
    told: set[str] = set()
    places: set[str] = set()
    for sentence in sentences:
        heading = list(filter(_informs, sentence.heading))
        if (own := sentence.places(checker)) and not own & places:
            told, places = set(), set()  # The paragraph has moved elsewhere.
        words, needed = set(checker.content(sentence.words)), set(checker.content(heading))
        # One word alone is a speaker or a verdict: "Russia:", "Cancelled:".
        is_told = needed <= (words | told if len(heading) > 1 else words)
        whole = sentence.words if is_told else [*sentence.heading, *sentence.words]
        sentence = sentence._replace(words=whole, heading=())
        told, places = told | words | needed, places | sentence.places(checker)
        yield sentence


def _informs(word: Word) -> bool:
    return is_content(word) and word.key not in LABELS
