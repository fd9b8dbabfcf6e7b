"""That the races run and check their results. Their speed is never asserted."""

import json
import sys

import pytest
import torch

from copydesk.study import bench, kernel_races, lstm_races
from copydesk.study.race import WrongResult
from copydesk.train import recipes


@pytest.fixture(autouse=True)
def shrunk(monkeypatch):
    text = bench.generated_text(600)
    monkeypatch.setattr(bench, "generated_text", lambda seed: text)
    monkeypatch.setattr(kernel_races, "ATTENTION_SHAPES", [(3, 2, 32)])
    monkeypatch.setattr(kernel_races, "CROSS_ENTROPY_SHAPES", [(9, 8, 50)])
    recipe = recipes.paper().change(["hidden=16", "width=8", "vocabulary=300", "batch=8"])
    monkeypatch.setattr(recipes, "paper", lambda: recipe)
    monkeypatch.setattr(recipes, "small", lambda: recipe)


@pytest.mark.parametrize("name", bench.RACES)
def test_rows(cli, name):
    rows = json.loads(cli("bench", "--json", "--only", name, "--rounds", 1).out)
    assert rows
    for row in rows:
        assert row["name"] == name
        assert row["peer"]
        assert row["device"]
        assert row["speedup"] == pytest.approx(row["ours"] / row["theirs"])


def test_a_wrong_result_is_not_timed(cli, monkeypatch):
    monkeypatch.setattr(lstm_races, "reconstruction", lambda *_: torch.tensor(0.0))
    with pytest.raises(WrongResult):
        cli("bench", "--only", "lstm-train")


def test_a_missing_peer_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "bleuscore", None)
    assert "its peer bleuscore is not installed" in cli("bench", "--only", "bleu").err


def test_an_unknown_row_is_named(cli):
    assert "no row is named warp" in cli("bench", "--only", "warp").err
