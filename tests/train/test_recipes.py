from dataclasses import dataclass

import pytest

from copydesk import InputError
from copydesk.dae.recipes import CompressorRecipe, paper
from copydesk.train.recipes import RECIPES


def test_the_papers_size_and_schedule():
    recipe = paper()
    assert (recipe.model.layers, recipe.model.hidden, recipe.model.slots) == (3, 512, 10)
    assert (recipe.vocabulary, recipe.batch, recipe.clip) == (20_000, 128, 2)
    assert recipe.total_steps(3_800_000) == 118_750
    rates = [recipe.rate_at(step, 118_750) for step in (0, 9_999, 10_000, 20_000)]
    assert rates == pytest.approx([5e-4, 5e-4, 4.5e-4, 4.05e-4])


@pytest.mark.parametrize("name", RECIPES)
def test_every_setting_can_be_typed(name):
    recipe = RECIPES[name]()
    assert type(recipe)().change([f"{k}={v}" for k, v in recipe.settings().items()]) == recipe


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("colour=red", "the settings are"),
        ("batch", "a whole number"),
        ("batch=0", "above 0"),
        ("learning_rate=nan", "a number"),
        ("attention=maybe", "false or true"),
        ("shuffle=trigram", "none or unigram or bigram"),
        ("steps=-1", "0 or more"),
        ("drop_share=1.5", "from 0 to 1"),
        ("hidden=7", "even"),
        ("keep_order=true", "needs copy"),
    ],
)
def test_bad_settings_are_named(assignment, message):
    with pytest.raises(InputError, match=message):
        paper().change([assignment])


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("batch=0", "above 0"), ("dropout=1", "below 1"), ("heads=7", "a multiple of heads")],
)
def test_a_subclass_with_new_defaults_keeps_the_limits(assignment, message):
    with pytest.raises(InputError, match=message):
        RECIPES["editor"]().change([assignment])


@dataclass(frozen=True)
class LaterRecipe(CompressorRecipe):
    new_count: int = 0
    new_weight: float = 0.0


def test_a_new_setting_of_0_damages_no_run(cli, news, tmp_path, monkeypatch):
    def train(steps):
        flags = "--data", news, "--device=cpu", "--backend=reference", f"--set=steps={steps}"
        return cli("train", "tiny", "--out", tmp_path, *flags)

    train(1)
    later = LaterRecipe(**vars(RECIPES["tiny"]()))
    monkeypatch.setitem(RECIPES, "tiny", lambda: later)
    assert "after 2 of 2 steps" in train(2).err  # run.json lacks the settings.
    assert '"new_count": 0' in (tmp_path / "run.json").read_text()
    assert "after 3 of 3 steps" in train(3).err
