"""Each version of the loss's kernel against autograd in float64."""

import torch

from copydesk.kernels.dispatch import kernel
from tests.kernels.blocks import block_of, past_two
from tests.support import assert_near


def test_across_blocks(backend, dtype):
    block = block_of("cross_entropy", backend)
    V = past_two(block)
    # Each of the first three rows has its highest logits, and its target, in a different block.
    # The next has only a right choice outside the vocabulary, and the last has none.
    logits, targets = torch.randn(5, V), torch.tensor([1, block, V - 1, V, -100])
    for row in range(3):
        logits[row, row * block : (row + 1) * block] += 4
    logits[2] -= 20  # Far below 0, so that the last block's padding must count for nothing.
    logits = logits.to(dtype)
    others = torch.full((5, 2), -torch.inf)
    others[3] = torch.tensor([9.0, 8.0])

    gradient, sums = (x.to(backend.device, copy=True) for x in (logits, others))
    kernel("cross_entropy", backend.name).forward(gradient, targets.to(backend.device), sums)

    exact = logits.double().requires_grad_()
    log_all = exact[:4].logsumexp(dim=1).logaddexp(others[:4, 0].double())
    log_right = torch.cat([exact[range(3), targets[:3]], others[3, 1:]])
    (log_all - log_right).sum().backward()
    assert_near(sums[:4], torch.stack([log_all, log_right], dim=1), torch.float32)
    for actual, expected in zip(gradient, exact.grad, strict=True):
        assert_near(actual, expected, dtype)
    backend.check_launched("cross_entropy.forward_kernel")
