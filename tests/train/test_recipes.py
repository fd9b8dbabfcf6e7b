import pytest

from copydesk import InputError
from copydesk.dae.recipes import paper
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
        ("hidden=7", "even"),
        ("keep_order=true", "needs copy"),
    ],
)
def test_bad_settings_are_named(assignment, message):
    with pytest.raises(InputError, match=message):
        paper().change([assignment])
