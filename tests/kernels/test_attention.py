"""Each version of the fused attention against torch's own attention in float64."""

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from copydesk.kernels.attention import Plan, Segments, reference
from copydesk.nn.attention import attend
from tests.kernels.blocks import block_of, past_two
from tests.support import assert_near

KERNELS = [f"attention.{name}_kernel" for name in ("forward", "query_backward", "key_backward")]


def segments(lengths, device, gap=0):
    lengths = torch.tensor(lengths, device=device)
    return Segments((lengths + gap).cumsum(0) - lengths, lengths, int(lengths.max()))


def oracle(q, k, v, plan):
    """One sentence at a time. Rows in no segment, or with no key to see, stay 0."""
    out = q.new_zeros(q.shape) + 0 * sum(x.nan_to_num().sum() for x in (q, k, v))
    for q_start, n, k_start, m in zip(*plan.queries[:2], *plan.keys[:2], strict=True):
        blind = max(n - m, 0) if plan.causal or m == 0 else 0
        mask = torch.ones(n - blind, m, dtype=torch.bool, device=q.device)
        rows, keys = slice(q_start + blind, q_start + n), slice(k_start, k_start + m)
        if n > blind:
            heads = (x.transpose(0, 1) for x in (q[rows], k[keys], v[keys]))
            mask = mask.tril(m - n + blind) if plan.causal else mask
            out[rows] = scaled_dot_product_attention(*heads, mask).transpose(0, 1)
    return out


def compare(backend, dtype, q_lengths, k_lengths, D, causal, H=2, dropout=0.0, expect=oracle):
    """Rows between the sentences hold NaN, and the inputs are slices of larger tensors."""
    device, seed = backend.device, torch.tensor([2**31 - 5], device=backend.device)
    plan = Plan(
        segments(q_lengths, device, 1), segments(k_lengths, device, 2), causal, dropout, seed
    )
    inputs = []
    for side in (plan.queries, plan.keys, plan.keys):
        rows, real = side.grid()
        x = torch.full((int(side.starts[-1] + side.lengths[-1]), 3, H, D), torch.nan, device=device)
        x[rows[real]] = torch.randn_like(x[rows[real]])
        inputs.append(x.to(dtype)[:, 1].requires_grad_())
    upstream = torch.randn(D, H, len(inputs[0]), device=device).to(dtype).permute(2, 1, 0)
    out = attend(*inputs, plan, backend.name)
    exact = [x.detach().double().requires_grad_() for x in inputs]
    expected = expect(*exact, plan)
    assert_near(out, expected, dtype)
    grads = torch.autograd.grad(out, inputs, upstream)
    for pair in zip(grads, torch.autograd.grad(expected, exact, upstream.double()), strict=True):
        assert_near(*pair, dtype)
    backend.check_launched(*KERNELS)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("D", [24, 32, 64, 128])
@pytest.mark.slow
def test_self_attention(backend, half, D, causal):
    block = block_of("attention", backend)
    lengths = [1, 7, block, past_two(block)]
    compare(backend, half, lengths, lengths, D, causal, H=1)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(
    ("queries", "keys"), [([3, 0, 1], [3, 0, 1]), ([2, 4, 3], [1, 0, 2]), ([5, 0, 35], [33, 4, 9])]
)
@pytest.mark.slow
def test_cross_attention_and_empty_sentences(backend, dtype, queries, keys, causal):
    compare(backend, dtype, queries, keys, 24, causal)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("D", [24, 128])
@pytest.mark.slow
def test_the_few_queries_of_a_search(backend, dtype, D, causal):
    compare(backend, dtype, [1, 2, 0, 5, 1] * 3, [33, 1, 4, 7, 0] * 3, D, causal)


def test_a_step_takes_a_model_in_float64():
    x, side = torch.randn(3, 2, 32, dtype=torch.float64), segments([3], "cpu")
    plan = Plan(side, side)
    assert_near(attend(x, x, x, plan, "cpu"), oracle(x, x, x, plan), torch.float32)


def test_512_tokens(backend, half):
    compare(backend, half, [512], [512], 32, causal=True, H=1)


def test_one_query_sees_all_five_cached_keys(backend):
    v = torch.eye(5, 32, device=backend.device)[:, None]
    plan = Plan(segments([1], backend.device), segments([5], backend.device), causal=True)
    out = attend(torch.zeros_like(v[:1]), v, v, plan, backend.name)
    assert out[0, 0, :5].tolist() == pytest.approx([0.2] * 5)


def plain(q, k, v, plan):
    """The oracle for dropout, whose mask torch's attention does not share."""
    return reference.forward(q, k, v, plan)[0]


def test_across_blocks(backend, dtype):
    n = past_two(block_of("attention", backend))
    compare(backend, dtype, [n], [n + 5], 24, causal=True, dropout=0.3, expect=plain)


@pytest.mark.parametrize("causal", [False, True])
def test_dropout_drops_the_same_weights_forward_and_backward(backend, causal):
    compare(backend, torch.float32, [19, 5], [35, 6], 24, causal, dropout=0.3, expect=plain)


def test_dropout_has_its_rate_and_no_pattern():
    side = segments([64] * 4, "cpu")
    kept, other = (
        reference.kept(Plan(side, side, False, 0.25, torch.tensor([seed])), 4).float()
        for seed in (1, 123_456)
    )
    assert kept.mean() == pytest.approx(0.75, abs=0.01)
    for neighbour in (other, *(kept.roll(1, axis) for axis in range(4))):
        assert (kept * neighbour).mean() == pytest.approx(0.75**2, abs=0.01)


def test_without_a_seed_dropout_follows_torchs():
    x, side = torch.randn(9, 2, 24), segments([9], "cpu")
    outputs = []
    for seed in (1, 1, 2):
        torch.manual_seed(seed)
        outputs.append(attend(x, x, x, Plan(side, side, dropout=0.5)))
    assert outputs[0].equal(outputs[1])
    assert not outputs[0].equal(outputs[2])
