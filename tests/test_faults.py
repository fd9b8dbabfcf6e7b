"""Damaged files, huge words, closed pipes and threads, across the package."""

import contextlib
import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import copydesk
from copydesk import InputError
from copydesk.bpe import BPE
from copydesk.eval import corpus_bleu, corpus_rouge
from copydesk.eval.sheets import Item, read_scores
from copydesk.text.exports import Choices, read_export, read_groups
from copydesk.text.vocabulary import Vocabulary, read_vectors
from tests.models.test_folder import FORMAT_1
from tests.support import made_up_news, threads

ROOT = Path(__file__).parent.parent
LINE = "The union closed the harbour on Monday after a storm."
PIECES = [
    *b'\n \t\r",;:{}[]\\0\xff\x00-',
    b"nan",
    b"1e99",
    b"9" * 30,
    b"null",
    b"\\ud800",
    b"[" * 2000,
]


@st.composite
def damaged(draw, data):
    """With a few pieces cut out, put in or doubled."""
    for _ in range(draw(st.integers(1, 3))):
        at, size = draw(st.integers(0, len(data))), draw(st.integers(0, 12))
        piece = draw(
            st.sampled_from([b"", data[at : at + size] * 2, *PIECES]) | st.binary(max_size=3)
        )
        data = data[:at] + (bytes([piece]) if isinstance(piece, int) else piece) + data[at + size :]
    return data


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "given"

    def write(data):
        path.write_bytes(data)
        return path

    return write


@contextlib.contextmanager
def a_result_or_an_error_that_names(name):
    try:
        yield
    except InputError as error:
        assert name in str(error)


@given(
    damaged((ROOT / "tests/bpe/format-1.codes").read_bytes())
    | damaged(b"#version: 0.2\nl o\nlo w</w>\n")
)
def test_any_codes(file, data):
    with a_result_or_an_error_that_names("given"):
        bpe = BPE.load(file(data))
        assert bpe.decode(bpe.encode("a low flood")) == "a low flood"


@given(damaged(b"2 3\nthe 0.5 -1 2e-3\nflood 1 2 3\n"))
def test_any_vectors(file, data):
    with a_result_or_an_error_that_names("given"):
        covered, vectors = read_vectors(file(data), Vocabulary(["the", "flood"]))
        assert covered.sum() == len(vectors) and torch.tensor(vectors).isfinite().all()


POSTS = [
    b'created_at,text,url\n2024-03-01T10:00Z,"Dam, 4 dead",http://a.example\n1/2/24 3pm,Hi,\n',
    b'{"data": [{"id": "1", "text": "RT @a: Dam", "created_at": "2024-03-01T10:00:00Z",'
    b' "referenced_tweets": [{"type": "retweeted", "id": "2"}]}],'
    b' "includes": {"tweets": [{"id": "2", "text": "Dam bursts"}]}}\n',
    b'{"content": "<p>Dam &amp; road</p>", "reblog": null, "created_at": 1709287200}\n',
    b'window.YTD.tweets.part0 = [{"tweet": {"full_text": "Dam bursts"}}]',
    b'{"tweets": ["Dam bursts", "4 dead"]}\n',
]


@given(st.one_of(*map(damaged, POSTS)))
def test_any_posts(file, data):
    with a_result_or_an_error_that_names("given"):
        assert all(
            isinstance(t, str)
            for g in read_groups(file(data), Choices(), False, print)
            for t in g.texts
        )
    with a_result_or_an_error_that_names("given"):
        assert all(isinstance(post.text, str) for post in read_export(file(data)).posts)


@given(damaged(b'code,text,score (grammar)\nbb,"Dam, burst",4\ngg,Hi,\n'))
def test_any_rating_sheet(data):
    items, lines = dict.fromkeys(["bb", "gg"], Item("grammar", "a", 1)), data.decode("latin-1")
    with a_result_or_an_error_that_names("given"):
        assert {s for _, s in read_scores(lines.split("\n"), "given", items)} <= {
            None,
            *range(1, 6),
        }


@pytest.fixture(scope="module", params=["compressor", "pruner", "writer"])
def model(request, tmp_path_factory):
    path = shutil.copytree(FORMAT_1 / request.param, tmp_path_factory.mktemp("fuzz") / "given")
    return path, (path / "config.json").read_bytes()


VALUES = st.sampled_from([0, 1, 3, -1, 10**5, 10**30, 0.5, True, False, None, "", "glove", [], {}])


@given(st.data())
def test_any_config(model, data):
    path, whole = model
    changes = st.dictionaries(
        st.sampled_from([*json.loads(whole), "new"]), VALUES, min_size=1, max_size=2
    )
    changed = changes.map(lambda change: json.dumps(json.loads(whole) | change).encode())
    (path / "config.json").write_bytes(data.draw(changed | damaged(whole)))
    with a_result_or_an_error_that_names("given"):
        loaded = copydesk.load(path, "cpu", "reference")
        with contextlib.suppress(InputError):  # Such as a style that it no longer has.
            assert isinstance(copydesk.trace(loaded, LINE).output, str)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("name", ["weights.safetensors", "checkpoint.safetensors", "config.json"])
def test_loading_never_runs_code(cli, tmp_path, name):
    run = shutil.copytree(FORMAT_1 / "compressor", tmp_path / "run")
    (run / name).write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    assert "damaged" in cli("train", "tiny", "--out", run).err
    assert not (tmp_path / "sprung").exists()


def test_loading_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    for kind in ("compressor", "pruner", "writer"):
        copydesk.load(FORMAT_1 / kind)
    assert torch.get_rng_state().equal(before)


@pytest.mark.parametrize("unit", ["a", "1", ".", "1,", "a.", "a-", "'", "(", "\u0301", " "])
@pytest.mark.slow
def test_a_megabyte_long_word_is_not_quadratic(cli, unit):
    """If anything were, this would run for hours."""
    line = f"The storm hit x{unit * (1_000_000 // len(unit))}x on Monday."
    assert corpus_rouge([line], [line]).rouge1.f1 == corpus_bleu([line], [line]).score == 100
    assert cli("noise", "spelling", stdin=line).status == 0
    assert "storm" in copydesk.compress(line, words=4)[0]
    for command in ("write", "brief", "merge"):
        assert "10,000" in cli(command, stdin=line).err


def test_nesting_past_the_limit_is_refused(cli):
    for depth in (200, 100_000):
        refused = cli("brief", stdin='{"data": ' * depth + '{"text": "a"}' + "}" * depth)
        assert refused.status == 2 and "deep" in refused.err


def test_a_group_past_the_limit_is_refused(cli):
    assert "the limit is 100,000" in cli("write", stdin="Dam bursts\n" * 100_001).err
    with pytest.raises(InputError, match="the limit is 100,000"):
        copydesk.merge(["A dam burst."] * 100_001)


@pytest.mark.parametrize(
    "command", ["noise bigram", "restyle", "trace --json", "score rouge - given --per-sentence"]
)
@pytest.mark.slow
def test_a_closed_pipe_is_quiet(file, command):
    path = file(f"{LINE}\n".encode())
    argv, pipe = [sys.executable, "-m", "copydesk", *command.split()], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, cwd=path.parent) as process:
        process.stdout.close()
        process.stdin.write(path.read_bytes())
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.slow
def test_the_python_functions_from_several_threads():
    lines, bpe = made_up_news(8), BPE.learn(made_up_news(100), 300)
    posts = list(read_export(ROOT / "examples/event.csv").posts)
    calls = [
        lambda: copydesk.compress(lines),
        lambda: copydesk.compress(lines, model="dae"),
        lambda: copydesk.compress(lines, model=FORMAT_1 / "compressor"),
        lambda: copydesk.restyle(lines, "tweet"),
        lambda: copydesk.merge(lines[:3]),
        lambda: copydesk.write(["Flood kills 12 in Peru", "3k homeless"]),
        lambda: copydesk.brief(posts),
        lambda: copydesk.trace("dae", LINE).passes[0].candidates,
        lambda: bpe.encode_batch(lines * 1000),
        lambda: corpus_rouge(lines * 1000, lines[::-1] * 1000),
    ]
    with threads(2), ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda call: call(), [call for call in calls for _ in range(3)]))
        assert together == [result for call in calls for result in [call()] * 3]
