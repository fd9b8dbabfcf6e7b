"""Reading a post: its sentences that state a fact in English, or why it has none."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from copydesk.eval.figures import MEASURE_OF, tolls
from copydesk.news.classifier import Classifier, is_english
from copydesk.text.cues import DENIALS, SPEAKERS, TEASERS
from copydesk.text.errors import InputError
from copydesk.text.lexicon import Lexicon
from copydesk.text.posts import is_personal, sentences_of, untagged
from copydesk.text.roles import Role, role_of
from copydesk.text.words import DASH, Word

SHIPPED = Path(__file__).parents[1] / "models" / "shipped" / "posts"
LEXICON, CLASSIFIER = "lexicon.txt.xz", "classifier.txt.xz"
MAX_POST_CHARACTERS = 10_000
# The chance of a fact that a sentence needs. Printing chatter costs less than losing a fact, so it
# is low: about what the classifier gives to words that it has never seen.
FACT = 0.15

Reason = Literal["", "empty", "not English", "no fact"]


class Post(NamedTuple):
    facts: list[list[Word]]
    chatter: list[list[Word]]  # its other English sentences
    left_out: Reason


class Reader:
    def __init__(self, classifier: Classifier):
        self.classifier, self.lexicon = classifier, classifier.lexicon

    @staticmethod
    def load(classifier: str | Path | None = None) -> "Reader":
        """With the shipped classifier, or a file from `copydesk prepare classifier`."""
        if classifier is None:
            return _shipped_reader()
        return Reader(Classifier.read(Path(classifier), shipped_lexicon()))

    def sentences(self, text: str) -> list[list[Word]]:
        check_length(text, "a post")
        return sentences_of(text, self.lexicon)

    def read(self, text: str) -> Post:
        sentences = self.sentences(text)
        english = [s for s in sentences if is_english(untagged(s), self.lexicon)]
        # A short sentence in a foreign post passes for English too easily.
        if not is_english([word for s in sentences for word in untagged(s)], self.lexicon):
            english = [s for s in english if len(s) > 5]
        facts = [s for s in english if self._states_a_fact(s)]
        reason: Reason = "no fact" if english else "not English" if sentences else "empty"
        return Post(facts, [s for s in english if s not in facts], "" if facts else reason)

    def is_chatter(self, words: Sequence[Word]) -> bool:
        return self.classifier(words).fact < FACT

    def informs_of_disaster(self, text: str) -> float:
        """The chance that it is an informative English post about a disaster."""
        post = self.read(text)
        if not post.facts:
            return 0.0
        topic = self.classifier([word for s in post.facts + post.chatter for word in s]).topic
        return topic * max(self.classifier(untagged(s)).fact for s in post.facts)

    def _states_a_fact(self, sentence: Sequence[Word]) -> bool:
        words = untagged(sentence)
        marks = [word.key for word in words if word.key not in ('"', "'", ")")]
        if not marks or marks[-1] == "?":
            return False
        if tolls(words):
            return True
        is_aside = words[0].key + words[-1].key in ("()", "[]")
        labelled = next((i + 1 for i, key in enumerate(marks[:4]) if key in (":", DASH)), 0)
        points = len(marks) < 8 and "here" in marks[-2:] and not any(map(str.isdigit, marks))
        if is_aside or points or not TEASERS.isdisjoint(marks[labelled : labelled + 1]):
            return False
        content = [w for w in words if w.key[0].isalnum() and role_of(w.key) <= Role.VERB]
        if len(content) < 2 or not any(word.text[0].islower() for word in content):
            return False
        precious = any(
            key in DENIALS or key in SPEAKERS or key in MEASURE_OF or key[0].isdigit()
            for key in marks
        )
        needed = FACT / 4 if precious else FACT
        return self.classifier(words).fact >= needed * (2.5 if is_personal(words) else 1)


def check_length(text: str, where: str) -> None:
    if len(text) > MAX_POST_CHARACTERS:
        raise InputError(f"{where}: {len(text):,} characters; the limit is {MAX_POST_CHARACTERS:,}")


@cache
def shipped_lexicon() -> Lexicon:
    return Lexicon.read(SHIPPED / LEXICON)


@cache
def _shipped_reader() -> Reader:
    return Reader(Classifier.read(SHIPPED / CLASSIFIER, shipped_lexicon()))
