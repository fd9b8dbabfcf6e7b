"""Two processes under torchrun against one on the doubled batch."""

import json
import os
import socket
import subprocess
import sys

import pytest
import torch

from copydesk.models.folder import read_tensors
from tests.trees import made_up_trees

# In float32 on any CPU, so that the two can be compared closely.
MAIN = """
import sys, torch
torch.cpu._is_avx512_bf16_supported = lambda: False
from copydesk.cli.main import main
sys.exit(main())
"""
SETTINGS = {
    "tiny": ["steps=3"],
    "mlm-tiny": ["steps=3", "dropout=0"],
    "prune-tiny": ["steps=3"],
    "write-tiny": ["steps=9", "accumulate=2"],  # Every objective has its turn.
}


def torchrun(*arguments):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        place = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *place]
    command = [*launcher, "--no-python", sys.executable, "-c", MAIN, *map(str, arguments)]
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | loopback, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture
def command(news, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    (trees := tmp_path / "trees").write_text("".join(t.json() + "\n" for t in made_up_trees(60)))
    data = {"prune-tiny": [trees], "write-tiny": [f"tweet={news}", f"news={trees}"]}

    def arguments(recipe, out, *settings):
        sets = [f"--set={s}" for s in (*SETTINGS[recipe], "learning_rate=1e-4", *settings)]
        given = ["--out", tmp_path / out, "--device=cpu", "--data", *data.get(recipe, [news])]
        return ["train", recipe, *given, *sets]

    return arguments


def assert_same_run(first, second):
    logs = ([*map(json.loads, (f / "metrics.jsonl").open())][-1] for f in (first, second))
    ours, theirs = ([row[k] for k in ("step", "gradient_norm", "held_out_loss")] for row in logs)
    assert ours == pytest.approx(theirs, rel=1e-3)
    ours, theirs = (read_tensors(f / "checkpoint.safetensors")[0] for f in (first, second))
    assert ours.keys() == theirs.keys()
    for ending in ("/exp_avg", "/step", "weight"):
        a, b = (
            torch.cat([x[k].flatten() for k in ours if k.endswith(ending)]) for x in (ours, theirs)
        )
        assert (a - b).norm() <= 2e-3 * b.norm()


@pytest.mark.parametrize("recipe", SETTINGS)
def test_two_processes_match_one_on_the_doubled_batch(cli, command, tmp_path, recipe):
    assert torchrun(*command(recipe, "two", "batch=4")).count("2 processes") == 1
    cli(*command(recipe, "one", "batch=8"))
    assert_same_run(tmp_path / "two", tmp_path / "one")


def test_a_team_stops_together_and_one_process_can_go_on(cli, command, tmp_path):
    assert "after 1 of 3 steps" in torchrun(*command("tiny", "two", "batch=4"), "--minutes=1e-9")
    assert "processes times accumulate must still be 2" in cli(*command("tiny", "two")).err
    assert cli(*command("tiny", "two", "accumulate=2")).status == 0
    cli(*command("tiny", "one", "batch=8"))
    assert_same_run(tmp_path / "two", tmp_path / "one")
