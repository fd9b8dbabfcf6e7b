import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import copydesk.kernels

pytest.importorskip("triton")


@pytest.fixture(scope="module")
def report(request):
    environment = {k: v for k, v in os.environ.items() if k != "TRITON_INTERPRET"}
    command = [sys.executable, "-m", "tests.kernels.compile_report"]
    return json.loads(
        subprocess.check_output(command, env=environment, cwd=request.config.rootpath)
    )


@pytest.mark.parametrize("sm", [80, 90])
def test_every_kernel_compiles_without_spills(report, sm):
    rows = [row for row in report["kernels"] if row["sm"] == sm]
    written = {
        f"{path.parent.name}.{line[4:].partition('(')[0]}"
        for path in Path(copydesk.kernels.__file__).parent.glob("*/triton.py")
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.startswith("def ") and "_kernel(" in line
    }
    assert {row["kernel"] for row in rows} == written
    assert [row for row in rows if row["spilled_bytes"]] == []


def test_lengths_cause_no_new_compilations(report):
    # Five for the LSTM, one for the loss, and attention's three in each of three tile sizes.
    assert report["variants_over_lengths_5_to_60"] == 5 + 1 + 3 * 3


def test_attention_in_bfloat16_uses_tensor_cores(report):
    rows = [r for r in report["kernels"] if r["kernel"].startswith("attention.")]
    assert {(r["types"], r["tensor_cores"]) for r in rows} == {("*bf16", True), ("*fp32", False)}
    assert max(row["shared_bytes"] for row in rows) <= 99 * 1024  # The least of any such card.
