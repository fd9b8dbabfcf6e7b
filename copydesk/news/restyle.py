"""The paper's first part: each tweet as news, or news as a tweet."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from copydesk.eval.facts import Checker
from copydesk.models.rewriter import Rewriter
from copydesk.news.checked import Job, Rewritten, rewrite
from copydesk.news.reader import Post, Reader, Reason
from copydesk.news.sentence import Sentence, with_headings, without_fragments
from copydesk.text.cues import SAYING
from copydesk.text.errors import InputError
from copydesk.text.posts import denies, edited_sentences, is_personal, qualifies
from copydesk.text.tags import idle_tags, trimmed, untagged
from copydesk.text.words import DASH, JOINT, TAG, Word, words_of

_A_POST_SAID = words_of('x," a post said.')[1:]
_IN_TWEETS = frozenset([TAG, JOINT, DASH, ":", ",", "."])


class Restyled(NamedTuple):
    text: str
    sentences: list[Sentence]  # with their headings apart
    left_out: Reason = ""


def restyle_texts(model: Rewriter, reader: Reader, texts: Sequence[str], to: str) -> list[Restyled]:
    if to not in ("news", "tweet"):
        raise InputError(f"the style is news or tweet, not {to!r}")
    return (to_news if to == "news" else to_tweets)(model, reader, texts)


def to_news(model: Rewriter, reader: Reader, tweets: Sequence[str]) -> list[Restyled]:
    return posts_to_news(model, reader, [reader.read(tweet) for tweet in tweets])


def posts_to_news(model: Rewriter, reader: Reader, posts: Sequence[Post]) -> list[Restyled]:
    checker = Checker(reader.lexicon)
    jobs: dict[tuple[int, int], Job] = {}
    for number, post in enumerate(posts):
        for n, fact in enumerate(post.facts):
            # In a paragraph, an opening "she" would mean someone from another tweet.
            if not (is_personal(fact) or (n == 0 and fact[0].key in ("he", "she", "they"))):
                body = tuple(fact[len(checker.needs.heading(fact)) :])
                needs = checker.needs.of_post(body, reader.is_chatter)
                jobs[number, n] = Job(body, tuple(needs), checker.glue(body))

    def faults(job: Job, output: Sequence[Word]) -> list[str]:
        return checker.faults(job.source, job.needs, output)

    rewritten = rewrite(model, checker, list(jobs.values()), ("tweet", "news"), faults)
    results, restyled = dict(zip(jobs, rewritten, strict=True)), []
    for number, post in enumerate(posts):
        sentences: list[Sentence] = []
        for n, fact in enumerate(post.facts):
            if (number, n) in jobs:
                sentences += _as_news(fact, jobs[number, n], results[number, n], number)
            else:
                sentences.append(Sentence(_quoted(fact), (number,), "quoted"))
        sentences = without_fragments(sentences, reader.lexicon)
        text = " ".join(sentence.text for sentence in with_headings(sentences, checker))
        restyled.append(Restyled(text, sentences, post.left_out))
    return restyled


def to_tweets(model: Rewriter, reader: Reader, texts: Sequence[str]) -> list[Restyled]:
    """Terse, with hashtags on places. It adds no label, link or chatter."""
    checker = Checker(reader.lexicon)

    def faults(job: Job, output: Sequence[Word]) -> list[str]:
        """A tweet may put "X, police said" as "X - police"."""
        plain = [word for word in output if word.key not in (TAG, JOINT)]
        found = checker.faults(job.source, job.needs, plain)
        was_said = any(word.key in SAYING for word in job.source)
        if was_said and not any(word.key in (":", DASH, *SAYING) for word in plain):
            found.append("loses who said it")
        return [fault for fault in found if fault not in ("adds :", f"adds {DASH}")]

    parts = [[words for _, words in edited_sentences(text, reader.lexicon)] for text in texts]
    sources = [tuple(words) for own in parts for words in own]
    jobs = [Job(source, tuple(checker.needs.of_news(source)), _IN_TWEETS) for source in sources]
    rewritten = iter(rewrite(model, checker, jobs, ("news", "tweet"), faults))
    restyled = []
    for number, own in enumerate(parts):
        sentences = [_as_tweet(source, next(rewritten), number) for source in own]
        text = " ".join(sentence.text for sentence in sentences)
        ends_bare = bool(own) and not sentences[-1].words[-1].key.endswith(".")
        text = text.removesuffix(".") if ends_bare else text
        restyled.append(Restyled(text, sentences, "" if own else "empty"))
    return restyled


def _as_news(fact: Sequence[Word], job: Job, result: Rewritten, number: int) -> list[Sentence]:
    parts = _parted(result.words or _cleaned(job) or list(job.source))
    first, *rest = (Sentence(words, (number,), result.outcome, result.faults) for words in parts)
    places = sorted(set(range(len(fact) - len(job.source))) - idle_tags(fact))
    heading = tuple(fact[i] for i in places if fact[i].key not in (TAG, JOINT))
    return [first._replace(heading=heading), *rest]


def _cleaned(job: Job) -> list[Word]:
    """The source, less the debris at its ends."""
    places = [i for i, need in enumerate(job.needs) if need.required] or [0, len(job.source) - 1]
    first, last = places[0], places[-1]
    first -= first > 0 and job.source[first - 1].key in ("a", "an", "the")
    return trimmed([word for word in job.source[first : last + 1] if word.key not in (TAG, JOINT)])


def _quoted(fact: Sequence[Word]) -> list[Word]:
    words = untagged(fact)
    return [
        Word('"', '"', right=True),
        *words[: -1 if words[-1].key == "." else None],
        *_A_POST_SAID,
    ]


def _parted(words: list[Word]) -> list[list[Word]]:
    """A rewrite may be two sentences. A denial or a doubt stays with its claim, a quote whole."""
    keys = [word.key for word in words]
    ends = [i + 1 for i, key in enumerate(keys[:-1]) if key == "." and keys[i + 1][0].isalnum()]
    parts = [words[a:b] for a, b in pairwise([0, *ends, len(words)])]
    return [words] if '"' in keys or denies(words) or any(map(qualifies, parts)) else parts


def _as_tweet(source: list[Word], result: Rewritten, number: int) -> Sentence:
    """ "#Port_Vila" -> "#PortVila", and the model's dash as people type it."""
    typed = {JOINT: "", DASH: "-"}
    words = [word._replace(text=typed.get(word.text, word.text)) for word in result.words]
    return Sentence(words or source, (number,), result.outcome, result.faults)
