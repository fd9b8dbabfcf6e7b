import errno
import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from filelock import FileLock

import copydesk
from copydesk.data.tensor_files import read_tensors
from copydesk.text.tokens import count_words
from copydesk.train import loop
from tests.support import PAPER_LIKE, made_up_news


@pytest.fixture
def train(cli, news, tmp_path):
    def run(*settings, out="run", data=news, recipe="tiny", flags=()):
        assignments = [part for s in ("steps=6", *settings) for part in ("--set", s)]
        given = ["--data", data] if data else []
        return cli(
            "train", recipe, "--out", tmp_path / out, "--device=cpu", *given, *assignments, *flags
        )

    return run


def state(folder):
    return read_tensors(folder / "checkpoint.safetensors")[0]


def assert_same_state(first, second):
    torch.testing.assert_close(state(first), state(second), rtol=0, atol=0)


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def at_update(monkeypatch, number, action):
    """Run `action` inside the given update of the next run."""
    update, calls = loop.update, iter(range(1, 10**6))

    def counted(*arguments):
        result = update(*arguments)
        return (action() if next(calls) == number else None) or result

    monkeypatch.setattr(loop, "update", counted)


@pytest.mark.slow
def test_the_tiny_recipe_learns_to_shorten(tiny_model):
    rows = metrics(tiny_model)
    assert rows[-1]["held_out_loss"] < rows[1]["loss"] / 2
    lines = [line for line in made_up_news(100, seed=9) if count_words(line) > 9]
    outputs = copydesk.compress(lines, words=7, model=tiny_model)
    assert sum(6 <= count_words(o) <= 7 and o.endswith(".") for o in outputs) > 0.8 * len(lines)


def test_two_steps_then_run_with_no_training_files(train, cli, news, tmp_path):
    data = tmp_path / "text.gz"
    extra = "\nHi.\n" + "word " * 50 + "\nNo. The ferry left the port.\n"
    data.write_bytes(gzip.compress((news.read_text() + extra).encode()))
    done = train("steps=2", data=data)
    assert (done.status, done.out) == (0, "")
    assert (
        "read 604 lines; kept 601 sentences; skipped 1 line over max_words=32, "
        "1 line under min_words=3, 1 line with no text, 1 sentence under min_words=3"
    ) in done.err
    data.unlink()
    shutil.rmtree(tmp_path / "run" / "corpus")
    result = cli("compress", "--model", tmp_path / "run", stdin="Zed saw the old ferry sink.\n")
    assert 1 <= count_words(result.out) <= 3


def test_a_run_stopped_by_the_clock_resumes_exactly(train, tmp_path):
    train(out="whole")
    assert "after 1 of 6 steps; the same command resumes" in train(flags=["--minutes=1e-9"]).err
    assert train(data=None).status == 0
    assert_same_state(tmp_path / "run", tmp_path / "whole")


def test_ctrl_c_saves_and_resumes_exactly(train, tmp_path, monkeypatch):
    train(out="whole")
    at_update(monkeypatch, 3, lambda: signal.raise_signal(signal.SIGINT))
    assert train().status == 130
    assert metrics(tmp_path / "run")[-1]["step"] == 3
    train()
    assert_same_state(tmp_path / "run", tmp_path / "whole")


def test_a_nan_keeps_the_last_checkpoint_and_the_log_has_no_step_twice(
    train, tmp_path, monkeypatch
):
    monkeypatch.setattr(loop, "LOG_EVERY", 1)
    train("validate_every=3", out="whole")
    at_update(monkeypatch, 5, lambda: (float("nan"), 0.0))
    failed = train("validate_every=3")
    assert failed.status == 2
    assert "not finite at step 5" in failed.err
    train()
    assert [row["step"] for row in metrics(tmp_path / "run")] == [0, 1, 2, 3, 4, 5, 6]
    assert_same_state(tmp_path / "run", tmp_path / "whole")


def test_the_model_is_the_one_with_the_lowest_held_out_loss(train, tmp_path):
    train()
    best = (tmp_path / "run" / "weights.safetensors").read_bytes()
    train("steps=12", "learning_rate=3")
    _, first, last = metrics(tmp_path / "run")
    assert last["held_out_loss"] > first["held_out_loss"]
    assert (tmp_path / "run" / "weights.safetensors").read_bytes() == best


def test_training_that_only_does_harm_leaves_the_starting_model(train, tiny_model, tmp_path):
    train("learning_rate=3", flags=["--from", tiny_model])
    weights = (read_tensors(f / "weights.safetensors")[0] for f in (tiny_model, tmp_path / "run"))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_accumulating_equals_a_larger_batch(train, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "choose_precision", lambda *_: torch.float32)
    train("steps=2", "batch=4", "accumulate=3", out="a")
    train("steps=2", "batch=12", out="b")
    first, second = (metrics(tmp_path / name)[1] for name in "ab")
    for key in ("loss", "gradient_norm", "held_out_loss"):
        assert first[key] == pytest.approx(second[key], rel=1e-3)


@pytest.fixture
def vectors(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("the 1 0 0 2\nferry 0 1 0 3\nbridge 0 0 1 4\n")
    return path


@pytest.mark.parametrize("shuffle", ["unigram", "bigram"])
@pytest.mark.parametrize("row", ["attention=false", "attention=true", "sentence_encoder=glove"])
def test_each_row_of_table_2_trains_with_glove_frozen(train, tmp_path, vectors, shuffle, row):
    settings = f"shuffle={shuffle}", row, "hidden=8", "steps=2"
    assert train(*settings, recipe="small", flags=["--vectors", vectors]).status == 0
    model = copydesk.load(tmp_path / "run", "cpu")
    assert model.embedding(torch.tensor(model.vocabulary.ids["ferry"])).tolist() == [0, 1, 0, 3]
    assert count_words(copydesk.compress(["The ferry hit a bridge."], model=model)[0]) <= 2


@pytest.mark.parametrize("copy", ["true", "false"])
def test_the_supervised_baseline_learns_from_pairs(train, tmp_path, copy):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("".join(f"{line}\tall is well\n" for line in made_up_news(40)))
    settings = *PAPER_LIKE, "pairs=true", f"copy={copy}", "steps=60"
    assert "kept 40 pairs" in train(*settings, data=pairs).err
    outputs = copydesk.compress(made_up_news(2, seed=5), words=3, model=tmp_path / "run")
    assert outputs == ["All is well"] * 2
    assert "line 1: not source<TAB>target" in train(*settings, out="other").err


@pytest.mark.slow
def test_starting_from_the_shipped_model(train, tmp_path):
    assert train("steps=1", "learning_rate=1e-5", "batch=2", flags=["--from", "dae"]).status == 0
    line = "A cargo ship ran aground near the port on Tuesday after its engine failed."
    assert copydesk.compress([line], model=tmp_path / "run") == copydesk.compress(
        [line], model="dae"
    )
    assert "shape" in train("hidden=8", out="other", flags=["--from", "dae"]).err


def test_text_on_standard_input(cli, news, tmp_path):
    done = cli("train", "tiny", "--out", tmp_path, "--set", "steps=1", stdin=news.read_text())
    assert "kept 600 sentences" in done.err


def test_nothing_is_overwritten(train, tmp_path):
    train()
    other = tmp_path / "other.txt"
    other.write_text("\n".join(made_up_news(20, seed=3)))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert "holds a run with hidden=32" in train("hidden=8").err
    assert "holds a run with recipe=tiny" in train(recipe="dae").err
    assert "holds a run with other text" in train(data=other).err
    assert "choose a new --out" in train(out=".").err
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_a_model_stripped_for_sharing_is_not_overwritten(train, tmp_path):
    train()
    for name in ("checkpoint.safetensors", "metrics.jsonl"):
        (tmp_path / "run" / name).unlink()
    assert "choose a new --out" in train().err


def test_too_little_text_is_refused_and_leaves_the_folder_free(train, tmp_path):
    (tmp_path / "little").write_text("Too short.\n")
    refused = train(data=tmp_path / "little")
    assert refused.status == 2
    assert "1 line under min_words=3" in refused.err
    assert train().status == 0


def test_a_folder_in_use_or_with_anothers_record_is_refused(train, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "run.json").write_text('{"format": 1, "job": 7}')
    assert "not written by copydesk" in train(out="theirs").err
    assert [path.name for path in (tmp_path / "theirs").iterdir()] == ["run.json"]
    with FileLock(tmp_path / "run" / ".lock"):
        assert "another process is training there" in train().err
    assert train().status == 0


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_a_run_killed_in_any_of_its_writes_resumes_to_the_same_weights(
    train, tmp_path, monkeypatch
):
    replace, writes, settings = Path.replace, [], ("steps=4", "validate_every=2")

    def dying(draft, target):
        writes.append(target)
        if len(writes) == fatal:
            half = draft.read_bytes()[: draft.stat().st_size // 2]
            raise Killed(draft, half)
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", dying)
    fatal = 0
    train(*settings, out="whole")
    assert len(writes) > 12
    for fatal in range(1, len(writes) + 1):
        writes.clear()
        with pytest.raises(Killed) as death:
            train(*settings, out=f"{fatal}")
        Path.write_bytes(*death.value.args)  # A killed process tidies nothing away.
        assert train(*settings, out=f"{fatal}").status == 0
        for name in ("checkpoint.safetensors", "weights.safetensors"):
            ours, whole = (read_tensors(tmp_path / x / name)[0] for x in (f"{fatal}", "whole"))
            torch.testing.assert_close(ours, whole, rtol=0, atol=0)
        assert [row["step"] for row in metrics(tmp_path / f"{fatal}")] == [0, 2, 4]


@pytest.mark.slow
def test_a_process_that_is_really_killed_resumes_to_the_same_weights(train, news, tmp_path):
    flags = ["--out", tmp_path / "run", "--data", news, "--set=steps=60", "--set=validate_every=5"]
    command = [sys.executable, "-m", "copydesk", "train", "tiny", "--device=cpu", *flags]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
        next(line for line in process.stderr if line.startswith(b"step 10:"))
        process.kill()  # That line is printed just before the files are saved.
    assert "resuming at step" in train("steps=60", "validate_every=5").err
    train("steps=60", "validate_every=5", out="whole")
    assert_same_state(tmp_path / "run", tmp_path / "whole")


def test_a_full_disk_keeps_the_last_checkpoint(train, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    train("validate_every=3", out="whole")
    with monkeypatch.context() as patch:
        at_update(patch, 4, lambda: patch.setattr(os, "fsync", full))
        failed = train("validate_every=3")
    assert failed.status == 2
    assert "No space left" in failed.err
    assert not list((tmp_path / "run").glob("*.partial"))
    assert "resuming at step 3" in train().err
    assert_same_state(tmp_path / "run", tmp_path / "whole")


def test_weights_that_blow_up_in_the_last_step_are_not_saved(train, tmp_path):
    train()
    before = (tmp_path / "run" / "checkpoint.safetensors").read_bytes()
    update = loop.update

    def ruinous(learner, *rest):
        result = update(learner, *rest)
        learner.model.output.bias.data.fill_(torch.nan)
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop, "update", ruinous)
        assert "not finite at step 7" in train("steps=7").err
    assert (tmp_path / "run" / "checkpoint.safetensors").read_bytes() == before


def test_validation_writes_what_a_line_gives_alone_and_in_a_batch(tiny_model):
    best = min(
        (row for row in metrics(tiny_model) if "samples" in row), key=lambda r: r["held_out_loss"]
    )
    sources, outputs = map(list, zip(*best["samples"], strict=True))
    how = {"ratio": 2 / 3, "beam": 1, "model": tiny_model}
    assert outputs == copydesk.compress(sources, **how)
    assert outputs == [copydesk.compress(source, **how)[0] for source in sources]


def test_the_toy_recipe_needs_no_text_and_learns(train, tmp_path):
    assert "kept 20,000 sentences" in train("steps=60", recipe="toy", data=None).err
    first, *_, last = metrics(tmp_path / "run")
    assert last["held_out_loss"] < 0.7 * first["held_out_loss"]


@pytest.mark.parametrize(
    ("names", "damage", "message"),
    [
        (["corpus/corpus.json"], lambda data: data[:-9], "corpus: missing, cut off or damaged"),
        (["corpus/tokens.int32"], lambda data: data[:-8], "corpus: missing, cut off or damaged"),
        (["corpus/offsets.int64"], lambda data: b"", "corpus: missing, cut off or damaged"),
        (["run.json"], lambda data: data.replace(b": 1000", b": 0"), "validate_every must be"),
        (["config.json", "metrics.jsonl"], None, "cannot resume without config.json"),
    ],
)
def test_a_damaged_run_names_the_cause_and_keeps_its_checkpoint(
    train, tmp_path, names, damage, message
):
    train()
    before = (tmp_path / "run" / "checkpoint.safetensors").read_bytes()
    for path in ((tmp_path / "run" / name) for name in names):
        path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    assert message in train("steps=7").err
    assert (tmp_path / "run" / "checkpoint.safetensors").read_bytes() == before
