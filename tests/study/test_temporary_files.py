"""Windows cannot delete a file that is mapped into memory, so none may be when its folder goes."""

import shutil
from pathlib import Path

import pytest
import torch

from copydesk.dae import recipes
from copydesk.study import workloads
from copydesk.study.arena import Arena
from copydesk.study.races import lstm
from copydesk.study.races.models import as_shipped
from tests.support import made_up_news

MAPS = Path("/proc/self/maps")
pytestmark = pytest.mark.skipif(not MAPS.exists(), reason="only Linux lists what is mapped")


@pytest.fixture
def mapped(monkeypatch):
    """For each folder that is deleted, the files in it that were mapped at that moment."""
    found, delete = [], shutil.rmtree

    def watching(folder, *arguments, **named):
        found.append([line for line in MAPS.read_text().splitlines() if str(folder) in line])
        delete(folder, *arguments, **named)

    monkeypatch.setattr(shutil, "rmtree", watching)
    return found


def test_bench_unmaps_its_corpus_and_its_model(mapped):
    arena = Arena(made_up_news(50), torch.device("cpu"), "reference", 1, print)
    recipe = recipes.paper().change(["hidden=16", "width=8", "vocabulary=300", "batch=8"])
    model = lstm._model(recipe, arena)
    lstm._noised(lstm._of_length(arena.lines, 6, recipe.batch), model, recipe)
    as_shipped(model, arena)
    assert mapped == [[], []]


def test_profile_unmaps_its_corpus(mapped, news):
    workloads.training("tiny", [], None, [str(news)], "cpu", "reference")
    assert mapped == [[]]
