"""An edit of a weight always takes effect, and a weight that was not edited is prepared once."""

import copy
import subprocess
import sys

import pytest
import torch
from torch import nn
from torch.optim import optimizer

import copydesk
from copydesk.kernels.dispatch import INT16
from copydesk.kernels.linear import int16
from copydesk.nn.projection import project
from tests.support import assert_near

LINE = "A ferry sank off Oban on Monday after a storm, and the harbour was closed."


@pytest.fixture
def roundings(monkeypatch):
    """The shape of each weight that is rounded from now on."""
    shapes, panels = [], int16._weight_panels
    monkeypatch.setattr(int16, "_weight_panels", lambda w: shapes.append(w.shape) or panels(w))
    return shapes


def step(weight, **options):
    weight.grad = torch.randn_like(weight)
    torch.optim.Adam([weight], 0.1, **options).step()


EDITS = {
    "in place": lambda weight: weight.neg_(),
    "data": lambda weight: weight.data[::2].zero_(),
    "assigned data": lambda weight: setattr(weight, "data", -weight.data),
    "turned": lambda weight: setattr(weight, "data", weight.data.t()),
    "numpy": lambda weight: weight.detach().numpy()[3].fill(1),
    "out": lambda weight: torch.neg(weight.data, out=weight.data),
    "step": step,
    "fused step": lambda weight: step(weight, fused=True),
    "foreach step": lambda weight: step(weight, foreach=True),
}


def check_product(layer, x):
    assert_near(project(layer, x, INT16), layer(x).double(), torch.int16)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@torch.no_grad()
def test_each_kind_of_edit_takes_effect(edit):
    layer, x = nn.Linear(128, 128), torch.randn(3, 128)
    for _ in range(3):
        check_product(layer, x)
        edit(layer.weight)


@pytest.mark.parametrize("view_of", [lambda w: w.data, lambda w: w.detach().numpy()])
@torch.no_grad()
def test_so_does_an_edit_through_a_view_that_was_taken_earlier(view_of):
    layer, x = nn.Linear(128, 128), torch.randn(3, 128)
    view = view_of(layer.weight)
    for row in range(3):
        check_product(layer, x)
        view[row] = 1


def test_training_rounds_a_weight_once_a_step_each_way(roundings):
    layer, x = nn.Linear(128, 160), torch.randn(64, 128, requires_grad=True)
    adam = torch.optim.Adam(layer.parameters(), fused=True)
    for _ in range(2):
        for _ in range(3):
            project(layer, x, INT16).sum().backward()
        adam.step()
    assert roundings == [(160, 128), (128, 160)] * 2


@pytest.mark.parametrize("name", ["dae", "prune", "write"])
@pytest.mark.slow
def test_a_second_call_rounds_nothing_and_the_callers_objects_are_left_alone(name, roundings):
    model = copydesk.load(name, "cpu", INT16)
    copydesk.trace(model, LINE)
    assert roundings
    roundings.clear()
    copydesk.trace(model, LINE)
    assert not roundings
    assert all(type(p) is nn.Parameter and not vars(p) for p in model.parameters())
    assert not optimizer._global_optimizer_post_hooks


def test_an_ablation_through_numpy_changes_a_loaded_models_output():
    model = copydesk.load("prune", "cpu", INT16)
    before = copydesk.compress(LINE, model=model)
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            layer.weight.detach().numpy()[:] *= -1
    after = copydesk.compress(LINE, model=model)
    assert before != after == copydesk.compress(LINE, model=copy.deepcopy(model))


FORKING = f"""
import multiprocessing, torch, copydesk
torch.set_num_threads(2)
first = copydesk.compress({LINE!r})
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(copydesk.compress, [{LINE!r}] * 2).get(120) == [first] * 2
assert torch.get_num_threads() == 2
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
@pytest.mark.slow
def test_a_forked_pool_works_after_a_first_call():
    subprocess.run([sys.executable, "-c", FORKING], check=True)
