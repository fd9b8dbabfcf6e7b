import ast
import subprocess
import sys
from pathlib import Path

import pytest

import copydesk

ROOT = Path(copydesk.__file__).parent
ORDER = """text english kernels bpe noise eval nn data dae rewriter editor pruner models news
    briefing prepare train study pages cli""".split()
STOCK = {"LSTM", "LSTMCell", "GRU", "GRUCell", "MultiheadAttention", "scaled_dot_product_attention"}


def nodes(package):
    for path in (ROOT / package).rglob("*.py"):
        yield from ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(package):
    for node in nodes(package):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


PACKAGES = sorted(path.parent.name for path in ROOT.glob("*/__init__.py"))


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_those_above_it(package):
    used = {name[1] for name in imports(package) if name[0] == "copydesk" and not is_a_list(name)}
    assert not used & set(ORDER[ORDER.index(package) + 1 :])


def is_a_list(name):
    """Lists of words import only each other, so even `text` may use them."""
    return name[1] == "english" and name[2] in ("cues", "function_words", "stops")


@pytest.mark.parametrize("package", ["text", "bpe", "noise", "eval"])
def test_text_packages_never_import_torch(package):
    assert not [name for name in imports(package) if name[0] == "torch" or "kernels" in name]


@pytest.mark.parametrize("package", sorted(set(PACKAGES) - {"eval", "study", "cli"}))
def test_scores_play_no_part_in_making_an_output(package):
    assert not [name for name in imports(package) if name[:2] == ["copydesk", "eval"]]


def test_the_tests_of_noise_run_without_torch():
    script = (
        "import sys, pytest; status = pytest.main(['tests/noise', '-k', 'drop_rate']);"
        "print(int(status), 'torch' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT.parent
    )
    assert done.stdout.splitlines()[-1] == "0 False"


def loaded_by(*packages):
    """Our modules that are loaded once each module of these packages is."""
    paths = (path for package in packages for path in (ROOT / package).rglob("*.py"))
    names = [".".join(path.relative_to(ROOT.parent).with_suffix("").parts) for path in paths]
    script = f"import sys, {', '.join(names)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT.parent)
    return [name.split(".") for name in loaded.split() if name.startswith("copydesk.")]


def test_inference_loads_no_training_code():
    training = """train training pretraining teacher recipe recipes examples batches collating
        objectives corpus spool store order""".split()
    loaded = loaded_by("models", "news", "briefing")
    assert ["copydesk", "dae", "decoding"] in loaded
    assert not [name for name in loaded if set(name) & set(training) and name[1] != "eval"]


def test_paper_a_loads_nothing_of_paper_b():
    assert not [name for name in loaded_by("dae") if name[1] in ("rewriter", "editor")]


@pytest.mark.parametrize("package", sorted(set(PACKAGES) - {"study"}))
def test_only_the_peers_use_stock_layers(package):
    assert not STOCK & {node.attr for node in nodes(package) if isinstance(node, ast.Attribute)}


@pytest.mark.parametrize(
    ("argv", "absent"),
    [
        (["--help"], "numpy"),
        (["compress", "--help"], "numpy"),
        (["train", "--help"], "numpy"),
        (["noise", "bigram"], "torch"),
        (["write", "--help"], "numpy"),
        (["brief", "--help"], "numpy"),
        (["trace", "--help"], "numpy"),
        (["profile", "--help"], "numpy"),
        (["rate", "--help"], "numpy"),
        (["plot", "tests/models/format1/writer"], "torch"),
        (["prepare", "words"], "torch"),
        (["compress"], "copydesk.train"),
        (["write"], "copydesk.train"),
    ],
)
@pytest.mark.slow
def test_commands_load_only_what_they_need(argv, absent):
    command = [sys.executable, "-X", "importtime", "-m", "copydesk", *argv]
    done = subprocess.run(
        command, input="a b c d", capture_output=True, text=True, check=True, cwd=ROOT.parent
    )
    assert absent not in {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
