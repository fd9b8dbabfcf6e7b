import importlib
import importlib.util
import io
import os
import sys
from collections import Counter
from typing import NamedTuple

import pytest
import torch
from hypothesis import settings

from copydesk.cli.main import main
from copydesk.train.run import run
from copydesk.train.tasks import Materials
from tests.support import made_up_news, threads

# Without a GPU, Triton's kernels run in its interpreter. This must be set before they load.
if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"
# The models here are tiny, and a second thread only waits.
torch.set_num_threads(1)

# The same examples on every run. `make properties` draws new ones, and twenty times as many.
settings.register_profile("thorough", deadline=None, derandomize=False, max_examples=2000)
settings.register_profile("default", deadline=None, derandomize=True)
settings.load_profile("default")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process: cli("score", "rouge", hyp, ref, stdin=b"...")."""

    def run(*argv, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = main([str(argument) for argument in argv])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


class Backend(NamedTuple):
    name: str
    device: torch.device
    launches: Counter  # of Triton kernels, by "operation.kernel"

    def check_launched(self, *kernels):
        """Guards against comparing the reference with itself."""
        assert set(self.launches) == (set(kernels) if self.name == "triton" else set())


@pytest.fixture(params=["reference", "cpu", "triton"])
def backend(request, monkeypatch):
    launches = Counter()
    if importlib.util.find_spec("triton"):
        from triton.runtime.jit import KernelInterface

        launcher = KernelInterface.__getitem__

        def counting(kernel, grid):
            launches[f"{kernel.fn.__module__.split('.')[-2]}.{kernel.fn.__name__}"] += 1
            return launcher(kernel, grid)

        monkeypatch.setattr(KernelInterface, "__getitem__", counting)
    elif request.param == "triton":
        pytest.skip("Triton runs on Linux only")
    on_gpu = request.param == "triton" and torch.cuda.is_available()
    with threads(2 if request.param == "cpu" else 1):
        yield Backend(request.param, torch.device("cuda" if on_gpu else "cpu"), launches)


@pytest.fixture
def half(backend):
    """bfloat16, but for Triton's interpreter, where it is unsound."""
    interpreted = backend.name == "triton" and backend.device.type == "cpu"
    return torch.float16 if interpreted else torch.bfloat16


@pytest.fixture(params=["single", "half"])
def dtype(request, half):
    return half if request.param == "half" else torch.float32


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "news.txt"
    path.write_text("\n".join(made_up_news(600)) + "\n")
    return path


@pytest.fixture(scope="session")
def tiny_model(news, tmp_path_factory):
    """The folder of a finished run of the tiny recipe."""
    folder = tmp_path_factory.mktemp("tiny")
    run("tiny", folder, Materials([str(news)]), ["steps=450"], device="cpu", say=lambda _: None)
    return folder
