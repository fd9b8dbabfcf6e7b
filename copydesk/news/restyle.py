"""The paper's first part: each post as news, or news as a post."""

from collections.abc import Sequence
from itertools import islice

from copydesk.editor.answers import Answer, answers
from copydesk.editor.casing import in_usual_case
from copydesk.editor.checks import loses_a_third, prose_faults, rewriting_faults
from copydesk.editor.model import Editor
from copydesk.editor.posts import WITHOUT_NEWS, Report, straightened, tidied
from copydesk.english.cues import DENIALS, NEGATIONS
from copydesk.english.posts.reader import Reader, check_length
from copydesk.english.sentences import passages
from copydesk.errors import InputError
from copydesk.news.choose import standing
from copydesk.news.plain import plain_restyled
from copydesk.news.sentence import Item
from copydesk.rewriter.model import Rewriter
from copydesk.text.tokens import count_words, fold, tokenize

PASSAGE_TOKENS = 72  # A longer post is read in parts of whole sentences.
# In nats. The editor is seldom so unsure of a text that can be printed. Chosen on dev posts.
MOST_DOUBT = 4.5


def restyle_texts(
    model: Rewriter, texts: Sequence[str], to: str, reader: Reader | None = None
) -> list[Item]:
    """With a `reader`, only the posts that pass its classifier reach the model."""
    if to not in ("news", "tweet"):
        raise InputError(f"the style is news or tweet, not {to!r}")
    for text in texts:
        check_length(text, "a post")
    if reader and to == "news":
        reasons = [reader.read(text).left_out for text in texts]
        passed = [text for text, reason in zip(texts, reasons, strict=True) if not reason]
        items = iter(restyle_texts(model, passed, to))
        return [Item("", "none", left_out=reason) if reason else next(items) for reason in reasons]
    if not isinstance(model, Editor):
        outputs = plain_restyled(model, texts, to)
        return [Item(text, left_out="" if text else "empty") for text in outputs]
    return (to_news if to == "news" else to_tweets)(model, texts)


def to_news(model: Editor, posts: Sequence[str]) -> list[Item]:
    """Each post's news, or why it has none to print."""
    parted = [passages(tidied(post), PASSAGE_TOKENS) for post in posts]
    parts = [in_usual_case(part) for own in parted for part in own]
    found = iter(answers(model, parts, "news", _faults, proofread=True))
    groups = [[_item(answer) for answer in islice(found, len(own))] for own in parted]
    # The end of a long post may deny its start.
    kept = standing(model, groups)
    return [_as_one(group, own) for group, own in zip(groups, kept, strict=True)]


def to_tweets(model: Editor, texts: Sequence[str]) -> list[Item]:
    """Each text as a tweet. Where the editor has no sound one, the text stands as it is."""
    parted = [passages(straightened(text), PASSAGE_TOKENS) for text in texts]
    parts = [part for own in parted for part in own]
    found = iter(zip(parts, answers(model, parts, "tweet", _tweet_faults), strict=True))
    items = []
    for own in (list(islice(found, len(own))) for own in parted):
        text = " ".join(a.text if a.text and a.doubt < MOST_DOUBT else part for part, a in own)
        faults = tuple(fault for _, answer in own for fault in answer.faults)
        items.append(Item(text, faults=faults, left_out="" if text else "empty"))
    return items


def _faults(post: str, line: str) -> list[str]:
    kind, text, _ = Report.parse(line)
    if not count_words(text):
        return [] if kind in WITHOUT_NEWS else ["has no text"]
    return rewriting_faults(post, text) + prose_faults(post, text) + _lost_denial(post, text)


def _lost_denial(source: str, output: str) -> list[str]:
    is_lost = _has_any(source, DENIALS) and not _has_any(output, DENIALS | NEGATIONS)
    return ["loses a denial"] if is_lost else []


def _has_any(text: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(fold(token.text) for token in tokenize(text))


def _tweet_faults(text: str, tweet: str) -> list[str]:
    faults = rewriting_faults(text, tidied(tweet), whole=True) + _lost_denial(text, tweet)
    return [*faults, "loses too much"] if loses_a_third(text, tweet) else faults


def _item(answer: Answer) -> Item:
    if not answer.text:
        return Item("", faults=answer.faults, left_out="unclear")
    kind, text, figures = Report.parse(answer.text)
    if _has_any(text, DENIALS) and not any("denied" in figure.marks for figure in figures):
        figures = ()  # There is no telling which of them is denied.
    if not count_words(text):
        return Item("", kind, left_out="not English" if kind == "foreign" else "no fact")
    # The editor contradicts itself if it holds every figure denied, and denies nothing in words.
    is_denied = bool(figures) and all("denied" in figure.marks for figure in figures)
    is_torn = is_denied and not _has_any(text, DENIALS | NEGATIONS)
    # If its best reading missed a negation, a later one has only dodged the check.
    has_misread = any("the negation" in fault for fault in answer.faults)
    is_unclear = answer.doubt > MOST_DOUBT or is_torn or has_misread
    return Item(text, kind, figures, answer.faults, answer.doubt, "unclear" if is_unclear else "")


def _as_one(parts: Sequence[Item], kept: dict[int, list[int]]) -> Item:
    if not kept:
        return parts[0]._replace(left_out=parts[0].left_out or "unclear") if parts else _EMPTY
    own = [parts[i] for i in kept]
    return own[0]._replace(
        text=" ".join(part.text for part in own),
        figures=tuple(figure for part in own for figure in part.figures),
        faults=tuple(fault for part in own for fault in part.faults),
    )


_EMPTY = Item("", "none", left_out="empty")
