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
    assert max(sizes) < 45e6 and sum(sizes) < 95e6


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
        ("config.json", with_config(format=3), "format 3 needs a newer copydesk"),
        ("config.json", with_config(hidden=8), "do not match"),
        ("config.json", with_config(keep_order=None), "only beam may change"),
        ("config.json", with_config(checksums=[]), "damaged"),
        ("weights.safetensors", lambda data: data.replace(b".sha256", b".sha257"), "no checksum"),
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


def test_the_same_model_is_saved_as_the_same_bytes(tmp_path):
    model, saved = copydesk.load(FORMAT_1 / "pruner"), set()
    for _ in range(8):
        folder.save(model, tmp_path, parts=2)
        saved.add((tmp_path / folder.WEIGHTS).read_bytes())
    assert len(saved) == 1


def flip(path, share):
    data = bytearray(path.read_bytes())
    data[int(share * (len(data) - 1))] ^= 4
    path.write_bytes(data)


@pytest.mark.parametrize("kind", ["compressor", "pruner", "writer"])
def test_a_changed_bit_in_any_file_of_a_new_folder_is_refused(tmp_path, kind):
    folder.save(copydesk.load(FORMAT_1 / kind), tmp_path, int8=True, parts=2)
    for path in tmp_path.iterdir():
        for share in (0.001, 0.01, 0.03, 0.4, 0.6, 0.9):
            flip(path, share)
            with pytest.raises(InputError):
                copydesk.load(tmp_path)
            flip(path, share)
    copydesk.load(tmp_path)


@pytest.mark.parametrize("name", ["dae", "prune"])
def test_so_is_one_in_shipped_weights(tmp_path, name):
    flip(shutil.copytree(folder.SHIPPED / name, tmp_path / name) / folder.WEIGHTS, 0.5)
    with pytest.raises(InputError, match="its checksum differs"):
        copydesk.load(tmp_path / name)


def test_so_is_one_in_a_checkpoint(cli, tiny_model, tmp_path):
    flip(shutil.copytree(tiny_model, tmp_path / "run") / "checkpoint.safetensors", 0.5)
    assert "its checksum differs" in cli("train", "tiny", "--out", tmp_path / "run").err


def test_a_user_may_change_the_beam_and_the_layout_of_the_config(tiny_model, tmp_path):
    path = shutil.copytree(tiny_model, tmp_path / "model") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"beam": 5}, sort_keys=True))
    assert copydesk.load(path.parent).config.beam == 5


def test_a_shipped_name_that_hides_a_folder_says_so(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = "The union closed the harbour in Belisa after a storm."
    (tmp_path / "dae").mkdir()
    assert cli("compress", "--model", "dae", stdin=line).err == ""
    shipped = copydesk.compress(line, model="dae")
    shutil.copytree(FORMAT_1 / "compressor", "dae", dirs_exist_ok=True)
    notice = "copydesk: using the shipped model dae; for the folder here, write ./dae\n"
    assert cli("compress", "--model", "dae", stdin=line).err == notice
    assert cli("compress", "--model", "./dae", stdin=line).err == ""
    with pytest.warns(UserWarning, match="write ./dae"):
        assert copydesk.compress(line, model="dae") == shipped


def test_line_ends_changed_by_a_checkout_do_no_harm(tiny_model, tmp_path):
    path = shutil.copytree(tiny_model, tmp_path / "model") / "vocabulary.txt"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert copydesk.load(path.parent).vocabulary.ids == copydesk.load(tiny_model).vocabulary.ids


def test_dae_is_within_its_size():
    assert sum(path.stat().st_size for path in (folder.SHIPPED / "dae").iterdir()) <= 7e6
