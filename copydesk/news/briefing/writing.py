"""Putting the chosen sentences into news style, and citing their posts."""

from collections import Counter
from collections.abc import Sequence

from copydesk.models.rewriter import Rewriter
from copydesk.news.briefing.brief import Cited, Figure
from copydesk.news.briefing.selection import Pick, Selector
from copydesk.news.briefing.tolls import independent
from copydesk.news.briefing.wordings import Screen
from copydesk.news.merge import merge_groups
from copydesk.news.reader import Post
from copydesk.news.restyle import posts_to_news
from copydesk.news.sentence import Sentence, with_headings
from copydesk.text.exports import Posted
from copydesk.text.words import Word

SOURCES = 3  # for each chosen sentence: its own post, and others that bear it out
_SAFE = ("a", "an", "the", ".", "people")


def write_report(
    model: Rewriter, screen: Screen, selector: Selector, posts: Sequence[Posted], ceiling: int
) -> list[Cited]:
    picks: list[Pick] = []
    sentences: list[Sentence] = []
    for options in filter(None, selector.options(ceiling)):
        if found := _most_readable(model, screen, options):
            selector.told.append(found[0].statement)
            sentences.append(found[1]._replace(sources=(len(picks),)))
            picks.append(found[0])
        if len(picks) == ceiling:
            break
    # The latest news closes the report, whatever else there was room for.
    sentences.sort(key=lambda sentence: picks[sentence.sources[0]].part == "latest")
    headed = list(with_headings(sentences, screen.checker))
    # Fused, two sentences that both name the event would read as if there had been two.
    kind = selector.incident.kind
    apart = [s for s in headed[1:] if kind in screen.roots(s.words)]
    (fused,) = merge_groups(model, screen.checker, [[s for s in headed if s not in apart]], False)
    order = [sentence.sources[0] for sentence in headed]
    merged = sorted(fused + apart, key=lambda sentence: min(map(order.index, sentence.sources)))
    return [_cited(s.text, [picks[i] for i in s.sources], selector, posts) for s in merged]


def _most_readable(
    model: Rewriter, screen: Screen, options: Sequence[Pick]
) -> tuple[Pick, Sentence] | None:
    """Each word that the rewriter must add or change is a chance to err, and counts against."""
    posts = [Post([pick.statement.words], [], "") for pick in options]
    ranked = []
    for pick, one in zip(options, posts_to_news(model, screen.reader, posts), strict=True):
        first, *rest = one.sentences
        is_fragment = first.is_fragment(screen.lexicon)
        if first.outcome == "quoted" or (is_fragment and pick.part not in ("event", "toll")):
            continue
        words = first.words
        for part in rest:  # It must stay one sentence of the report.
            words = [*words[:-1], Word(";", ";", left=True), *part.words]
        whole = first._replace(words=words)
        edits = Counter(w.key for w in whole.words) - Counter(w.key for w in pick.statement.words)
        risk = sum(0.1 if key in _SAFE else 0.5 for key in edits.elements())
        risk += 3 * is_fragment + 3 * len(rest) + (first.outcome != "first candidate")
        ranked.append((pick.score - risk, pick, whole))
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
