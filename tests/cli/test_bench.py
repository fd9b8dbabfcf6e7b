"""That the races run and check their results. Their speed is never asserted."""

import json
import sys
from timeit import timeit

import pytest
import torch

from copydesk.bpe import BPE
from copydesk.dae import recipes
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.batches import Pairs
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.loss import translation
from copydesk.rewriter.model import RewriterConfig
from copydesk.study import arena, bench
from copydesk.study.peers.stock_transformer import StockRewriter
from copydesk.study.peers.transformer import Bart
from copydesk.study.races import kernels, lstm, transformer
from tests.support import assert_near, made_up_news

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def shrunk(monkeypatch):
    text = bench.generated_text(600)
    monkeypatch.setattr(bench, "generated_text", lambda seed: text)
    monkeypatch.setattr(arena, "LEAST_SECONDS", 0)
    monkeypatch.setattr(arena, "seconds", lambda work, calls=1: timeit(work, number=calls))
    monkeypatch.setattr(kernels, "ATTENTION_SHAPES", [(3, 2, 32)])
    monkeypatch.setattr(kernels, "CROSS_ENTROPY_SHAPES", [(9, 8, 50)])
    small = RewriterConfig(32, 2, 64, encoder_layers=1, decoder_layers=1, dropout=0)
    sizes = {"VOCABULARY": 400, "DECODING_BATCHES": (3,), "FEWEST": 3, "TRAINING_BATCH": 4}
    for name, value in ({"SMALL": small, "PAPER": small} | sizes).items():
        monkeypatch.setattr(transformer, name, value)
    recipe = recipes.paper().change(["hidden=16", "width=8", "vocabulary=300", "batch=8"])
    monkeypatch.setattr(recipes, "paper", lambda: recipe)
    monkeypatch.setattr(recipes, "small", lambda: recipe)


@pytest.mark.parametrize("name", bench.RACES)
def test_rows(cli, name):
    rows = json.loads(cli("bench", "--json", "--only", name, "--rounds", 1).out)
    assert rows
    for row in rows:
        assert row["name"] == name
        assert row["peer"]
        assert row["device"]
        assert row["speedup"] == pytest.approx(row["ours"] / row["theirs"])
        assert bool(row["roofline"]) == (
            name in ("attention", "cross-entropy", "countdown-decoder")
        )


def test_the_stock_transformer_that_a_gpu_races_equals_ours():
    subwords = Subwords(BPE.learn(made_up_news(200), 330))
    on_cpu = arena.Arena([], torch.device("cpu"), "cpu", 1, print)
    model = transformer._untrained(transformer.SMALL, subwords, on_cpu).eval()
    sources = subwords.encode(made_up_news(4))
    batch = Pairs(sources, [0] * 4, sources[::-1], [0] * 4, [False] * 4)
    for peer in (StockRewriter(model), Bart(model).eval()):
        assert_near(peer.loss(sources, sources[::-1]), translation(model, batch), torch.float32)
        assert peer.greedy(sources, 9) == generate_ids(model, sources, 0, 0, limit=9)


def test_a_wrong_result_is_not_timed(cli, monkeypatch):
    right = lstm.reconstruction
    monkeypatch.setattr(lstm, "reconstruction", lambda *given: 1.1 * right(*given))
    status, out, _ = cli("bench", "--only", "lstm-train")
    assert "our result is not that of torch.nn" in status
    assert not out


def test_text_that_one_row_cannot_use_spoils_no_other(cli, tmp_path):
    (tmp_path / "text").write_text("the dam burst\nnobody was hurt\n")
    status, out, err = cli(
        "bench", "--only=lstm-decode,bleu", "--data", tmp_path / "text", "--json"
    )
    assert [row["name"] for row in json.loads(out)] == ["bleu"]
    assert status == 2 and "lstm-decode: the text has no line of 31 tokens" in err


def test_the_chart(cli, tmp_path):
    assert "must end in .png" in cli("bench", "--plot", tmp_path / "notes.txt").err
    cli("bench", "--only", "bleu", "--plot", tmp_path / "rows.svg")
    assert "bleu: " in (tmp_path / "rows.svg").read_text()


def test_peak_memory_sees_what_a_call_frees_again():
    found = arena.peak_megabytes(lambda: torch.ones(10**7).sum(), torch.device("cpu"))
    assert found == (pytest.approx(40, abs=8) if sys.platform == "linux" else None)


def test_a_missing_peer_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "bleuscore", None)
    assert "its peer bleuscore is not installed" in cli("bench", "--only", "bleu").err


def test_the_other_peers_run_without_a_missing_one(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "rustbpe", None)
    _, out, err = cli("bench", "--only", "bpe-learn")
    assert "its peer rustbpe is not installed" in err
    assert "tokenizers" in out


def test_an_unknown_row_is_named(cli):
    assert "no row is named warp" in cli("bench", "--only", "warp").err
