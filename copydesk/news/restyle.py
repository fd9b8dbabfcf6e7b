"""The paper's first part: each tweet as news, or news as a tweet."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.eval.figures import MEASURE_OF, is_number
from copydesk.eval.needs import QUALIFIERS
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import Job, Outcome, Rewritten, rewrite
from copydesk.news.reader import Reader, Reason
from copydesk.text import cues
from copydesk.text.errors import InputError
from copydesk.text.posts import edited_sentences, is_personal, qualifies, untagged
from copydesk.text.roles import Role, role_of
from copydesk.text.words import DASH, JOINT, TAG, Word, as_sentences, words_of

_HARM = {word for word, measure in MEASURE_OF.items() if measure != "magnitude"}
_A_POST_SAID = words_of('x," a post said.')[1:]
# A tweet may put "X, police said" as "X - police".
_IN_TWEETS = frozenset([TAG, JOINT, DASH, ":", ",", "."])
_ATTRIBUTES = {":", DASH, *cues.SAYING}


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
        has_verb = any(role_of(key) in (Role.VERB, Role.AUXILIARY) for key in keys)
        tells = any(is_number(key) or key in QUALIFIERS or key in _HARM for key in keys)
        return is_open and not has_verb and not tells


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
    facts = [fact for post in posts for fact in post.facts if not is_personal(fact)]
    needs = (tuple(checker.needs.of_post(fact, reader.is_chatter)) for fact in facts)
    jobs = [Job(tuple(f), need, checker.glue(f)) for f, need in zip(facts, needs, strict=True)]

    def faults(job: Job, output: Sequence[Word]) -> list[str]:
        return checker.faults(job.source, job.needs, output)

    rewritten = zip(jobs, rewrite(model, checker, jobs, ("tweet", "news"), faults), strict=True)
    restyled = []
    for number, post in enumerate(posts):
        sentences: list[Sentence] = []
        for fact in post.facts:
            if is_personal(fact):
                sentences.append(Sentence(_quoted(fact), (number,), "quoted"))
            else:
                sentences += _as_news(*next(rewritten), number, checker)
        sentences = without_fragments(sentences)
        text = " ".join(sentence.text for sentence in with_headings(sentences, checker))
        restyled.append(Restyled(text, sentences, post.left_out))
    return restyled


def to_tweets(model: Rewriter, reader: Reader, texts: Sequence[str]) -> list[Restyled]:
    """Terse, with hashtags on places. It adds no label, link or chatter."""
    checker = Checker(reader.lexicon)

    def faults(job: Job, output: Sequence[Word]) -> list[str]:
        plain = [word for word in output if word.key not in (TAG, JOINT)]
        keys = {word.key for word in plain}
        is_unsaid = any(w.key in cues.SAYING for w in job.source) and not keys & _ATTRIBUTES
        found = checker.faults(job.source, job.needs, plain)
        return [f for f in found if f not in ("adds :", f"adds {DASH}")] + [
            "loses said"
        ] * is_unsaid

    parts = [edited_sentences(text, reader.lexicon) for text in texts]
    jobs = [Job(tuple(s), tuple(checker.needs.of_news(s)), _IN_TWEETS) for s in chain(*parts)]
    rewritten = iter(rewrite(model, checker, jobs, ("news", "tweet"), faults))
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


def _as_news(job: Job, result: Rewritten, number: int, checker: Checker) -> list[Sentence]:
    parts = _parted(result.words or _cleaned(job))
    first, *rest = (Sentence(words, (number,), result.outcome, result.faults) for words in parts)
    heading = [word for word in checker.needs.heading(job.source) if word.key not in (TAG, JOINT)]
    return [first._replace(heading=tuple(heading)), *rest]


def _cleaned(job: Job) -> list[Word]:
    """The source, less the debris at its ends."""
    places = [i for i, need in enumerate(job.needs) if need.required] or [0, len(job.source) - 1]
    first, last = places[0], places[-1]
    first -= first > 0 and job.source[first - 1].key in ("a", "an", "the")
    return [word for word in job.source[first : last + 1] if word.key not in (TAG, JOINT)]


def _quoted(fact: Sequence[Word]) -> list[Word]:
    words = [word for word in untagged(fact) if word is not fact[-1] or word.key != "."]
    return [Word('"', '"', right=True), *words, *_A_POST_SAID]


def _parted(words: list[Word]) -> list[list[Word]]:
    """A rewrite may be two sentences. A denial or a doubt stays with its claim, a quote whole."""
    keys = [word.key for word in words]
    ends = [i + 1 for i, key in enumerate(keys[:-1]) if key == "." and keys[i + 1][0].isalnum()]
    if '"' in keys or not cues.DENIALS.isdisjoint(keys):
        ends = []
    parts = [words[a:b] for a, b in pairwise([0, *ends, len(words)])]
    return [words] if any(map(qualifies, parts)) else parts


def _as_tweet(source: list[Word], result: Rewritten, number: int) -> Sentence:
    """ "#Port_Vila" -> "#PortVila", and the model's dash as people type it."""
    typed = {JOINT: "", DASH: "-"}
    words = [word._replace(text=typed.get(word.text, word.text)) for word in result.words]
    return Sentence(words or source, (number,), result.outcome, result.faults)
