from types import SimpleNamespace

from copydesk.bpe import BPE
from copydesk.news import plain
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.model import RewriterConfig


def rewriter(*styles):
    return SimpleNamespace(styles=styles, subwords=Subwords(BPE()), config=RewriterConfig())


def test_the_paper_restyles_each_tweet_and_merges_neighbours_two_at_a_time(monkeypatch):
    calls = []

    def generate(model, texts, source_style, target_style):
        calls.append((source_style, texts))
        return [text.replace(" . ", " and ") for text in texts]

    monkeypatch.setattr(plain, "generate", generate)
    restyler, merger = (rewriter("news", style) for style in ("tweet", "clauses"))
    groups = [["Rain falls", "Wind blows", "Ice melts"]]
    paragraphs = plain.plain_paragraphs([restyler, merger], groups)
    assert paragraphs == ["Rain falls and wind blows. Ice melts."]
    assert calls == [
        ("tweet", ["ice melts", "rain falls", "wind blows"]),
        ("clauses", ["ice melts .", "rain falls . wind blows ."]),
    ]
    assert plain.plain_paragraphs([restyler], groups)[0].count(".") == 3
