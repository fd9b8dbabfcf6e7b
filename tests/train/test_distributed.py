"""Two processes under torchrun against one on the doubled batch."""

import json
import os
import socket
import subprocess
import sys

import pytest
import torch

from copydesk.data.tensor_files import read_tensors
from tests.trees import made_up_trees

pytestmark = pytest.mark.slow

# In float32 on any CPU, so that the two can be compared closely. A group that outlives its
# destruction aborts Python's exit only now and then, so every run looks for the group itself.
MAIN = """
import sys, torch, weakref
from copydesk.cli.main import main
torch.cpu._is_avx512_bf16_supported = lambda: False

def destroy(usual=torch.distributed.destroy_process_group):
    group = weakref.ref(torch.distributed.group.WORLD)
    usual()
    assert group() is None, "the group's threads are still running"

torch.distributed.destroy_process_group = destroy
{fault}
sys.stdout.write(f"{{main()}} ")
"""
FAULTS = {
    "interrupt": """
import signal
from copydesk.train import loop
def update(*given, usual=loop.update):
    signal.raise_signal(signal.SIGINT)
    return usual(*given)
loop.update = update
""",
    "garbage": """
import gc
from copydesk.train import loop
gc.disable()
def update(*given, usual=loop.update):
    cycle = [given]
    cycle.append(cycle)
    return usual(*given)
loop.update = update
""",
    "full disk": """
from copydesk.train import checkpoint
def save(folder, model, optimizer, progress, usual=checkpoint.save):
    if progress.step:
        raise OSError(28, "No space left on device")
    usual(folder, model, optimizer, progress)
checkpoint.save = save
""",
}
SETTINGS = {
    "tiny": ["steps=3"],
    "mlm-tiny": ["steps=3", "dropout=0"],
    "prune-tiny": ["steps=3"],
    "write-tiny": ["steps=9", "accumulate=2"],  # Every objective has its turn.
}


def torchrun(*arguments, fault="", statuses=(0, 0)):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        place = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *place]
    program = MAIN.format(fault=fault)
    command = [*launcher, "--no-python", sys.executable, "-c", program, *map(str, arguments)]
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | loopback, timeout=600
    )
    assert done.returncode == 0, done.stderr
    assert tuple(map(int, done.stdout.split())) == statuses, done.stderr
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


def test_all_processes_stop_together_and_one_process_can_go_on(cli, command, tmp_path):
    said = torchrun(*command("tiny", "two", "batch=4"), "--minutes=1e-9", fault=FAULTS["garbage"])
    assert "after 1 of 3 steps" in said
    assert "processes times accumulate must still be 2" in cli(*command("tiny", "two")).err
    assert cli(*command("tiny", "two", "accumulate=2")).status == 0
    cli(*command("tiny", "one", "batch=8"))
    assert_same_run(tmp_path / "two", tmp_path / "one")


def test_ctrl_c_saves_and_ends_every_process(cli, command):
    said = torchrun(*command("tiny", "two"), fault=FAULTS["interrupt"], statuses=(130, 130))
    assert said.count("saved at step 1") == 1
    assert "resuming at step 1" in cli(*command("tiny", "two", "accumulate=2")).err


def test_a_fault_of_the_main_process_is_told_once_and_the_others_leave_quietly(command):
    said = torchrun(*command("tiny", "two"), fault=FAULTS["full disk"], statuses=(2,))
    assert said.count("No space left") == 1 and "Traceback" not in said
