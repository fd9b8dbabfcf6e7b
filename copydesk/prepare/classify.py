"""Training the classifier of posts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from copydesk.english.language import is_english
from copydesk.english.lexicon import Lexicon
from copydesk.english.posts.classifier import Classifier, features
from copydesk.english.posts.cleaning import sentences_of, untagged
from copydesk.errors import InputError

# For each label: whether the post states a fact, and whether it is about a disaster, where known.
LABELS = {
    "informative": (True, True),
    "uninformative": (False, True),
    "on_topic": (None, True),
    "off_topic": (False, False),
    # Posts that use a disaster's words for something else must not make those words chatter.
    "unrelated": (None, False),
}
_NEWS = (True, None)
# Talk about a disaster is what is hard to tell from a fact, and its examples are few.
_ON_TOPIC_WEIGHT = 3
_LEAST, _SMALLEST_WEIGHT = 3, 0.1

Features = list[str]


def labelled_posts(lines: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    """Label and text, from tab-separated lines under a header. Unlabelled posts are passed over."""
    rows = ((n, line.split("\t")) for n, line in enumerate(lines, 1) if line.strip())
    header = [cell.strip('" ').lower() for cell in next(rows, (0, []))[1]]
    if not {"label", "text"} <= set(header):
        raise InputError(f"{name}: needs a header with the tab-separated columns label and text")
    for number, cells in rows:
        if len(cells) != len(header):
            raise InputError(f"{name}, line {number}: {len(cells)} cells, not {len(header)}")
        label = cells[header.index("label")].strip('" ').lower()
        if label in LABELS:
            text = cells[header.index("text")]
            # A spreadsheet quotes cells. Elsewhere a quote is text, and may be unpaired.
            is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
            yield label, text[1:-1].replace('""', '"') if is_quoted else text
        elif label not in ("", "unlabelled"):
            raise InputError(f"{name}, line {number}: the labels are {', '.join(LABELS)}")


def train_classifier(
    posts: Iterable[tuple[str, str]], news: Iterable[str], lexicon: Lexicon
) -> Classifier:
    """A classifier fitted to labelled posts. `news` are further facts, on any subject."""
    topics: list[tuple[Features, bool, float]] = []
    bags: list[tuple[list[Features], bool, float]] = []
    labelled = ((LABELS[label], text) for label, text in posts)
    for (fact, topic), text in (*labelled, *((_NEWS, line) for line in news)):
        sentences = sentences_of(text, lexicon)
        words = [word for sentence in sentences for word in sentence]
        if not words or not is_english(words, lexicon):
            continue
        if topic is not None:
            topics.append((features(words, lexicon), topic, 1))
        if fact is not None:
            each = [features(untagged(sentence), lexicon) for sentence in sentences]
            bags.append((each, fact, _ON_TOPIC_WEIGHT if topic else 1))

    # "Tornado" must not come to mean chatter because posts on other tornadoes are off the topic.
    about = _fit(topics)
    bags = [
        bag for bag in bags if bag[1] or bag[2] > 1 or max(_score(about, s) for s in bag[0]) < -1
    ]

    # A post is labelled as a whole, but sentences are judged. If it has no fact, none of them has.
    # If it has, its longest is taken for the fact, and then the one that the first fit prefers.
    negatives = [(one, False, weight) for each, fact, weight in bags if not fact for one in each]
    positives = [(each, weight) for each, fact, weight in bags if fact]
    first = _fit([(max(each, key=len), True, w) for each, w in positives] + negatives)
    # A post that was not about the disaster may still have stated a fact.
    negatives = [negative for negative in negatives if _score(first, negative[0]) < 0]
    best = [(max(each, key=partial(_score, first)), True, w) for each, w in positives]
    facts = _fit(best + negatives)
    weights = {f: (facts.get(f, 0.0), about.get(f, 0.0)) for f in {*facts, *about}}
    kept = {f: w for f, w in weights.items() if not f or max(map(abs, w)) >= _SMALLEST_WEIGHT}
    return Classifier(kept, lexicon)


def _score(weights: dict[str, float], found: Features) -> float:
    return weights[""] + sum(weights.get(f, 0) for f in found) / max(len(found), 1) ** 0.5


def _fit(examples: Sequence[tuple[Features, bool, float]]) -> dict[str, float]:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    if len({label for _, label, _ in examples}) < 2:
        raise InputError("needs English posts of each kind: informative, and off_topic")
    seen = Counter(feature for found, _, _ in examples for feature in found)
    vectorizer: Any = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {"": 0.0} | {f: len(found) ** -0.5 for f in found if seen[f] >= _LEAST}
        for found, _, _ in examples
    )
    labels, weights = (np.array([example[k] for example in examples]) for k in (1, 2))
    fitted = LogisticRegression(C=3, max_iter=500).fit(matrix, labels, weights)
    coefficients = dict(zip(vectorizer.feature_names_, fitted.coef_[0].tolist(), strict=True))
    return coefficients | {"": float(fitted.intercept_[0])}
