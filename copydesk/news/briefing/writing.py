"""Putting the chosen sentences into news style, and citing their posts."""

from collections.abc import Sequence

from copydesk.models.rewriter import Rewriter
from copydesk.news.briefing.brief import Cited, Figure
from copydesk.news.briefing.selection import Pick, Selector
from copydesk.news.briefing.tolls import independent
from copydesk.news.restyle import restyle_texts
from copydesk.text.exports import Posted
from copydesk.text.tags import untagged
from copydesk.text.words import as_sentences

SOURCES = 3  # for each chosen sentence: its own post, and others that bear it out


def write_report(
    model: Rewriter, selector: Selector, posts: Sequence[Posted], ceiling: int
) -> list[Cited]:
    chosen: list[tuple[Pick, str]] = []
    for options in filter(None, selector.options(ceiling)):
        if found := _most_readable(model, options):
            selector.told.append(found[0].statement)
            chosen.append(found)
        if len(chosen) == ceiling:
            break
    # The latest news closes the report, whatever else there was room for.
    chosen.sort(key=lambda one: one[0].part == "latest")
    return [_cited(text, [pick], selector, posts) for pick, text in chosen]


def _most_readable(model: Rewriter, options: Sequence[Pick]) -> tuple[Pick, str] | None:
    """The editor's doubt about its own sentence counts against an option."""
    texts = [as_sentences(untagged(pick.statement.words)) for pick in options]
    items = zip(options, restyle_texts(model, texts, "news"), strict=True)
    ranked = [(pick.score - item.doubt, pick, item.text) for pick, item in items if item.printed]
    return max(ranked, key=lambda option: option[0])[1:] if ranked else None


def _cited(text: str, picks: Sequence[Pick], selector: Selector, posts: Sequence[Posted]) -> Cited:
    sources: list[int] = []
    agreeing: list[set[int]] = []
    history: list[Figure] = []
    for pick in picks:
        own = pick.statement.wording
        others = sorted((w for w in pick.agreeing if w is not own), key=lambda w: -w.chance)
        fit = (w for w in others[:20] if any(s.flaws < 2 for s in selector.read(w)))
        sources += [w.best for w in [own, *fit][:SOURCES]]
        agreeing.append({i for wording in [own, *others] for i in wording.posts})
        levels = selector.ledger.levels.get(pick.measure, [])
        for level in levels * (len(levels) > 1 and all(f.measure != pick.measure for f in history)):
            first = level.statements[0]
            value = int(level.value) if level.value.is_integer() else level.value
            wordings = independent(level.statements)
            history.append(
                Figure(pick.measure, value, level.status, wordings, posts[first.wording.best])
            )
    cited = dict.fromkeys(sources)
    others_count = min(len(group - cited.keys()) for group in agreeing)
    return Cited(text, [posts[i] for i in cited], others_count, history)
