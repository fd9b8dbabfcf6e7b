import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from copydesk.dae.loss import reconstruction
from copydesk.nn.lstm import Decoder, Memory, State
from copydesk.nn.packing import Packing
from copydesk.nn.recurrence import Inputs, recur
from copydesk.nn.taps import tapping
from copydesk.train.distributed import Learner
from copydesk.train.loop import mean_loss
from tests.support import PAPER_LIKE, assert_near, untrained

CPU = torch.device("cpu")


@given(st.lists(st.integers(1, 20), min_size=1, max_size=40), st.booleans())
def test_packing(lengths, dense):
    packing = Packing.of(np.array(lengths), CPU, dense)
    padded = torch.arange(len(lengths) * max(lengths)).view(len(lengths), -1)
    rows = packing.pack(padded)
    assert list(packing.sizes) == sorted(packing.sizes, reverse=True)
    assert packing.real.sum() == sum(lengths)
    for b, n in enumerate(lengths):
        assert packing.unpack(rows)[b, :n].equal(padded[b, :n])
        assert packing.unpack(rows[packing.mirror])[b, :n].equal(padded[b, :n].flip(0))
        assert rows[packing.last[b]] == padded[b, n - 1]


def test_filler_is_a_small_share_on_a_cpu():
    lengths = np.random.default_rng(0).integers(10, 70, 128)
    assert sum(Packing.of(lengths, CPU).sizes) < 1.08 * lengths.sum()


@pytest.mark.parametrize("attention", [True, False])
def test_the_backward_loop_against_finite_differences(attention):
    sizes, H = (3, 2, 1), 2
    shapes = {"hoisted": (6, 4 * H), "hidden": (2, 3, H), "cells": (2, 3, H), "biases": (1, 4 * H)}
    shapes |= {"countdown_weight": (4 * H,)}
    fixed = {"countdown": torch.arange(6.0).double()}
    weights = [(4 * H, H), (4 * H, 2 * H)]
    if attention:
        shapes |= {"feed": (3, H), "keys": (2, 3, H), "values": (2, 3, H)}
        fixed |= {"lengths": torch.tensor([3, 2]), "owners": torch.tensor([1, 0, 1])}
        weights = [(4 * H, 2 * H), (4 * H, 2 * H), (H, 2 * H)]

    def loop(*tensors):
        x = Inputs(**dict(zip(shapes, tensors, strict=False)), **fixed)
        tape = recur(x, tensors[len(shapes) :], sizes, "reference", "decoder")
        return tape.hidden, tape.cells, tape.outputs

    tensors = [torch.randn(s).double().requires_grad_() for s in (*shapes.values(), *weights)]
    assert torch.autograd.gradcheck(loop, tensors)


@pytest.mark.parametrize(
    "settings",
    [[], PAPER_LIKE, [*PAPER_LIKE, "attention=false", "sentence_encoder=glove"]],
    ids=["copy", "paper", "bridge without attention"],
)
@pytest.mark.slow
def test_every_backend_gives_the_float64_gradients(backend, news, tmp_path, settings):
    model, batches = untrained(news, tmp_path, *settings, "batch=2", "max_words=6", "add_most=0.6")
    exact, batch = copy.deepcopy(model).double(), batches.training(0)[0]
    model.to(backend.device).backend, exact.backend = backend.name, "reference"
    for each in (model, exact):
        reconstruction(each, batch).backward()
    for actual, expected in zip(model.parameters(), exact.parameters(), strict=True):
        assert_near(actual.grad, expected.grad, torch.float32)
    used = ["lstm_cell", "luong_attention"][: 1 + model.config.attention]
    backend.check_launched(
        "cross_entropy.forward_kernel",
        *(f"{op}.{way}_kernel" for op in used for way in ("forward", "backward")),
    )


@pytest.mark.parametrize("settings", [[], PAPER_LIKE], ids=["copy", "paper"])
def test_gradients_in_the_precision_that_training_picks(news, tmp_path, settings):
    model, batches = untrained(news, tmp_path, *settings, "hidden=64")
    exact, batch = copy.deepcopy(model).double(), batches.training(0)[0]
    exact.backend = "reference"
    mean_loss(Learner(model, reconstruction), [batch])
    reconstruction(exact, batch).backward()
    flat = (torch.cat([p.grad.flatten() for p in each.parameters()]) for each in (model, exact))
    assert_near(*flat, torch.bfloat16)


def test_a_transposed_upstream_gradient_gives_the_same_result(backend):
    hoisted = torch.randn(6, 16, device=backend.device, requires_grad=True)
    zeros, weight = hoisted.new_zeros(1, 3, 4), torch.randn_like(hoisted.new_empty(16, 4))
    hidden = recur(
        Inputs(hoisted, zeros, zeros), [weight], (3, 2, 1), backend.name, "encoder"
    ).hidden
    upstream = torch.randn_like(hidden.new_empty(1, 4, 9)).transpose(1, 2)
    kept = upstream.contiguous()
    first, second = (
        torch.autograd.grad(hidden, hoisted, d, retain_graph=True)[0] for d in (upstream, kept)
    )
    assert first.equal(second)
    assert upstream.equal(kept)


@pytest.mark.parametrize("attention", [True, False])
def test_decoding_step_by_step_equals_one_pass(attention):
    decoder, rows, countdown = Decoder(3, 4, 2, attention), torch.randn(6, 3), torch.arange(6)
    state = State(torch.randn(2, 2, 4), torch.randn(2, 2, 4), torch.zeros(2, 4))
    source = (
        Memory(torch.randn(2, 5, 4), torch.randn(2, 5, 4), torch.tensor([5, 2])),
        torch.arange(2),
    )
    whole, _ = decoder(rows, countdown, (2, 2, 2), state, *source)
    for step in (slice(0, 2), slice(2, 4), slice(4, 6)):
        output, state = decoder(rows[step], countdown[step], (2,), state, *source)
        assert_near(output, whole[step], torch.float32)


def test_the_bridge_takes_any_frozen_encoder_of_the_clean_sentence(news, tmp_path):
    inner, read, seen = torch.nn.Linear(1, 3), [], {}

    def encoder(sentences):
        read.extend(sentences)
        return inner(torch.tensor([[float(len(keys))] for keys in sentences]))

    model, batches = untrained(news, tmp_path, sentence_encoder=encoder)
    batch = batches.training(0)[0]
    with tapping(seen.__setitem__):
        reconstruction(model, batch).backward()
    assert [len(keys) + 1 for keys in read] == batch.lengths.tolist()
    assert inner.weight.grad is None
    assert all(f.weight.grad[:, -3:].any() for f in (model.bridge.hidden, model.bridge.cells))
    assert seen["bridge.hidden"].shape == seen["bridge.cells"].shape == (2, 5, 12)


def test_averaged_vectors_leave_out_learned_rows(news, tmp_path):
    table = untrained(news, tmp_path)[0].embedding
    first, second = table.is_frozen.nonzero()[:2, 0].tolist()
    mean = table.mean_of_frozen(torch.tensor([[first, 3, second, 0], [3, 0, 0, 0]]))
    assert torch.allclose(mean, torch.stack([table.frozen[:2].mean(dim=0), torch.zeros(16)]))


def test_taps_name_the_activations_and_can_replace_them(news, tmp_path):
    model, batches = untrained(news, tmp_path)
    batch, seen = batches.training(0)[0], {}
    plain = reconstruction(model, batch)
    with tapping(seen.__setitem__):
        assert reconstruction(model, batch) == plain
    assert {"encoder.1.leftward.gates", "decoder.countdown", "copy.scores"} <= set(seen)
    assert torch.allclose(seen["decoder.attention"].sum(dim=1), torch.tensor(1.0))
    with tapping(lambda name, value: value + 5 if name == "decoder.countdown" else None):
        assert reconstruction(model, batch) != plain
