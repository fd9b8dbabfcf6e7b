import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import copydesk.kernels
from tests import on_gpu

pytestmark = pytest.mark.slow

pytest.importorskip("triton")


def python(*arguments):
    """In a process of its own, since this one has loaded the kernels into the interpreter."""
    environment = {k: v for k, v in os.environ.items() if k != "TRITON_INTERPRET"}
    return subprocess.check_output(
        [sys.executable, *map(str, arguments)], env=environment, text=True
    )


def profile(*flags):
    return json.loads(python("-m", "copydesk", "profile", "kernels", "--json", *flags))


@pytest.mark.parametrize("sm", [80, 90])
def test_every_kernel_compiles_without_spills(sm, tmp_path):
    rows = profile("--sm", sm, "--ptx", tmp_path)
    written = {
        f"{path.parent.name}.{line[4:].partition('(')[0]}"
        for path in Path(copydesk.kernels.__file__).parent.glob("*/triton.py")
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.startswith("def ") and "_kernel(" in line
    }
    assert {row["kernel"] for row in rows} == written
    assert [row for row in rows if row["spilled_bytes"]] == []
    assert max(row["shared_bytes"] for row in rows) <= 99 * 1024  # The least of any such card.
    on_tensor_cores = {
        (r["kernel"].partition(".")[0], r["dtype"]) for r in rows if r["tensor_cores"]
    }
    assert on_tensor_cores == {("attention", "bf16")}
    dumped = [path.read_text() for path in tmp_path.glob("*.ptx")]
    assert [f".target sm_{sm}" in ptx for ptx in dumped] == [True] * len(rows)


def test_lengths_cause_no_new_compilations():
    program = """
import torch
from copydesk.study.resources import LAUNCHES, variants
launches = (f("cpu", torch.bfloat16, n) for f in LAUNCHES.values() for n in range(5, 61))
print(len(variants(launches)))
"""
    # Five for the LSTM, one for the loss, and attention's three for two models in two tile sizes.
    assert int(python("-c", program)) == 5 + 1 + 3 * 2 * 2


def test_a_sweep_changes_what_is_compiled():
    rows = [
        row for row in profile("--sweep", "--only", "cross_entropy") if "BLOCK" in row["setting"]
    ]
    assert [row["default"] for row in rows] == [False, True, False]
    assert rows[0]["registers"] < rows[2]["registers"]


def test_the_gpu_script_records_every_step_however_it_ends(tmp_path):
    steps = {
        "hangs": (["-c", "import time; time.sleep(60)"], 0.1),
        "fails": (["-c", "exit('no card')"], 60),
        "rows": (["-c", "print([1, 2])", "--json"], 60),
    }
    assert not on_gpu.run_all(steps, "a card", tmp_path / "results.json")
    hangs, fails, rows = json.loads((tmp_path / "results.json").read_text())["steps"].values()
    assert (fails["log"].strip(), hangs["status"], rows["rows"]) == (
        "no card",
        "out of time",
        [1, 2],
    )
