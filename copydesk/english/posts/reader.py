"""Reading a post: its sentences that state a fact in English, or why it has none."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from copydesk.english.cues import LABELS, SPEAKERS, TEASERS
from copydesk.english.figures import MEASURE_OF, figures, tolls
from copydesk.english.language import is_english
from copydesk.english.lexicon import SHIPPED, shipped_lexicon
from copydesk.english.posts.classifier import Classifier
from copydesk.english.posts.sentences import denies, is_personal, sentences_of
from copydesk.english.posts.tags import untagged
from copydesk.english.roles import Role, role_of
from copydesk.errors import InputError
from copydesk.text.exports.posted import MAX_POST_CHARACTERS
from copydesk.text.words import DASH, HYPHEN, Word

CLASSIFIER = "classifier.txt.xz"
# A group makes one paragraph, and is held in memory whole.
MAX_GROUP = 100_000
# The chance of a fact that a sentence needs. Printing chatter costs less than losing a fact, so it
# is low: about what the classifier gives to words that it has never seen.
FACT = 0.15

_ASKING = "is are was were do does did will can could should would".split()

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
        # A short answer means nothing without its question.
        answers = [b for a, b in pairwise(english) if a[-1].key == "?" and len(b) < 5]
        facts = [s for s in english if self._states_a_fact(s) and (s not in answers or tolls(s))]
        reason: Reason = "no fact" if english else "not English" if sentences else "empty"
        return Post(facts, [s for s in english if s not in facts], "" if facts else reason)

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
        labelled = next((i + 1 for i, key in enumerate(marks[:4]) if key in (":", DASH)), 0)
        if not marks or _asks(marks) or _asks(marks[labelled:]):
            return False
        if tolls(words):
            return True
        if words[0].key + words[-1].key in ("()", "[]") or _teases(marks[labelled:]):
            return False
        content = [w for w in words if w.key[0].isalnum() and role_of(w.key) <= Role.VERB]
        if len(content) < 2 or not any(word.text[0].islower() for word in content):
            return False
        precious = denies(words) or any(
            key in SPEAKERS or key in MEASURE_OF or key[0].isdigit() for key in marks
        )
        fact, topic = self.classifier(words)
        if topic > 0.5 and any(figure.measure for figure in figures(words)):
            return True  # It counts something, in a disaster.
        return fact >= (FACT / 4 if precious else FACT) * (4 if is_personal(words) else 1)


def _asks(keys: Sequence[str]) -> bool:
    """With a question mark or without: "Did the dam burst". "Do not drink" does not."""
    is_inverted = len(keys) > 2 and keys[0] in _ASKING and keys[1] not in ("not", "n't")
    is_inverted = is_inverted and (keys[0] != "will" or role_of(keys[1]) > Role.VERB)
    return keys[-1:] == ["?"] or is_inverted


def _teases(keys: Sequence[str]) -> bool:
    """ "Watch the footage" and "More here" do. "Watch issued for coast" does not."""
    if len(keys) > 1 and keys[0] in TEASERS and keys[1] != HYPHEN:
        return role_of(keys[1]) > Role.VERB or keys[1] in (*LABELS, "how", "what", "out", "all")
    return len(keys) < 8 and "here" in keys[-2:] and not any(map(str.isdigit, keys))


def check_length(text: str, where: str) -> None:
    if len(text) > MAX_POST_CHARACTERS:
        raise InputError(f"{where}: {len(text):,} characters; the limit is {MAX_POST_CHARACTERS:,}")


def check_group(texts: Sequence[str], where: str) -> None:
    if len(texts) > MAX_GROUP:
        cause = f"{len(texts):,} texts in one group; the limit is {MAX_GROUP:,}"
        raise InputError(f"{where}: {cause}. Part them, or use `brief` for a whole event")


@cache
def _shipped_reader() -> Reader:
    return Reader(Classifier.read(SHIPPED / CLASSIFIER, shipped_lexicon()))
