"""The package as users get it, and the docs' commands as they stand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


def run(*command, cwd, check=True, **variables):
    inherited = {k: v for k, v in os.environ.items() if k != "TRITON_INTERPRET"}
    environment = inherited | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, text=True, **pipes)
    assert not (check and done.returncode), done.stdout
    return done


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def clone(tmp_path):
    left_out = shutil.ignore_patterns(".*", "runs", "build", "dist", "*.egg-info")
    return shutil.copytree(ROOT, tmp_path / "clone", ignore=left_out)


# No triton, no network, and nothing of the checkout.
ISOLATED = """
import socket, sys
sys.modules["triton"] = socket.socket.connect = socket.getaddrinfo = None
import copydesk
from copydesk.cli.main import main
assert copydesk.__file__.startswith(sys.argv[1])
sys.exit(max(main(c.split()) for c in ("compress news.txt", "write tweets.txt", "brief event.csv")))
"""


def test_a_wheel_and_a_git_url_install_what_runs_offline_with_nowhere_to_write(clone, tmp_path):
    shutil.copy(ROOT / ".gitignore", clone)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.com"
    for arguments in ("init", "add --all", "commit --no-gpg-sign --message=all"):
        run(*git, *arguments.split(), cwd=clone)
    pip, offline = (
        (sys.executable, "-m", "pip"),
        ("--no-deps", "--no-index", "--no-build-isolation"),
    )
    run(*pip, "wheel", *offline, clone, cwd=tmp_path)
    sources = {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+{clone.as_uri()}"}
    installed = {}
    for name, source in sources.items():
        run(*pip, "install", *offline, "--no-compile", "--target", name, source, cwd=tmp_path)
        files = (path for path in (tmp_path / name / "copydesk").rglob("*") if path.is_file())
        installed[name] = {str(p.relative_to(tmp_path / name)): p.read_bytes() for p in files}
    assert installed["wheel"] == installed["git"]
    assert "copydesk/py.typed" in installed["wheel"]
    assert list((tmp_path / "wheel").glob("*.dist-info/**/LICENSE"))

    # Permissions do not stop root, but a file where a folder should be does.
    for package in (tmp_path / "wheel").rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], os.devnull) | {"NUMBA_CACHE_DIR": ""}
    where, outside = (
        str(tmp_path / "wheel"),
        shutil.copytree(ROOT / "examples", tmp_path / "outside"),
    )
    out = run(
        sys.executable, "-c", ISOLATED, where, cwd=outside, PYTHONPATH=where, **nowhere
    ).stdout
    assert all(part in out for part in ("A cargo ship", "A ferry sank", "unverified social media"))


def test_the_readmes_commands_print_what_it_shows():
    (console,) = blocks("README.md", "console")
    examples = re.findall(r"^\$ (.*<<END\n(?s:.*?)\nEND|.*)\n((?:(?!\$ ).*\n)*)", console, re.M)
    assert len(examples) >= 3
    for command, shown in examples:
        assert run("bash", "-c", command, cwd=ROOT, PYTHONUNBUFFERED="1").stdout == shown
    for target in re.findall(r"\bmake ([\w-]+)", (ROOT / "README.md").read_text("utf-8")):
        run("make", "--dry-run", target, cwd=ROOT)
    assert "A ferry sank" in run(sys.executable, "examples/demo.py", cwd=ROOT).stdout


@pytest.mark.parametrize(
    "page", ["README.md", "docs/study.md", "docs/compress.md", "docs/write.md"]
)
def test_python_in_the_docs_runs(page):
    assert blocks(page, "python")
    for block in blocks(page, "python"):
        exec(block, {})


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("copydesk/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            headings = re.findall(
                r"^#+ (.*)", (page.parent / (path or page.name)).read_text("utf-8"), re.M
            )
            anchors = {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
            assert anchor in {"", *anchors}, (page, path, anchor)


def change(clone, number):
    (clone / "change.diff").write_text(blocks("docs/tutorials.md", "diff")[number])
    run("git", "apply", "--unidiff-zero", "change.diff", cwd=clone)


def test_the_tutorial_on_noise(clone):
    testing, *commands = blocks("docs/tutorials.md", "sh")[0].splitlines()
    change(clone, 0)
    assert (
        "'shuffle_trigrams'"
        in run("bash", "-c", f"{testing} -k draws", cwd=clone, check=False).stdout
    )
    change(clone, 1)
    for command in (testing, *commands):
        run("bash", "-c", command.replace("train toy", "train toy --set steps=3"), cwd=clone)
    assert (clone / "runs/shuffles.png").stat().st_size


def test_the_tutorial_on_kernels(clone):
    pytest.importorskip("triton")
    command = "bash", "-c", blocks("docs/tutorials.md", "sh")[1]
    change(clone, 2)
    out = run(*command, cwd=clone).stdout
    assert all(part in out for part in (" passed", "BLOCK=16384", "linear + cross_entropy"))
    kernel = clone / "copydesk/kernels/cross_entropy/triton.py"
    kernel.write_text(kernel.read_text().replace("log_all) - tl.where", "log_all) + tl.where"))
    broken = run(*command, cwd=clone, check=False)
    assert broken.returncode and "== Time" not in broken.stdout
