"""That the races run and check their results. Their speed is never asserted."""

import json

import pytest
import torch

from copydesk.study import lstm_races
from copydesk.study.race import WrongResult
from copydesk.train import recipes


@pytest.fixture(autouse=True)
def shrunk(monkeypatch):
    recipe = recipes.change(recipes.paper(), ["hidden=16", "width=8", "vocabulary=300", "batch=8"])
    monkeypatch.setattr(recipes, "paper", lambda: recipe)
    monkeypatch.setattr(recipes, "RECIPES", dict.fromkeys(recipes.RECIPES, lambda: recipe))


@pytest.mark.parametrize("name", ["lstm-train", "lstm-decode"])
def test_rows(cli, name):
    rows = json.loads(cli("bench", "--json", "--only", name, "--rounds", 1).out)
    assert rows
    for row in rows:
        assert row["name"] == name
        assert row["peer"].startswith("torch.nn")
        assert row["speedup"] == pytest.approx(row["ours"] / row["theirs"])


def test_a_wrong_result_is_not_timed(cli, monkeypatch):
    monkeypatch.setattr(lstm_races, "reconstruction", lambda *_: torch.tensor(0.0))
    with pytest.raises(WrongResult):
        cli("bench", "--only", "lstm-train")


def test_an_unknown_row_is_named(cli):
    assert "no row is named warp" in cli("bench", "--only", "warp").err
