import importlib
import importlib.util
import io
import os
import sys
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import pytest
from hypothesis import settings

from copydesk.cli.main import main

# torch, and all that needs it, is imported where it is used: tests/noise runs without it.
if TYPE_CHECKING:
    import torch

# The same examples on every run. `make properties` draws new ones, and twenty times as many.
settings.register_profile("thorough", deadline=None, derandomize=False, max_examples=2000)
settings.register_profile("default", deadline=None, derandomize=True)
settings.load_profile("default")


def has_gpu():
    import torch

    return torch.cuda.is_available()


def pytest_collectstart(collector):
    """Set torch up, before a file of tests is imported."""
    if isinstance(collector, pytest.Module) and collector.path.parent.name != "noise":
        import torch

        # Without a GPU, Triton's kernels run in its interpreter. This must be set before they load.
        if not has_gpu():
            os.environ["TRITON_INTERPRET"] = "1"
        # The models here are tiny, and a second thread only waits.
        torch.set_num_threads(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def seeded():
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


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
    device: "torch.device"
    launches: Counter  # of Triton kernels, by "operation.kernel"

    def check_launched(self, *kernels):
        """Guards against comparing the reference with itself."""
        assert set(self.launches) == (set(kernels) if self.name == "triton" else set())


@pytest.fixture(params=["reference", "cpu", "triton"])
def backend(request, monkeypatch):
    import torch

    from tests.support import threads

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
    on_gpu = request.param == "triton" and has_gpu()
    with threads(2 if request.param == "cpu" else 1):
        yield Backend(request.param, torch.device("cuda" if on_gpu else "cpu"), launches)


@pytest.fixture
def half(backend):
    """bfloat16, but for Triton's interpreter, where it is unsound."""
    import torch

    interpreted = backend.name == "triton" and backend.device.type == "cpu"
    return torch.float16 if interpreted else torch.bfloat16


@pytest.fixture(params=["single", "half"])
def dtype(request, half):
    import torch

    return half if request.param == "half" else torch.float32


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    from tests.support import made_up_news

    path = tmp_path_factory.mktemp("text") / "news.txt"
    path.write_text("\n".join(made_up_news(600)) + "\n")
    return path


@pytest.fixture(scope="session")
def tiny_model(news, tmp_path_factory):
    """The folder of a finished run of the tiny recipe."""
    from copydesk.train.run import run
    from copydesk.train.tasks import Materials

    folder = tmp_path_factory.mktemp("tiny")
    run("tiny", folder, Materials([str(news)]), ["steps=450"], device="cpu", say=lambda _: None)
    return folder
