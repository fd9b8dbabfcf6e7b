"""Private internals are used in one folder, are listed, and may go missing."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import copydesk
from copydesk.kernels import dispatch
from copydesk.kernels.support import internals, versions

ROOT = Path(copydesk.__file__).parent
SUPPORT = ROOT / "kernels" / "support"
PRIVATE = re.compile(
    r"torch[\w.]*\._[a-zA-Z]|from torch\S* import .*\b_|\._(base|version)\b"
    r"|numba\.core|llvmlite|\b_nrt\b|\bGOMP_|\bomp_"
)
CPU = torch.device("cpu")


def source(path):
    return path.read_text(encoding="utf-8")


def test_only_support_uses_private_internals():
    users = {path.parent for path in ROOT.rglob("*.py") if PRIVATE.search(source(path))}
    assert users == {SUPPORT}


def test_each_internal_that_is_used_is_listed():
    code = "".join(source(path) for path in SUPPORT.glob("*.py") if path.stem != "internals")
    used = set(re.findall(r"torch[\w.]*\._[a-zA-Z]\w*(?:\.tree_\w+)?", code))
    used |= {f"numba.core.{name}" for name in re.findall(r"cgutils\.\w+", code)}
    assert len(used) > 15
    assert used <= {*internals.TORCH, *internals.ONEDNN, *internals.NUMBA}


@pytest.fixture
def unprobed():
    caches = internals.probe, versions.marks_work, dispatch._say_once
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def test_this_installation_passes(unprobed, capsys):
    assert dispatch.choose_backend("auto", CPU) == "cpu"
    assert internals.without_reference_counts()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "stand_in", "cause"),
    [
        ("torch.cpu._is_avx2_supported", None, "_is_avx2_supported is missing"),
        ("numba.core.cgutils.for_range", None, "for_range is missing"),
        ("torch._C._is_cow_tensor", lambda x: True, "do not show a write"),
    ],
)
def test_a_failed_probe_means_the_reference_kernels(
    unprobed, monkeypatch, capsys, name, stand_in, cause
):
    monkeypatch.setattr(name, stand_in)
    assert [dispatch.with_fastest_products("auto", CPU, x) for x in (0, 1)] == ["reference"] * 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "reference kernels" in line and cause in line
    with pytest.raises(copydesk.InputError, match=cause):
        dispatch.choose_backend("cpu", CPU)


WITHOUT_INTERNALS = """
import sys, torch
del torch._C._is_cow_tensor, torch._lazy_clone, torch.cpu._is_avx512_bf16_supported
from copydesk.cli.main import main
sys.exit(main(sys.argv[1:]))
"""


def test_a_command_works_without_them():
    model = ROOT.parent / "tests" / "models" / "format1" / "compressor"
    flags = ["--words=5", "--device=cpu", f"--model={model}"]
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_INTERNALS, "compress", *flags],
        input="The union closed the harbour in Belisa after a storm.",
        capture_output=True,
        text=True,
        cwd=ROOT.parent,
    )
    assert done.stdout == "The union closed the harbour.\n", done.stderr
    (line,) = done.stderr.splitlines()
    assert line.startswith("copydesk: using the slower reference kernels")
