"""In-domain news: the sentences nearest to the tweets, by TF-IDF and cosine (section IV-A)."""

from collections.abc import Sequence

import numpy as np

from copydesk.errors import InputError


def nearest(sentences: Sequence[str], tweets: Sequence[str], count: int) -> list[str]:
    """The `count` sentences with the highest mean cosine to the tweets, in their own order.

    The mean cosine to the news is taken off, or words common in any text would decide.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    sentences = list(dict.fromkeys(sentences))
    vectorizer = TfidfVectorizer(
        token_pattern=r"[^\W\d_]{3,}", stop_words="english", sublinear_tf=True, dtype=np.float32
    )
    try:
        news, posts = vectorizer.fit_transform(sentences), vectorizer.transform(tweets)
    except ValueError as error:
        raise InputError("the news and the tweets must both have words to compare") from error
    # Rows have unit length, so the mean of the cosines is one product with the mean tweet.
    similarity = news @ np.asarray(posts.mean(axis=0) - news.mean(axis=0)).ravel()
    return [sentences[i] for i in np.sort(np.argsort(-similarity, kind="stable")[:count])]
