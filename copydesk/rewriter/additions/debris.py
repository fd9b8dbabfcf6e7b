"""Gathering what real posts add to their news: labels, credits, chatter and hashtags."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from copydesk.english import cues
from copydesk.english.figures import is_number
from copydesk.english.lexicon import PLACE
from copydesk.english.posts.cleaning import untagged
from copydesk.english.posts.reader import Post, Reader
from copydesk.noise.debris import Debris
from copydesk.text.tokens import is_word
from copydesk.text.words import DASH, JOINT, TAG, Word, join

POOL = 4000  # texts of each kind
_MEANINGFUL = cues.NEGATIONS | cues.HEDGES | cues.DENIALS | cues.SAYING | cues.SPEAKERS


class DebrisCounter:
    """How often each piece of debris has been seen."""

    def __init__(self, reader: Reader):
        self.reader = reader
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, post: Post) -> None:
        """Count a post's debris."""
        for kind, words in self._debris(post):
            self.counts[kind][join(words)] += 1

    def pools(self) -> dict[str, list[str]]:
        """The fields of a `Debris`."""
        return {kind: _pool(kind, self.counts[kind]) for kind in Debris._fields}

    def _debris(self, post: Post) -> Iterator[tuple[str, Sequence[Word]]]:
        """Whatever could change a claim is no debris: a model must not learn to drop it."""
        for sentence in post.facts + post.chatter:
            keys = [word.key for word in sentence]
            for start in (i for i, key in enumerate(keys) if key == TAG):
                end = next(
                    i for i in range(start + 2, len(keys) + 3, 2) if keys[i : i + 1] != [JOINT]
                )
                yield "hashtags", sentence[start:end]
        for sentence in post.facts:
            keys = [word.key for word in sentence]
            label = sentence[: keys.index(":")] if ":" in keys[1:4] else []
            if _is_idle(label) and not any(word.text[0].isupper() for word in label):
                yield "labels", label
            credit = sentence[-keys[::-1].index(DASH) :] if DASH in keys[-5:-1] else []
            is_place = len(credit) < 3 and any(
                self.reader.lexicon.has(w.key, PLACE) for w in credit[:1]
            )
            if _is_idle(credit) and any(word.text[0].isupper() for word in credit) and not is_place:
                yield "credits", credit
        for words in map(untagged, post.chatter):
            words = [word for word in words if word.key not in (".", "!")]
            is_short = 0 < len(words) < 10 and words[-1].key != "?"
            if is_short and _is_idle(words) and self.reader.classifier(words).fact < 0.15:
                yield "chatter", words


def _is_idle(words: Sequence[Word]) -> bool:
    changes = any(w.key in _MEANINGFUL or w.key == TAG or is_number(w.key) for w in words)
    return any(is_word(word.text) for word in words) and not changes


def _pool(kind: str, counts: Counter[str]) -> list[str]:
    """A label is known by coming back. Common texts stand more often."""
    least = 2 if kind == "labels" else 1
    common = [(text, n) for text, n in counts.most_common(POOL) if n >= least]
    power = 0.75 if kind == "labels" else 0.4
    return [text for text, n in common for _ in range(int(n**power))]
