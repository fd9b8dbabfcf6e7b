"""Each version of each step kernel against autograd in float64."""

import pytest
import torch

from copydesk.kernels.dispatch import kernel
from tests.kernels.blocks import block_of, past_two
from tests.support import assert_near


def exact(*tensors):
    return [x.cpu().double().requires_grad_() for x in tensors]


@pytest.mark.parametrize(("R", "H"), [(1, 1), (7, 24), (3, 129)])
@pytest.mark.parametrize("first_layer", [True, False])
def test_cell(backend, dtype, R, H, first_layer):
    def random(*shape, dtype=dtype):
        return torch.randn(shape, device=backend.device).to(dtype)

    product, base = 3 * random(R, 4 * H), random(R if first_layer else 1, 4 * H)
    product[0, 0] = -200  # A saturated gate must not overflow.
    countdown = torch.arange(R, device=backend.device) - 2.0
    weight, before = random(4 * H, dtype=torch.float32), random(R, H, dtype=torch.float32)
    gates, d_summed = (torch.full_like(product, torch.nan) for _ in range(2))
    cell, hidden = torch.full_like(before, torch.nan), torch.nan * random(R, H)
    d_hidden, d_cell, d_before = random(R, H), torch.randn_like(before), torch.ones_like(before)
    ours = kernel("lstm_cell", backend.name)
    counting = (countdown, weight) if first_layer else (None, None)
    ours.forward(product, base, *counting, before, gates, cell, hidden)
    ours.backward(d_hidden, d_cell, gates, before, cell, d_summed, d_before)

    product, base, countdown, weight, before = exact(product, base, countdown, weight, before)
    i, f, g, o = (product + base + first_layer * countdown[:, None] * weight).chunk(4, dim=1)
    c = f.sigmoid() * before + i.sigmoid() * g.tanh()
    h = o.sigmoid() * c.tanh()
    torch.autograd.backward([h, c], exact(d_hidden, d_cell))
    for actual, expected in [(cell, c), (hidden, h), (d_summed, product.grad)]:
        assert_near(actual, expected, dtype)
    assert_near(d_before, before.grad + 1, dtype)
    backend.check_launched("lstm_cell.forward_kernel", "lstm_cell.backward_kernel")


def test_cell_across_blocks(backend, dtype):
    test_cell(backend, dtype, 2, past_two(block_of("lstm_cell", backend)), first_layer=True)


@pytest.mark.parametrize(
    ("lengths", "D"), [([3, 0, 1], 24), ([1], 32), ([7, 17, 129], 64), ([33, 5], 128), ([20], 520)]
)
def test_attention(backend, dtype, lengths, D):
    def random(*shape):
        return torch.randn(shape, device=backend.device).to(dtype)

    B, S = len(lengths), max(lengths) + 2
    owners = [*reversed(range(B)), 0]
    R = len(owners)
    query, keys, values = random(R, D) / D**0.5, 2 * random(B, S, D), random(B, S, D)
    for b, length in enumerate(lengths):
        keys[b, length:] = values[b, length:] = torch.nan
    source = keys, values, *(torch.tensor(x, device=backend.device) for x in (lengths, owners))
    weights, d_scores = (torch.nan * random(R, S).float() for _ in range(2))
    context, d_context, d_query = torch.nan * query, random(R, D), torch.ones_like(query)
    ours = kernel("luong_attention", backend.name)
    ours.forward(query, *source, weights, context)
    ours.backward(d_context, *source, weights, d_scores, d_query)

    for r, b in enumerate(owners):
        n = lengths[b]
        q, k, v, d = exact(query[r], keys[b, :n], values[b, :n], d_context[r])
        scores = k @ q
        scores.retain_grad()
        expected = scores.softmax(dim=0) @ v
        expected.backward(d)
        assert_near(context[r], expected, dtype)
        assert_near(weights[r, :n], scores.softmax(dim=0), dtype)
        assert_near(d_scores[r, :n], scores.grad, dtype)
        assert_near(d_query[r], q.grad + 1, dtype)
        assert not weights[r, n:].any()
        assert not d_scores[r, n:].any()
    backend.check_launched("luong_attention.forward_kernel", "luong_attention.backward_kernel")


def test_attention_across_blocks(backend, dtype):
    block = block_of("luong_attention", backend)
    test_attention(backend, dtype, [past_two(block), 2 * block, past_two(block) + 1], 24)
