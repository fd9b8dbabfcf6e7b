from types import SimpleNamespace

from copydesk.news import plain
from copydesk.news.reader import Reader


def test_the_paper_restyles_each_tweet_and_merges_neighbours_two_at_a_time(monkeypatch):
    calls = []

    def generate(model, texts, source_style, target_style):
        calls.append((source_style, texts))
        return [text.replace(" . ", " and ") for text in texts]

    monkeypatch.setattr(plain, "generate", generate)
    restyler, merger = (SimpleNamespace(styles=["news", style]) for style in ("tweet", "clauses"))
    groups = [["Rain falls", "Wind blows", "Ice melts"]]
    paragraphs = plain.plain_paragraphs([restyler, merger], Reader.load(), groups)
    assert paragraphs == ["Rain falls and wind blows. Ice melts."]
    assert calls == [
        ("tweet", ["rain falls", "wind blows", "ice melts"]),
        ("clauses", ["rain falls . wind blows .", "ice melts ."]),
    ]
    assert plain.plain_paragraphs([restyler], Reader.load(), groups)[0].count(".") == 3
