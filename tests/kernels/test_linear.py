"""The integer product against float64, and what it promises besides."""

import gc
import threading

import pytest
import torch
from torch import nn

from copydesk.kernels import linear
from copydesk.kernels.dispatch import INT16, kernel
from copydesk.kernels.linear import int16, rounding
from copydesk.kernels.support.tile import DEPTH
from copydesk.nn.loss import linear_cross_entropy
from copydesk.nn.projection import project
from tests.kernels.blocks import past_two
from tests.support import assert_near, threads


def on_the_int8_grid(weight):
    scale = weight.abs().amax(dim=1, keepdim=True) / 127
    return (weight / scale).round() * scale


@pytest.mark.parametrize("int8", [False, True])
@pytest.mark.parametrize(
    ("M", "N", "K"), [(1, 129, 129), (0, 200, 99), (7, 17, 1025), (11, 16_411, 1), (301, 70, 513)]
)
def test_products_with_a_weight(M, N, K, int8):
    x, weight, bias = torch.randn(M, K), torch.randn(N, K), torch.randn(N)
    weight = on_the_int8_grid(weight) if int8 else weight
    assert (rounding.int8_panels_of(weight) is not None) == (int8 or K == 1)
    with threads(3):
        actual = int16.multiplier(weight, bias)(x)
    assert_near(actual, x.double() @ weight.double().t() + bias, torch.int16)


@pytest.mark.parametrize("int8", [False, True])
def test_products_across_blocks(int8):
    rows = past_two(rounding.BLOCK)  # for each of the three threads
    test_products_with_a_weight(3 * rows, rows, past_two(DEPTH), int8)


@pytest.mark.parametrize("turned", ["", "a", "b", "ab"])
def test_products_of_transposed_views(turned):
    a = torch.randn(1031, 197).t() if "a" in turned else torch.randn(197, 1031)
    b = torch.randn(101, 1031).t() if "b" in turned else torch.randn(1031, 101)
    with threads(2):
        actual = int16.product(a, b, out=torch.full((197, 101), torch.nan))
    assert_near(actual, a.double() @ b.double(), torch.int16)
    assert not actual.equal(a @ b)


def test_a_row_does_not_depend_on_its_batch_or_the_threads():
    x, multiply = torch.randn(205, 700), int16.multiplier(torch.randn(90, 700))
    with threads(2):
        together = multiply(x)
    assert together.equal(torch.cat([multiply(row[None]) for row in x]))


def test_extreme_rows_neither_overflow_nor_hide_a_nan():
    weight = torch.cat([torch.ones(40, 512), 1e4 * torch.eye(512)])
    x = torch.stack([weight[0] * 1e12, weight[50] * -1e-12, weight[0] * 0, weight[0]])
    x[3, 5] = torch.nan
    actual = int16.multiplier(weight)(x)
    assert torch.allclose(actual[:3], x[:3] @ weight.t(), rtol=1e-3, atol=0)
    assert actual[3].isnan().all()


def test_gradients_of_a_layer_and_of_the_loss_with_its_long_tail():
    layer, head = nn.Linear(130, 140), nn.Linear(140, 9001)
    head.bias.data = -torch.arange(1.0, 9002).log()
    x, targets = torch.randn(99, 130, requires_grad=True), torch.randint(9001, (99,))

    def gradients(backend):
        rows = project(layer, x, backend)
        loss = linear_cross_entropy(rows, head.weight, head.bias, targets, backend)
        return torch.autograd.grad(loss, [x, *layer.parameters(), *head.parameters()])

    for actual, expected in zip(gradients(INT16), gradients("reference"), strict=True):
        assert_near(actual, expected, torch.int16)
        assert not actual.equal(expected)


@pytest.mark.parametrize(("backend", "dtype"), [("cpu", torch.bfloat16), (INT16, torch.float32)])
@pytest.mark.parametrize("rows", [1, 8, 13, 515])
def test_the_product_follows_a_weight_that_changes(backend, dtype, rows):
    x, weight, bias = (torch.randn(shape).to(dtype) for shape in ((rows, 250), (70, 250), (70,)))
    for _ in range(2):
        actual = kernel("linear", backend).multiplier(weight, bias)(x)
        assert_near(actual, x.double() @ weight.double().t() + bias, torch.bfloat16)
        weight.neg_()


def test_a_prepared_weight_is_kept_once_and_freed_with_its_weight():
    gc.collect()
    before, weight = len(linear._prepared), torch.randn(200, 200)
    for _ in range(3):
        int16.multiplier(weight[:150])
    assert len(linear._prepared) == before + 1
    del weight
    assert len(linear._prepared) == before


def test_python_threads_may_share_the_kernel():
    x, multiply, results = torch.randn(300, 200), int16.multiplier(torch.randn(200, 200)), []
    with threads(2):
        callers = [threading.Thread(target=lambda: results.append(multiply(x))) for _ in range(6)]
        for action in (threading.Thread.start, threading.Thread.join):
            list(map(action, callers))
    assert [result.equal(multiply(x)) for result in results] == [True] * 6
