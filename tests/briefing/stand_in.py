"""A desk with no model, for posts that are already plain news. It lets the counting be tested."""

import re
import zlib
from datetime import UTC, datetime, timedelta

import numpy as np

from copydesk.briefing.report import report
from copydesk.editor.posts import Figure, tidied
from copydesk.english.posts.reader import Reader
from copydesk.news.sentence import Item
from copydesk.news.sources import unit
from copydesk.text.exports import Posted

START = datetime(2031, 3, 14, 8, tzinfo=UTC)
KINDS = {
    "none": "lol|coffee",
    "event": r"\b(hit|struck|sank|crashed)\b",
    "toll": "dead|injured|missing",
    "damage": "closed|reopened|destroyed|collapsed|burst",
    "cause": "caused|arrested",
    "response": "sent|opened|found",
}
MARKS = {"feared": "feared", "denied": "false", "partial": "children|in 2015"}
ENDS = {"closed": "reopened", "missing": "found", "burst": "false"}
FIGURE = re.compile(r"(\d[\d.,]*k?(?: lakh)?|Dozens) [a-z ]*?(dead|injured|missing|evacuated)")


class StandIn:
    def __init__(self):
        self.posts_read = 0

    def is_source(self, name, is_quoted=False):
        return bool(re.search("(?i)police|officials|coroner|news", name))

    def read(self, posts):
        self.posts_read += len(posts)
        return [_item(tidied(post).split(" | ")[0]) for post in posts]

    def vectors(self, texts):
        rows = np.zeros((len(texts), 512))
        for row, text in zip(rows, texts, strict=True):
            row[[zlib.crc32(word.encode()) % 512 for word in _words(text)]] = 1
        return unit(rows)

    def staying(self, pairs):
        return [_staying(_words(earlier.text), _words(later.text)) for earlier, later in pairs]

    def compose(self, sentences):
        return list(sentences)


def _item(text):
    kind = next((kind for kind, words in KINDS.items() if re.search(words, text)), "none")
    if kind == "none":
        return Item("", kind, left_out="no fact")
    marks = tuple(mark for mark, words in MARKS.items() if re.search(words, text))
    figures = tuple(Figure(measure, value, marks) for value, measure in FIGURE.findall(text))
    return Item(f"{text}.", kind, figures)


def _words(text):
    return set(re.findall(r"\w{4,}", text.lower()))


def _staying(earlier, later):
    if earlier & later and any(ENDS.get(word) in later for word in earlier):
        return [1]
    is_debunked = "false" in earlier and "burst" in earlier & later
    return [0] if later <= earlier or is_debunked else [1] if earlier <= later else [0, 1]


def stamped(posts):
    """Ten minutes apart. A post is a text, or an author and a text."""
    pairs = [("", post) if isinstance(post, str) else post for post in posts]
    return [
        Posted(text, i + 1, START + timedelta(minutes=10 * i), author=author)
        for i, (author, text) in enumerate(pairs)
    ]


def briefed(posts, ceiling=6, desk=None, **options):
    posts = posts if posts and isinstance(posts[0], Posted) else stamped(posts)
    return report(desk or StandIn(), Reader.load().classifier, posts, ceiling, **options)
