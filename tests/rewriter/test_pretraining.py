"""The transformer's batches and runs."""

import json

import pytest
import torch

import copydesk
from copydesk.data.tensor_files import read_tensors
from copydesk.models.generation import generate
from copydesk.nn.loss import IGNORED
from copydesk.nn.subwords import END, MASK, START
from copydesk.rewriter import recipes
from copydesk.rewriter.loss import language_model
from copydesk.text.tokens import count_words
from copydesk.train import tasks
from tests.support import made_up_news, write_checkpoint


@pytest.fixture
def data(news, tmp_path):
    tweets = [f"RT #{line.upper()}!!" for line in made_up_news(300, seed=4)]
    (tmp_path / "tweets").write_text("\n".join([*tweets, "", "z" * 99]))
    return [f"news={news}", f"tweet={tmp_path / 'tweets'}"]


@pytest.fixture
def train(cli, data, tmp_path):
    def run(out, *settings, flags=(), data=data):
        sets = [f"--set={setting}" for setting in settings]
        given = ["--out", tmp_path / out, "--device=cpu", "--data", *data]
        return cli("train", "mlm-tiny", *given, *sets, *flags)

    return run


def begin(data, folder, *settings):
    recipe, model = tasks.begin(recipes.mlm_tiny(), settings, tasks.Materials(data), folder)
    return model.eval(), tasks.work(recipe, model, folder)[0]


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def test_the_papers_size():
    recipe = recipes.mlm_paper()
    assert (recipe.model.width, recipe.model.heads, recipe.model.encoder_layers) == (1024, 8, 6)
    assert (recipe.stream, recipe.batch, recipe.mask_rate) == (256, 8, 0.15)


def test_streams_take_the_styles_in_turn_and_hide_what_is_predicted(data, tmp_path):
    model, batches = begin(data, tmp_path / "corpus", "batch=64")
    (batch,) = batches.training(3)
    assert batch.text.segments.lengths.tolist() == [48] * 64
    assert batch.text.styles[::48].tolist() == [0, 1] * 32
    rows, clean = batch.rows[: batch.tokens], batch.text.ids.clone()
    assert batch.tokens / (47 * 64) == pytest.approx(0.15, abs=0.02)
    assert (clean[rows] == MASK).float().mean() == pytest.approx(0.8, abs=0.06)
    clean[rows] = batch.targets[: batch.tokens]
    stream = clean[:48].tolist()
    assert stream[0] == START
    assert model.subwords.decode(stream[: stream.index(END)]) in made_up_news(600)
    assert batches.training(3)[0].text.ids.equal(batch.text.ids)


def test_held_out_lines_are_never_trained_on(data, tmp_path):
    (tmp_path / "text").write_text("".join(f"line {n}\n" for n in range(60)))
    _, batches = begin(
        [str(tmp_path / "text")],
        tmp_path / "c",
        "objective=denoise",
        "decoder_layers=1",
        "vocabulary=260",
    )
    held_out = {tuple(t) for batch in batches.validation()["news"] for t in batch.targets}
    trained = {tuple(t) for step in range(100) for t in batches.training(step)[0].targets}
    assert (len(held_out), len(trained), len(held_out | trained)) == (3, 57, 60)


def test_the_causal_lm_predicts_the_next_token_without_seeing_it(data, tmp_path):
    model, batches = begin(data, tmp_path / "corpus", "objective=clm", "batch=1")
    (batch,) = batches.training(0)
    assert batch.targets[:47].equal(batch.text.ids[batch.rows[:47] + 1])
    early = batch._replace(targets=batch.targets.masked_fill(batch.rows >= 10, IGNORED))
    loss = language_model(model, early)
    batch.text.ids[10:] = MASK
    assert language_model(model, early) == loss


def test_the_translation_lm_puts_a_pair_in_one_span(train, tmp_path):
    pairs = tmp_path / "pairs"
    pairs.write_text("".join(f"{line}\t{line.lower()}\n" for line in made_up_news(200)))
    _, batches = begin([str(pairs)], tmp_path / "corpus", "objective=tlm", "batch=2")
    text = batches.training(0)[0].text
    length = text.segments.lengths[0]
    first, second = (text.ids[:length] == START).nonzero()[:, 0].tolist()
    assert text.positions[:length].tolist() == [*range(second), *range(length - second)]
    assert text.styles[:length].tolist() == [0] * second + [1] * (length - second)
    assert "kept 200 pairs" in train("run", "objective=tlm", "steps=2", data=[pairs]).err


@pytest.mark.parametrize("objective", ["mlm", "clm"])
def test_held_out_loss_falls_in_both_styles(train, tmp_path, objective):
    done = train("run", f"objective={objective}")
    assert "kept 600 news lines, 299 tweet lines; skipped 2 lines over max_tokens=48" in done.err
    first, *_, last = metrics(tmp_path / "run")
    for style in ("news", "tweet"):
        assert last[f"held_out_loss_{style}"] < first[f"held_out_loss_{style}"] - 0.3


@pytest.mark.slow
def test_a_decoder_grown_on_a_masked_lm_learns_to_copy_unseen_text(train, tmp_path):
    train("mlm", "steps=2")
    settings = "objective=denoise decoder_layers=1 copy=true countdown=true short_list=300"
    more = "steps=400", "dropout=0", "mask_rate=0", "int8=true", "batch=16"
    assert train("run", *settings.split(), *more, flags=["--from", tmp_path / "mlm"]).status == 0
    lines = made_up_news(20, seed=7)
    outputs = generate(
        copydesk.load(tmp_path / "run"), lines, "news", "news", [*map(count_words, lines)]
    )
    assert sum(map(str.__eq__, outputs, lines)) >= 15


def test_resuming_is_exact_with_dropout_and_int8(train, tmp_path):
    train("whole", "steps=4", "int8=true")
    train("run", "steps=4", "int8=true", flags=["--minutes=1e-9"])
    assert train("run").status == 0
    states = (read_tensors(tmp_path / n / "checkpoint.safetensors")[0] for n in ("run", "whole"))
    torch.testing.assert_close(*states, rtol=0, atol=0)


def test_starting_from_a_pretrained_checkpoint_with_given_codes(train, cli, news, tmp_path):
    theirs = write_checkpoint(tmp_path / "bert", "bert")
    cli("bpe", "learn", news, "--vocab-size", 300, "--out", tmp_path / "codes")
    flags = ["--from", tmp_path / "bert", "--codes", tmp_path / "codes"]
    assert train("run", "steps=1", "learning_rate=1e-9", "max_tokens=99", flags=flags).status == 0
    model = copydesk.models.folder.load(tmp_path / "run", "cpu", dtype=torch.float32)
    assert len(model.subwords.bpe) == 300
    expected = theirs.bert.encoder.layer[1].output.dense.weight
    assert torch.allclose(model.encoder[1].narrow.weight, expected, atol=1e-6)


def test_a_pretrained_encoder_serves_the_compressor_and_stays_frozen(cli, news, tmp_path):
    theirs = write_checkpoint(tmp_path / "bert", "bert")
    flags = "--data", news, "--sentence-model", tmp_path / "bert", "--set=steps=3", "--device=cpu"
    assert cli("train", "tiny", "--out", tmp_path / "run", *flags).status == 0
    (tmp_path / "bert" / "model.safetensors").unlink()
    model = copydesk.load(tmp_path / "run", "cpu")
    expected = theirs.bert.encoder.layer[0].output.dense.weight
    assert model.sentence_encoder.model.encoder[0].narrow.weight.equal(expected)
    vectors = model.sentence_encoder([["the", "flood"], ["cafe"]])
    assert torch.allclose(vectors[1], model.sentence_encoder([["cafe"]])[0], atol=1e-5)
    assert not torch.allclose(vectors[0], vectors[1], atol=0.01)
    assert 1 <= count_words(copydesk.compress(["The ferry hit a new bridge."], model=model)[0]) <= 3


def test_misuse_is_named(train, news, tiny_model):
    assert "new decoder untrained" in train("a", "decoder_layers=1").err
    train("b", "steps=1", data=[f"news={news}"])
    assert "other text" in train("b", data=[f"tweet={news}"]).err
    assert "the styles are news, tweet" in train("a", data=[f"poem={news}"]).err
    assert "denoise needs decoder_layers" in train("a", "objective=denoise").err
    assert "not a transformer" in train("a", flags=["--from", tiny_model]).err
    assert "--vectors has no use" in train("a", flags=["--vectors", news]).err
