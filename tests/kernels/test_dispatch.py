"""What "auto" takes on machines that are pretended here."""

import shutil
from unittest.mock import Mock

import pytest
import torch

from copydesk import InputError
from copydesk.kernels import dispatch
from copydesk.kernels.attention import Plan, Segments
from copydesk.kernels.dispatch import INT16, choose_backend, choose_device, with_fastest_products
from copydesk.kernels.support import cards, internals
from tests.support import threads

CPU, CUDA, MPS = map(torch.device, ["cpu", "cuda", "mps"])


@pytest.fixture(autouse=True)
def unprobed():
    caches = cards.unsuitable, cards.launch_fault, internals.openmp_library, dispatch._say_once
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.fixture
def driver(monkeypatch, tmp_path):
    """An sm_80 card, with a compiler that accepts anything. Gives Triton's driver for it."""
    triton = pytest.importorskip("triton")
    compiler = tmp_path / "gcc"
    compiler.write_text("#!/bin/sh\nexit 0\n")
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setattr(torch.version, "hip", None)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (8, 0))
    monkeypatch.setattr(triton.runtime, "driver", Mock())
    return triton.runtime.driver.active


def assert_falls_back(capfd, cause):
    for device in (CUDA, torch.device("cuda:0"), CUDA):
        assert choose_backend("auto", device) == "reference"
    (line,) = capfd.readouterr().err.splitlines()
    assert "reference kernels" in line and cause in line


def assert_cannot_run(capfd, cause):
    assert_falls_back(capfd, cause)
    with pytest.raises(InputError, match=cause):
        choose_backend("triton", CUDA)


def test_a_whole_cuda_machine_takes_triton_in_silence(driver, capfd):
    assert [choose_backend(name, CUDA) for name in ("auto", INT16)] == ["triton"] * 2
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_a_compiler_is_found_on_the_path(driver, monkeypatch, tmp_path, name):
    (tmp_path / "gcc").rename(tmp_path / name)
    monkeypatch.delenv("CC")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert choose_backend("auto", CUDA) == "triton"


def test_no_compiler(driver, monkeypatch, capfd, tmp_path):
    monkeypatch.delenv("CC")
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    assert_cannot_run(capfd, "needs a C compiler")


@pytest.mark.skipif(not shutil.which("gcc"), reason="no C compiler")
def test_no_python_headers(driver, monkeypatch, capfd, tmp_path):
    for name in ("CC", "CPATH", "C_INCLUDE_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(cards.sysconfig, "get_path", lambda *_: str(tmp_path))
    assert_cannot_run(capfd, "cannot read Python.h")
    (tmp_path / "Python.h").touch()
    cards.launch_fault.cache_clear()
    assert choose_backend("auto", CUDA) == "triton"


def test_a_driver_that_does_not_start(driver, capfd):
    driver.get_current_target.side_effect = AssertionError("no libcuda.so\nLook elsewhere.")
    assert_cannot_run(capfd, "no libcuda.so")


def test_a_card_before_sm_80(driver, monkeypatch, capfd):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (7, 5))
    assert_falls_back(capfd, "this card is sm_75")
    assert choose_backend("triton", CUDA) == "triton"


def test_rocm(driver, monkeypatch, capfd):
    monkeypatch.setattr(torch.version, "hip", "6.4")
    assert_falls_back(capfd, "ROCm")
    assert choose_backend("triton", CUDA) == "triton"


@pytest.mark.parametrize("hip", [None, "6.4"])
def test_attention_passes_only_options_that_the_cards_compiler_knows(monkeypatch, hip):
    pytest.importorskip("triton")
    from triton.backends.amd.compiler import HIPOptions
    from triton.backends.nvidia.compiler import CUDAOptions

    version, launch = dispatch.kernel("attention", "triton"), Mock()
    monkeypatch.setattr(torch.version, "hip", hip)
    monkeypatch.setattr(version, "forward_kernel", {(1, 2, 1): launch})
    x, side = torch.zeros(3, 2, 16), Segments.even(1, 3, CPU)
    version.forward(x, x, x, Plan(side, side))
    options = {name for name in launch.call_args.kwargs if name.islower()}
    assert options <= set((HIPOptions if hip else CUDAOptions).__dataclass_fields__)
    assert ("maxnreg" in options) == (hip is None)


def test_mps_is_taken_only_by_name(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    assert [choose_device(name) for name in ("auto", "mps")] == [CPU, MPS]


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(
    ("has_pool", "count", "expected"), [(True, 2, INT16), (False, 2, "cpu"), (False, 1, INT16)]
)
def test_one_thread_never_replaces_several(monkeypatch, training, has_pool, count, expected):
    monkeypatch.setattr(dispatch, "cpu_has", lambda instructions: instructions == "avx2")
    library = Mock(spec=internals.OPENMP if has_pool else internals.OPENMP[1:])
    monkeypatch.setattr(internals, "ctypes", Mock(CDLL=lambda path: library))
    with threads(count):
        assert with_fastest_products("auto", CPU, training) == expected
        assert with_fastest_products(INT16, CPU, training) == INT16


def test_a_backend_asked_for_by_name_never_falls_back(monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    assert [choose_backend("auto", device) for device in (CPU, MPS)] == ["cpu", "reference"]
    for name, device in [("triton", CPU), ("cpu", CUDA), ("fast", CPU)]:
        with pytest.raises(InputError, match=name):
            choose_backend(name, device)
    with pytest.raises(InputError, match="no device 'cuda:99'"):
        choose_device("cuda:99")
