import json

import pytest
import torch

import copydesk
from copydesk.nn.subwords import MASK
from copydesk.rewriter import recipes
from copydesk.rewriter.additions.recipes import write_tiny
from copydesk.rewriter.objectives import adversarial, crossed, discrimination, take_turn
from copydesk.train import tasks
from tests.trees import made_up_trees

TWEETS = [
    f"{label}Storm hits {place}, {n} dead{end}"
    for n, place in enumerate(["Peru", "Chile", "Kenya", "Nepal"] * 3, 2)
    for label, end in [("UPDATE: ", " #flood"), ("", " - Kelvarra Times"), ("", ". Stay safe")]
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tweets")
    (folder / "trees").write_text("".join(tree.json() + "\n" for tree in made_up_trees(200)))
    (folder / "posts").write_text("\n".join(TWEETS) + "\n")
    return [f"tweet={folder / 'posts'}", f"news={folder / 'trees'}"]


@pytest.fixture(scope="module")
def begun(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    recipe, model = tasks.begin(write_tiny(), [], tasks.Materials(data), folder)
    return model, tasks.work(recipe, model, folder)[0]


@pytest.fixture
def train(cli, data, tmp_path):
    def run(out, *settings, recipe="write-tiny", flags=(), data=data):
        sets = [f"--set={setting}" for setting in settings]
        return cli("train", recipe, "--out", tmp_path / out, "--data", *data, *sets, *flags)

    return run


def turn(begun, name):
    return begun[1].turn(name, [[0, n] for n in range(8)])


def texts(model, sentences):
    return [model.subwords.decode(ids) for ids in sentences]


SEQUENCE_TO_SEQUENCE = {"embeddings", "encoder", "decoder", "copy", "follow", "output_bias"}
UPDATED = dict.fromkeys(recipes.OBJECTIVES, SEQUENCE_TO_SEQUENCE) | {
    "discriminator": {"discriminator"},
    "adversarial": {"embeddings", "encoder"},
}


@pytest.mark.parametrize("name", UPDATED)
@pytest.mark.slow
def test_which_parameters_each_objective_updates(begun, name):
    model = begun[0].train()
    model.zero_grad()
    take_turn(model, turn(begun, name)).backward()
    gradients = {n.split(".")[0]: p.grad for n, p in model.named_parameters() if p.grad is not None}
    assert set(gradients) == UPDATED[name]
    assert all(gradient.any() for gradient in gradients.values())


def test_the_adversarial_loss_is_the_discriminators_negated(begun):
    model, batch = begun[0].eval(), turn(begun, "adversarial").batch
    assert adversarial(model, batch).item() == pytest.approx(-discrimination(model, batch).item())


def test_back_translation_goes_both_ways_and_ends_at_the_real_text(begun):
    model, batch = begun[0], turn(begun, "back").batch
    pairs, news, tweet = crossed(model, batch), model.style("news"), model.style("tweet")
    assert pairs.targets == [*batch.news, *batch.tweets]
    assert pairs.source_styles == pairs.target_styles[::-1] == [tweet] * 4 + [news] * 4
    assert all("killing" in text for text in texts(model, batch.news))
    assert all("dead" in text for text in texts(model, batch.tweets))


def test_denoising_keeps_the_style_and_its_weight_falls_to_nothing(begun):
    pairs = turn(begun, "denoise").batch
    assert pairs.source_styles == pairs.target_styles
    assert any(MASK in source for source in pairs.sources)
    weights = [recipes.restyle_paper().denoising_weight(step, 300) for step in (0, 100, 300)]
    assert weights == pytest.approx([1, 0.1, 0])


def test_a_synthetic_tweet_goes_in_and_news_comes_out(begun):
    model, pairs = begun[0], turn(begun, "synthetic").batch
    assert {*pairs.source_styles} == {model.style("tweet")}
    assert {*pairs.target_styles} == {model.style("news")}
    assert all(text.endswith("people .") for text in texts(model, pairs.targets))
    assert pairs.sources != pairs.targets


def test_objectives_take_turns_and_a_batch_depends_on_its_step_alone(begun):
    examples, names = begun[1], list(recipes.OBJECTIVES)
    for step in range(len(names) + 2):
        assert (
            examples.training(step)[0].objective is turn(begun, names[step % len(names)]).objective
        )
        assert examples.training(step) == examples.training(step) != examples.training(step + 9)


def test_debris_comes_from_the_posts(begun):
    assert [set(pool) for pool in begun[1].debris] == [
        {"update"},
        {"Kelvarra Times"},
        {"stay safe"},
        {"#flood"},
    ]


def test_the_papers_recipes():
    restyle, merge = recipes.restyle_paper(), recipes.merge_paper()
    assert restyle.turns == ["denoise", "back", "discriminator", "adversarial", "synthetic"]
    for recipe in (restyle, merge):
        model = recipe.model
        assert (model.encoder_layers, model.decoder_layers, model.width, model.heads) == (
            6,
            6,
            1024,
            8,
        )
        assert (recipe.batch, recipe.rate_at(50_000, 100_000), model.copy) == (4, 1e-5, False)


def test_training_lowers_every_held_out_loss_and_the_model_writes(train, tmp_path):
    assert train("run").status == 0
    first, *_, last = map(json.loads, (tmp_path / "run/metrics.jsonl").read_text().splitlines())
    losses = [key for key in first if key.startswith("held_out_loss_")]
    assert len(losses) == 6
    assert all(last[key] < 0.85 * first[key] for key in losses)
    assert 0 <= last["held_out_copy_rate"] <= 1
    paragraph = copydesk.write(["Storm hits Peru, 7 dead"], model=tmp_path / "run")
    assert "7" in paragraph and "Peru" in paragraph


def test_a_resumed_run_ends_with_the_same_weights(train, tmp_path):
    train("whole", "steps=10")
    train("run", "steps=10", flags=["--minutes=1e-9"])
    assert train("run").status == 0
    whole, resumed = (copydesk.load(tmp_path / name).state_dict() for name in ("whole", "run"))
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_bad_runs_are_named(train, data, news):
    assert "tweet=POSTS" in train("a", data=data[1:]).err
    assert "line 1: not a tree" in train("a", data=[data[0], f"news={news}"]).err
    assert "the objectives are" in train("a", "objectives=rhyme").err
    assert "discriminator must be above 0" in train("a", "discriminator=0").err
    assert "styles must have" in train("a", "styles=news,tweet").err
