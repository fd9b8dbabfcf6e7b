import json

import pytest
import torch

from copydesk.kernels.dispatch import INT16, kernel
from copydesk.rewriter.model import Rewriter, RewriterConfig
from copydesk.study.profiling import profile
from tests.rewriter.test_model import SUBWORDS


@pytest.mark.parametrize("backend", ["reference", "cpu", INT16])
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.slow
def test_flops_are_those_of_the_layers_shapes_forward_and_backward(backend, training):
    E, F, N = 128, 256, 72
    model = Rewriter(
        RewriterConfig(E, 2, F, dropout=0, encoder_layers=1, decoder_layers=0), SUBWORDS
    )
    model.backend, text = backend, model.framed([[7] * (N - 2)], [0])
    unmarked = kernel("attention", backend).forward

    def work():
        with torch.set_grad_enabled(training):
            total = model.encode(text).sum()
        if training:
            total.backward()

    found, times = profile(model, work), 3 if training else 1
    assert found.layers["encoder.0"].flops == times * 2 * N * 2 * E * F
    assert found.layers["encoder.0.attention"].flops == times * (2 * N * 4 * E * E + 4 * N * N * E)
    assert found.kernels["attention.forward"].flops == 4 * N * N * E
    assert found.layers["encoder.0"].bytes >= 2 * 4 * N * F
    layers, kernels = (
        sum(use.seconds for use in x.values()) for x in (found.layers, found.kernels)
    )
    assert layers == pytest.approx(kernels)
    assert kernel("attention", backend).forward is unmarked


def test_training_with_a_chrome_trace(cli, tmp_path):
    result = cli("profile", "train", "--recipe=tiny", "--chrome", tmp_path / "trace.json", "--json")
    found = json.loads(result.out)
    assert {"encoder.rightward.0", "decoder", "loss", "optimizer"} <= set(found["layers"])
    assert "lstm_cell.backward" in found["kernels"]
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert {"layer decoder", "kernel lstm_cell.forward"} <= {event.get("name") for event in events}


@pytest.mark.parametrize(("model", "layer"), [("dae", "decoder "), ("write", "decoder.1.cross ")])
@pytest.mark.slow
def test_decoding_as_tables(cli, tmp_path, model, layer):
    (tmp_path / "text").write_text("A storm closed the harbour on Monday, police said.\n")
    out = cli("profile", "--model", model, "--data", tmp_path / "text").out
    assert f"\n{layer}" in out and "\nKernel " in out


def test_runs_side_by_side(cli, tiny_model, tmp_path):
    rows = [{"step": 0, "held_out_loss": 3, "samples": [["a $5 \\x^ fee$", "\x1b[2J"]]}]
    (tmp_path / "metrics.jsonl").write_text("".join(json.dumps(r) + "\n" for r in rows) + '{"st')
    status, out, _ = cli("plot", tiny_model, tmp_path, "--out", tmp_path / "runs.svg")
    assert status == 0
    assert "450" in out and "3.000" in out and f"  {tiny_model}: the" in out and "\x1b" not in out
    chart = (tmp_path / "runs.svg").read_text()
    assert all(text in chart for text in ("Copy rate", str(tiny_model), "a $5 \\x^ fee$"))
    (tmp_path / "metrics.jsonl").write_text('{"step": "one"}\n')
    assert "line 1: not a row" in cli("plot", tmp_path).err
    assert "not the folder of a run" in cli("plot", tmp_path / "none").err
