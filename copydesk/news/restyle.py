"""The paper's first part: each tweet as news, or news as a tweet."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.figures import MEASURE_OF, is_number
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import Outcome, Rewritten, rewrite
from copydesk.news.reader import Reader, Reason
from copydesk.text import cues
from copydesk.text.errors import InputError
from copydesk.text.posts import edited_sentences, untagged
from copydesk.text.words import DASH, JOINT, TAG, Word, as_sentences, words_of

_A_POST_SAID = words_of('x," a post said.')[1:]
# A tweet may put "X, police said" as "X - police".
_TERSE_ATTRIBUTION = {"adds :", f"adds {DASH}", "loses said", "loses says", "loses according"}


class Sentence(NamedTuple):
    words: list[Word]  # in true case
    sources: tuple[int, ...]  # the numbers of its tweets, from 0
    outcome: Outcome = "first candidate"
    faults: tuple[str, ...] = ()  # why the first candidate gave way
    heading: tuple[Word, ...] = ()  # of its tweet: "Lima bus crash:"

    @property
    def text(self) -> str:
        return as_sentences(self.words)

    @property
    def is_fragment(self) -> bool:
        """The model gives no full stop to what is no sentence. With a figure, it is still news."""
        keys = [word.key for word in self.words]
        is_open = self.outcome != "source" and "." not in keys[-3:]
        return is_open and not any(is_number(key) or key in cues.DENIALS for key in keys)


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
    facts = [fact for post in posts for fact in post.facts if not _is_personal(fact)]
    faults = partial(checker.faults, is_chatter=reader.is_chatter)
    rewritten = iter(rewrite(model, checker, facts, ("tweet", "news"), faults))
    restyled = []
    for number, post in enumerate(posts):
        sentences: list[Sentence] = []
        for fact in post.facts:
            if _is_personal(fact):
                sentences.append(Sentence(_quoted(fact), (number,), "quoted"))
            else:
                sentences += _as_news(fact, next(rewritten), number, checker)
        sentences = without_fragments(sentences)
        text = " ".join(sentence.text for sentence in with_headings(sentences, checker))
        restyled.append(Restyled(text, sentences, post.left_out))
    return restyled


def to_tweets(model: Rewriter, reader: Reader, texts: Sequence[str]) -> list[Restyled]:
    """Terse, with hashtags on places. It adds no label, link or chatter."""
    checker = Checker(reader.lexicon)

    def faults(source: Sequence[Word], output: Sequence[Word]) -> list[str]:
        plain = [word for word in output if word.key not in (TAG, JOINT)]
        excused = _TERSE_ATTRIBUTION if {":", DASH} & {word.key for word in plain} else set()
        return [fault for fault in checker.faults(source, plain) if fault not in excused]

    parts = [edited_sentences(text, reader.lexicon) for text in texts]
    sources = list(chain.from_iterable(parts))
    rewritten = iter(rewrite(model, checker, sources, ("news", "tweet"), faults))
    restyled = []
    for number, own in enumerate(parts):
        sentences = [_as_tweet(source, next(rewritten), number) for source in own]
        text = " ".join(sentence.text for sentence in sentences)
        ends_bare = bool(own) and not sentences[-1].words[-1].key.endswith(".")
        text = text.removesuffix(".") if ends_bare else text
        restyled.append(Restyled(text, sentences, "" if own else "empty"))
    return restyled


def without_fragments(sentences: list[Sentence]) -> list[Sentence]:
    """Unless there is nothing else."""
    return [sentence for sentence in sentences if not sentence.is_fragment] or sentences


def with_headings(sentences: Sequence[Sentence], checker: Checker) -> Iterator[Sentence]:
    """A heading that the model left out comes back if it alone names the event or the place."""
    told = {root for sentence in sentences for root in checker.content(sentence.words)}
    for sentence in sentences:
        named = [w for w in sentence.heading if w.text.istitle() or w.key in MEASURE_OF]
        is_needed = not told.issuperset(checker.content(named))
        told.update(checker.content(named))
        yield sentence._replace(words=[*sentence.heading * is_needed, *sentence.words], heading=())


def _as_news(fact: list[Word], result: Rewritten, number: int, checker: Checker) -> list[Sentence]:
    parts = _parted(result.words or untagged(fact))
    first, *rest = (Sentence(words, (number,), result.outcome, result.faults) for words in parts)
    heading = [word for word in checker.heading(fact) if word.key not in (TAG, JOINT)]
    return [first._replace(heading=tuple(heading)), *rest]


def _is_personal(words: Sequence[Word]) -> bool:
    """Whether the poster says "I", "we" or "you", which a newspaper can only quote."""
    keys = {word.key for word in untagged(words)}
    return bool(keys & cues.PERSONAL) and not keys & {'"', "'", ":", *cues.SAYING}


def _quoted(fact: Sequence[Word]) -> list[Word]:
    words = [word for word in untagged(fact) if word is not fact[-1] or word.key != "."]
    return [Word('"', '"', right=True), *words, *_A_POST_SAID]


def _parted(words: list[Word]) -> Iterator[list[Word]]:
    """A rewrite may be two sentences. A denial stays with what it denies, and a quote whole."""
    keys = [word.key for word in words]
    ends = [i + 1 for i, key in enumerate(keys[:-1]) if key == "." and keys[i + 1][0].isalnum()]
    if '"' in keys or not cues.DENIALS.isdisjoint(keys):
        ends = []
    return (words[a:b] for a, b in zip([0, *ends], [*ends, len(words)], strict=True))


def _as_tweet(source: list[Word], result: Rewritten, number: int) -> Sentence:
    """ "#Port_Vila" -> "#PortVila", and the model's dash as people type it."""
    typed = {JOINT: "", DASH: "-"}
    words = [word._replace(text=typed.get(word.text, word.text)) for word in result.words]
    return Sentence(words or source, (number,), result.outcome, result.faults)
