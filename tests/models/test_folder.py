import json
import shutil
from pathlib import Path

import pytest
import torch

import copydesk
from copydesk import InputError
from copydesk.models import folder
from copydesk.models.generation import generate
from tests.support import untrained


@pytest.mark.parametrize("int8", [False, True])
def test_round_trip(news, tmp_path, int8):
    model, _ = untrained(news, tmp_path / "corpus", "sentence_encoder=glove")
    folder.save(model, tmp_path / "model", int8)
    loaded = folder.load(tmp_path / "model", "cpu", dtype=torch.float32)
    assert (loaded.config, loaded.vocabulary.ids) == (model.config, model.vocabulary.ids)
    for name, saved in model.state_dict().items():
        error = (loaded.state_dict()[name].float() - saved.float()).abs().max()
        assert error <= int8 * saved.float().abs().max() / 253


# Written by the first release. Never regenerate these: they stand for users' own folders.
FORMAT_1 = Path(__file__).parent / "format1"


def test_a_compressor_of_format_1_works():
    line = "The union closed the harbour in Belisa after a storm."
    output = copydesk.compress([line], words=5, model=FORMAT_1 / "compressor")
    assert output == ["The union closed the harbour."]


def test_a_rewriter_of_format_1_copies_as_it_was_trained_to():
    lines = ["The union closed the harbour on Monday."]
    assert generate(copydesk.load(FORMAT_1 / "rewriter"), lines, "news", "news", [7]) == lines


def test_a_pruner_of_format_1_works():
    line = "A flood closed the bridge in Peru, killing 12 people."
    assert copydesk.compress(line, 5, model=FORMAT_1 / "pruner") == ["A flood closed the bridge."]


@pytest.mark.parametrize(
    ("kind", "recipe"), [("compressor", "tiny"), ("rewriter", "mlm-tiny"), ("pruner", "prune-tiny")]
)
def test_a_run_of_format_1_resumes_where_it_was(cli, tmp_path, kind, recipe):
    log = shutil.copytree(FORMAT_1 / kind, tmp_path / "run") / "metrics.jsonl"
    before = json.loads(log.read_text().splitlines()[-1])
    cli("train", recipe, "--out", log.parent, "--set", f"steps={before['step'] + 1}")
    after = json.loads(log.read_text().splitlines()[-1])
    assert after["step"] == before["step"] + 1
    assert after["held_out_loss"] == pytest.approx(before["held_out_loss"], abs=0.05)


def test_a_writers_run_of_format_1_resumes_and_writes(cli, tmp_path):
    run = shutil.copytree(FORMAT_1 / "writer", tmp_path / "run")
    assert "resuming at step 90" in cli("train", "write-tiny", "--out", run, "--set=steps=99").err
    assert "Peru" in copydesk.write(["Storm hits Peru, 7 dead"], model=run)


def test_weights_in_parts_load_whole_or_not_at_all(tmp_path):
    model = copydesk.load(FORMAT_1 / "rewriter")
    folder.save(model, tmp_path, parts=3)
    loaded = copydesk.load(tmp_path).state_dict()
    assert all(torch.equal(loaded[name], x) for name, x in model.state_dict().items())
    shutil.copy(tmp_path / "weights-2.safetensors", tmp_path / "weights-3.safetensors")
    with pytest.raises(copydesk.InputError, match="weights-3.safetensors is damaged"):
        copydesk.load(tmp_path)


def test_shipped_files_are_small():
    sizes = [path.stat().st_size for path in folder.SHIPPED.glob("*/*")]
    assert max(sizes) < 16e6 and sum(sizes) < 40e6


def test_a_custom_sentence_encoder_must_be_given_again(news, tmp_path):
    def encoder(sentences):
        return torch.ones(len(sentences), 3)

    folder.save(untrained(news, tmp_path / "corpus", sentence_encoder=encoder)[0], tmp_path)
    with pytest.raises(InputError, match="sentence encoder"):
        copydesk.load(tmp_path)
    model = copydesk.load(tmp_path, sentence_encoder=encoder)
    assert copydesk.compress(["the union closed a bridge"], words=2, model=model)[0]


def with_config(**changes):
    return lambda data: json.dumps(json.loads(data) | changes).encode()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("vocabulary.txt", lambda data: data.replace(b"ferry", b"barge"), "not the vocabulary"),
        ("weights.safetensors", lambda data: data[:-100], "cut off"),
        ("config.json", lambda data: data[:-9], "damaged"),
        ("config.json", with_config(format=2), "format 2 needs a newer copydesk"),
        ("config.json", with_config(hidden=8), "do not match"),
        ("config.json", with_config(kind="toaster"), "toaster"),
        ("weights.safetensors", None, "not a whole model folder"),
        ("config.json", None, "not a whole model folder"),
    ],
)
def test_a_broken_folder_names_the_cause(tiny_model, tmp_path, name, damage, message):
    path = shutil.copytree(tiny_model, tmp_path / "model") / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(InputError, match=message):
        copydesk.load(path.parent)


def test_line_ends_changed_by_a_checkout_do_no_harm(tiny_model, tmp_path):
    path = shutil.copytree(tiny_model, tmp_path / "model") / "vocabulary.txt"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert copydesk.load(path.parent).vocabulary.ids == copydesk.load(tiny_model).vocabulary.ids


def test_dae_is_within_its_size():
    assert sum(path.stat().st_size for path in (folder.SHIPPED / "dae").iterdir()) <= 7e6
