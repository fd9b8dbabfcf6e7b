"""copydesk rewrites text as a copy desk does.

Importing it is instant: torch is loaded by the first call that needs a model. Paper A is in `dae/`,
paper B in `rewriter/` and the default model in `editor/`. Each package's `__init__` is its map.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from copydesk.errors import InputError

if TYPE_CHECKING:
    from datetime import datetime
    from pathlib import Path

    from copydesk.briefing.brief import Brief
    from copydesk.dae.model import SentenceEncoder
    from copydesk.models.folder import Model
    from copydesk.nn.taps import Hook
    from copydesk.rewriter.model import Rewriter
    from copydesk.study.tracing import Trace
    from copydesk.text.exports import Posted

__all__ = ["InputError", "brief", "compress", "load", "merge", "restyle", "trace", "write"]

DEFAULT_MODEL = "write"


def load(
    name_or_folder: str | Path,
    device: str = "auto",
    backend: str = "auto",
    sentence_encoder: SentenceEncoder | None = None,
) -> Model:
    """A shipped model by its name, or the model in a folder."""
    from copydesk.models import folder

    return folder.load(name_or_folder, device, backend, sentence_encoder=sentence_encoder)


def compress(
    sentences: Iterable[str] | str,
    words: int | None = None,
    ratio: float | None = None,
    style: str = "sentence",
    model: Model | str | Path | None = None,
    beam: int | None = None,
    chars: int | None = None,
    keep: Iterable[str] | str = (),
) -> list[str]:
    """Shorten each string to at most `words` words, `chars` characters or a `ratio` of its words.

    With none of these it aims at half, and stays longer where a true sentence needs that. The texts
    in `keep` stay wherever they stand.

    `style` is "sentence" or "headline". A string that already fits comes back unchanged, except
    from the paper's model, "dae", for which a longer budget is a length to aim for. A single string
    counts as a list of one.
    """
    from copydesk.models.compress import compress_lines
    from copydesk.text.budget import Settings

    settings = Settings(words, ratio, style, beam, chars=chars, keep=tuple(_strings(keep, "keep")))
    lines = _strings(sentences, "sentences")
    return compress_lines(_model(model), lines, settings)


def restyle(
    texts: Iterable[str] | str, to: str = "news", model: Model | str | Path | None = None
) -> list[str]:
    """Each tweet as news, or with `to="tweet"` each news text as a tweet.

    A tweet that is empty, is not English, states no fact or cannot be rewritten safely gives "".
    """
    from copydesk.news.restyle import restyle_texts

    lines = _strings(texts, "texts")
    return [item.printed for item in restyle_texts(_rewriter(model, "news", "tweet"), lines, to)]


def merge(sentences: Iterable[str] | str, model: Model | str | Path | None = None) -> str:
    """The sentences as one line, fused where they belong together."""
    from copydesk.english.posts.reader import check_group
    from copydesk.news.write import merge_lines

    check_group(lines := _strings(sentences, "sentences"), "sentences")
    return merge_lines(_rewriter(model, "news", "clauses"), [lines])[0].text


def write(
    tweets: Iterable[str | Posted] | str | Path, model: Model | str | Path | None = None
) -> str:
    """One news paragraph from up to 100,000 tweets; "" if none states a fact in English."""
    from copydesk.english.posts.reader import check_group
    from copydesk.news.write import write_paragraphs
    from copydesk.text.exports.given import texts_by_time

    check_group(lines := texts_by_time(tweets, "tweets"), "tweets")
    return write_paragraphs(_rewriter(model, "news", "tweet", "clauses"), [lines])[0].text


def brief(
    posts: Iterable[str | Posted] | str | Path,
    sentences: int = 4,
    model: Model | str | Path | None = None,
    about: str | None = None,
    until: datetime | str | None = None,
) -> Brief:
    """A report of at most so many sentences, with its figures and sources, from posts in order.

    A Path or a DataFrame is read as the command reads a file; for its options, pass
    `copydesk.text.exports.read_export(path, column, time_column).posts`.
    """
    from copydesk.briefing.desk import Desk
    from copydesk.briefing.report import report
    from copydesk.english.posts.reader import Reader, check_length
    from copydesk.text.exports.given import as_posts
    from copydesk.text.exports.times import parse_limit

    posted = as_posts(posts, "posts")
    for number, post in enumerate(posted):
        check_length(post.text, f"posts[{number}]")
    desk = Desk.of(_rewriter(model), lambda: _model(None))
    limit = parse_limit(str(until or ""), "until")
    return report(desk, Reader.load().classifier, posted, sentences, about, limit)


def trace(
    model: Model | str | Path,
    text: str,
    hook: Hook | None = None,
    words: int | None = None,
    ratio: float | None = None,
    style: str = "sentence",
    beam: int | None = None,
    to: str = "news",
) -> Trace:
    """What `compress` or `restyle` gives for one text, with every activation by name.

    An editor such as "write" restyles, unless it is given a budget, a style or `to="shorter"`.
    `hook(name, value)` sees each as it is computed, and may return a tensor to take its place.
    """
    from copydesk.study import tracing
    from copydesk.text.budget import Settings

    if not isinstance(text, str):
        raise TypeError(f"text is {type(text).__name__}, not str")
    settings = Settings(words, ratio, style, beam)
    return tracing.trace(_model(model), text, hook, settings, to)


def _strings(given: Iterable[str] | str, name: str) -> list[str]:
    from copydesk.text.exports.given import as_texts

    return as_texts(given, name)


def _rewriter(given: Model | str | Path | None, *styles: str) -> Rewriter:
    from copydesk.news.plain import as_rewriter

    return as_rewriter(_model(given), *styles)


def _model(given: Model | str | Path | None) -> Model:
    from copydesk.models.folder import find, shipped_names

    model = DEFAULT_MODEL if given is None else given
    if not isinstance(model, str | os.PathLike):
        return model
    # A folder is read afresh each time, since training may have changed it.
    return _load_shipped(find(model)) if model in shipped_names() else load(model)


_load_shipped = cache(load)
