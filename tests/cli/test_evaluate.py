import json

import pytest

from copydesk.eval import corpus_rouge
from copydesk.eval.compression import baselines, is_prefix

SHORT = "the mayor , a former nurse , opened a new bridge over the river on friday ."
LONG = SHORT[:-1] + "after a delay of two years caused by floods , strikes and a lack of steel ."
ROWS = [
    (SHORT, "mayor opens bridge"),
    (LONG, "delayed bridge opens"),
    ("a dog bit a man", "dog bites a man"),
]


@pytest.fixture
def dev(tmp_path):
    (tmp_path / "dev.tsv").write_text("".join(f"{s}\t{r}\t\n\n" for s, r in ROWS))
    return tmp_path / "dev.tsv"


def test_baselines_count_words():
    assert baselines([SHORT]) == {
        "first 8 words": ["the mayor , a former nurse , opened a new"],
        "first half": ["the mayor , a former nurse , opened a"],
        "whole text": [SHORT],
    }


def test_a_full_stop_does_not_hide_a_prefix():
    assert is_prefix("The mayor.", SHORT)
    assert not is_prefix("the mayor opened", SHORT)


def test_model_baselines_peer_intervals_and_bins(cli, dev, tmp_path):
    sources, references = zip(*ROWS, strict=True)
    (tmp_path / "peer").write_text("\n".join(references))
    tables = json.loads(cli("evaluate", dev, "--json", "--peer", tmp_path / "peer").out)["tables"]
    assert {group: rows[0]["lines"] for group, rows in tables.items()} == {
        "all": 3,
        "16-30": 1,
        "31-45": 1,
    }
    model, _, _, whole, peer, first, cut = tables["all"]
    assert (model["system"], whole["system"], peer["rouge"][0]) == ("write", "whole text", 100)
    assert whole["rouge"][2] == pytest.approx(corpus_rouge(sources, references).rougeL.f1)
    assert whole["intervals"][0][0] < whole["rouge"][0] < whole["intervals"][0][1]
    assert (first["system"], first["prefixes"]) == ("first words, within budget", 100)
    assert cut["words"] <= peer["words"]
    assert peer["lead"]["difference"][0] == pytest.approx(model["rouge"][0] - 100)
    assert "Sources of 31-45 tokens (1)" in cli("evaluate", dev).out


def test_bad_files_are_named(cli, dev):
    assert "line 2: not source<TAB>reference" in cli("evaluate", stdin="a\tb\nc\n").err
    assert "6 lines for 1 sources" in cli("evaluate", "--peer", dev, stdin="a\tb\n").err
