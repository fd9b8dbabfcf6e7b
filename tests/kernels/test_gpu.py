"""What only a real GPU can show: bfloat16, CUDA graphs and the absence of races."""

import copy
import json

import pytest
import torch

import copydesk
from copydesk.bpe import BPE
from copydesk.dae.loss import reconstruction
from copydesk.nn import recurrence
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.batches import Pairs
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.loss import translation
from copydesk.rewriter.model import Rewriter, RewriterConfig
from copydesk.train.distributed import Learner
from copydesk.train.loop import mean_loss
from tests.support import PAPER_LIKE, assert_near, made_up_news, untrained

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("settings", [[], PAPER_LIKE], ids=["copy", "paper"])
def test_bfloat16_gradients_under_graphs(news, tmp_path, settings):
    model, batches = untrained(news, tmp_path, *settings, "hidden=512", "batch=64")
    exact = copy.deepcopy(model).double()
    exact.backend = "reference"
    model.cuda()
    for step in (0, 1, 0, 1):  # Run as usual, record, replay.
        batch = batches.training(step)[0]
        model.zero_grad()
        mean_loss(Learner(model, reconstruction), [batch])
        actual = torch.cat([p.grad.flatten() for p in model.parameters()])
        expected = torch.autograd.grad(reconstruction(exact, batch), list(exact.parameters()))
        assert_near(actual, torch.cat([g.flatten() for g in expected]), torch.bfloat16)
    assert all(loop.graphs for loop in recurrence._GRAPHED.values())


@pytest.mark.parametrize("beam", [1, 4])
def test_decoding_agrees_with_the_cpu_and_with_itself(beam):
    lines = made_up_news(200)
    first, second, cpu = (
        copydesk.compress(lines, model=copydesk.load("dae", device), beam=beam)
        for device in ("cuda", "cuda", "cpu")
    )
    assert first == second
    assert sum(map(str.__eq__, first, cpu)) >= 180  # The rest are ties in bfloat16.


def test_a_transformer_step_in_bfloat16_is_right_and_repeats_exactly():
    subwords = Subwords(BPE.learn(made_up_news(200), 330))
    settings = {"encoder_layers": 2, "decoder_layers": 2, "copy": True, "countdown": True}
    model = Rewriter(RewriterConfig(384, 12, 512, **settings), subwords).eval()
    exact = copy.deepcopy(model).double()
    exact.backend = "reference"
    sentences = subwords.encode(made_up_news(64))
    batch = Pairs(sentences, [0] * 64, sentences, [1] * 64, [True] * 64)
    translation(exact, batch).backward()
    model.cuda()
    losses = [mean_loss(Learner(model, translation), [batch]) for _ in range(2)]
    flat = (torch.cat([p.grad.flatten() for p in m.parameters()]) for m in (model, exact))
    assert losses[0] == losses[1]
    assert_near(next(flat) / 2, next(flat), torch.bfloat16)
    for beam in (1, 3):
        on_gpu, on_cpu = (
            generate_ids(m, sentences[:8], 0, 1, beam=beam) for m in (model, exact.float())
        )
        assert sum(map(list.__eq__, on_gpu, on_cpu)) >= 7


def test_the_profile_has_the_time_of_tritons_kernels(cli):
    found = json.loads(cli("profile", "--device=cuda", "--json").out)
    assert found["kernels"]["attention.forward"]["seconds"] > 0
