"""The paper's first part: each tweet as news, or news as a tweet."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import Outcome, rewrite
from copydesk.news.reader import Reader, Reason
from copydesk.text.errors import InputError
from copydesk.text.posts import edited_sentences, untagged
from copydesk.text.words import JOINT, TAG, Word, as_sentences


class Sentence(NamedTuple):
    words: list[Word]  # in true case
    sources: tuple[int, ...]  # the numbers of its tweets, from 0
    outcome: Outcome = "first candidate"
    faults: tuple[str, ...] = ()  # why the first candidate gave way

    @property
    def text(self) -> str:
        return as_sentences(self.words)


class Restyled(NamedTuple):
    text: str
    sentences: list[Sentence]
    left_out: Reason = ""


def restyle_texts(model: Rewriter, reader: Reader, texts: Sequence[str], to: str) -> list[Restyled]:
    if to not in ("news", "tweet"):
        raise InputError(f"the style is news or tweet, not {to!r}")
    return (to_news if to == "news" else to_tweets)(model, reader, texts)


def to_news(model: Rewriter, reader: Reader, tweets: Sequence[str]) -> list[Restyled]:
    checker, posts = Checker(reader.lexicon), [reader.read(tweet) for tweet in tweets]
    facts = list(chain.from_iterable(post.facts for post in posts))
    faults = partial(checker.faults, whole=False)
    rewritten = iter(rewrite(model, checker, facts, ("tweet", "news"), faults))
    restyled = []
    for number, post in enumerate(posts):
        sentences = [
            Sentence(words, (number,), result.outcome, result.faults)
            for fact, result in zip(post.facts, rewritten, strict=False)
            for words in _parted(result.words or untagged(fact), checker)
        ]
        restyled.append(Restyled(" ".join(s.text for s in sentences), sentences, post.left_out))
    return restyled


def to_tweets(model: Rewriter, reader: Reader, texts: Sequence[str]) -> list[Restyled]:
    """Terse, with hashtags on places. It adds no label, link or chatter."""
    checker = Checker(reader.lexicon)

    def faults(source: Sequence[Word], output: Sequence[Word]) -> list[str]:
        plain = [word for word in output if word.key not in (TAG, JOINT)]
        # "X, police said" may become "X - police".
        colon = {":", "--"} & {word.key for word in plain}
        excused = (
            {"adds :", "adds --", "loses said", "loses says", "loses according"} if colon else set()
        )
        return [f for f in checker.faults(source, plain, whole=True) if f not in excused]

    parts = [edited_sentences(text, reader.lexicon) for text in texts]
    sources = list(chain.from_iterable(parts))
    rewritten = iter(rewrite(model, checker, sources, ("news", "tweet"), faults))
    restyled = []
    for number, own in enumerate(parts):
        sentences = [
            Sentence(_as_hashtags(result.words or source), (number,), *result[1:])
            for source, result in zip(own, islice(rewritten, len(own)), strict=True)
        ]
        text = " ".join(s.text for s in sentences)
        ends_bare = sentences and sentences[-1].words[-1].key[-1] != "."
        restyled.append(
            Restyled(
                text.removesuffix(".") if ends_bare else text, sentences, "" if own else "empty"
            )
        )
    return restyled


def _parted(words: list[Word], checker: Checker) -> Iterator[list[Word]]:
    """A rewrite may be two sentences. A denial stays with what it denies."""
    keys = [word.key for word in words]
    ends = [i + 1 for i, key in enumerate(keys[:-1]) if key == "." and keys[i + 1][0].isalnum()]
    if '"' in keys or checker.denies(words):
        ends = []
    return (words[a:b] for a, b in zip([0, *ends], [*ends, len(words)], strict=True))


def _as_hashtags(words: Sequence[Word]) -> list[Word]:
    """ "#Port_Vila" -> "#PortVila" """
    return [word._replace(text="") if word.key == JOINT else word for word in words]
