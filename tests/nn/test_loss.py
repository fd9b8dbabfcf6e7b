import pytest
import torch
from torch.nn.functional import cross_entropy, linear
from torch.utils._python_dispatch import TorchDispatchMode

from copydesk.nn import loss
from copydesk.nn.dropout import dropout
from copydesk.nn.loss import IGNORED, linear_cross_entropy
from tests.support import assert_near


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(loss, "CHUNK", {"cpu": 1})  # The least is 128 rows.


def compare(actual, inputs, expected, exact, dtype):
    assert_near(actual, expected, dtype)
    grads = (torch.autograd.grad(3 * y, x) for y, x in ((actual, inputs), (expected, exact)))
    for pair in zip(*grads, strict=True):
        assert_near(*pair, dtype)


def random_inputs(device, dtype, *shapes):
    inputs = [torch.randn(shape, device=device).to(dtype).requires_grad_() for shape in shapes]
    return inputs, [x.detach().double().requires_grad_() for x in inputs]


@pytest.mark.parametrize(("N", "V"), [(1, 2), (7, 17), (131, 129), (3, 4099)])
def test_equals_torchs_cross_entropy(backend, dtype, N, V):
    inputs, exact = random_inputs(backend.device, dtype, (N, 5), (V, 5), (V,))
    targets = torch.randint(V, (N,), device=backend.device)
    targets[1::3] = IGNORED
    expected = cross_entropy(linear(*exact), targets, reduction="sum")
    compare(linear_cross_entropy(*inputs, targets, backend.name), inputs, expected, exact, dtype)
    backend.check_launched("cross_entropy.forward_kernel")


def test_copies_share_the_softmax(backend):
    inputs, exact = random_inputs(backend.device, torch.float32, (5, 3), (7, 3), (7,), (5, 4))
    # A word or a copy; copies only; a word only; nothing; a word, with no copy possible.
    targets = torch.tensor([2, IGNORED, 0, IGNORED, 6], device=backend.device)
    is_right = torch.zeros(5, 4, dtype=torch.bool, device=backend.device)
    is_right[0, 1] = is_right[1, 0] = is_right[1, 3] = True
    closed = torch.zeros_like(is_right)
    closed[4] = closed[:, 2] = True
    p = torch.cat([linear(*exact[:3]), exact[3].masked_fill(closed, -torch.inf)], 1).softmax(1)
    expected = -((p[0, 2] + p[0, 8]) * (p[1, 7] + p[1, 10]) * p[2, 0] * p[4, 6]).log()
    copies = inputs[3].masked_fill(closed, -torch.inf), is_right
    actual = linear_cross_entropy(*inputs[:3], targets, backend.name, copies)
    compare(actual, inputs, expected, exact, torch.float32)


def test_all_the_logits_are_never_held():
    sizes = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            sizes.append(result.numel() if torch.is_tensor(result) else 0)
            return result

    inputs, _ = random_inputs("cpu", torch.float32, (1000, 4), (300, 4), (300,))
    with Watch():
        linear_cross_entropy(*inputs, torch.zeros(1000, dtype=torch.long), "reference").backward()
    assert max(sizes) == 128 * 300


def test_dropout_keeps_the_mean_and_follows_the_seed():
    dropped = dropout(torch.ones(101, 999), 0.2)
    assert dropped.unique().tolist() == [0, 1.25]
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert not dropped.equal(dropout(torch.ones(101, 999), 0.2))
    torch.manual_seed(0)
    assert dropped.equal(dropout(torch.ones(101, 999), 0.2))
