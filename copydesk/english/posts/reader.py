"""Reading a post: its sentences that state a fact in English, or why it has none."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from copydesk.english.cues import DENIALS
from copydesk.english.figures import is_number
from copydesk.english.language import is_english
from copydesk.english.lexicon import SHIPPED, shipped_lexicon
from copydesk.english.posts.classifier import Classifier
from copydesk.english.posts.cleaning import sentences_of, untagged
from copydesk.english.roles import is_function_word
from copydesk.errors import InputError
from copydesk.text.exports.posted import MAX_POST_CHARACTERS
from copydesk.text.words import Word

CLASSIFIER = "classifier.txt.xz"
# A group makes one paragraph, and is held in memory whole.
MAX_GROUP = 100_000
# The chance of a fact that a sentence needs. Printing chatter costs less than losing a fact, so it
# is low: about what the classifier gives to words that it has never seen.
FACT = 0.15

Reason = Literal["", "empty", "not English", "no fact"]


class Post(NamedTuple):
    """A post's English sentences, or the reason that it has no fact."""

    facts: list[list[Word]]
    chatter: list[list[Word]]  # its other English sentences
    left_out: Reason


class Reader:
    """The filter of posts: cleaning, a test of language, and a classifier."""

    def __init__(self, classifier: Classifier):
        self.classifier, self.lexicon = classifier, classifier.lexicon

    @staticmethod
    def load(classifier: str | Path | None = None) -> "Reader":
        """A reader with the shipped classifier, or one from `copydesk prepare classifier`."""
        if classifier is None:
            return _shipped_reader()
        return Reader(Classifier.read(Path(classifier), shipped_lexicon()))

    def sentences(self, text: str) -> list[list[Word]]:
        """A post's cleaned sentences, in any language."""
        check_length(text, "a post")
        return sentences_of(text, self.lexicon)

    def read(self, text: str) -> Post:
        """A post's sentences, sorted into facts and chatter."""
        sentences = self.sentences(text)
        english = [s for s in sentences if is_english(untagged(s), self.lexicon)]
        # A short sentence in a foreign post passes for English too easily.
        if not is_english([word for s in sentences for word in untagged(s)], self.lexicon):
            english = [s for s in english if len(s) > 5]
        facts = [s for s in english if self._states_a_fact(untagged(s))]
        reason: Reason = "no fact" if english else "not English" if sentences else "empty"
        return Post(facts, [s for s in english if s not in facts], "" if facts else reason)

    def informs_of_disaster(self, text: str) -> float:
        """The chance that it is an informative English post about a disaster."""
        post = self.read(text)
        if not post.facts:
            return 0.0
        topic = self.classifier([word for s in post.facts + post.chatter for word in s]).topic
        return topic * max(self.classifier(untagged(s)).fact for s in post.facts)

    def _states_a_fact(self, words: Sequence[Word]) -> bool:
        content = [w for w in words if w.key[0].isalnum() and not is_function_word(w.key)]
        if len(content) < 2 or words[-1].key == "?":
            return False
        # A figure or a denial costs most to lose.
        is_precious = any(is_number(word.key) or word.key in DENIALS for word in words)
        return self.classifier(words).fact >= (FACT / 4 if is_precious else FACT)


def check_length(text: str, where: str) -> None:
    """Refuse a text that is too long for a post. `where` names it in the message."""
    if len(text) > MAX_POST_CHARACTERS:
        raise InputError(f"{where}: {len(text):,} characters; the limit is {MAX_POST_CHARACTERS:,}")


def check_group(texts: Sequence[str], where: str) -> None:
    """Refuse more texts than one paragraph can be made from."""
    if len(texts) > MAX_GROUP:
        cause = f"{len(texts):,} texts in one group; the limit is {MAX_GROUP:,}"
        raise InputError(f"{where}: {cause}. Part them, or use `brief` for a whole event")


@cache
def _shipped_reader() -> Reader:
    return Reader(Classifier.read(SHIPPED / CLASSIFIER, shipped_lexicon()))
