import torch

from copydesk.kernels.attention import Segments
from copydesk.nn.gru import GRU
from tests.support import assert_near


def test_outputs_and_gradients_match_torchs_gru():
    ours, theirs, lengths = GRU(5, 7).double(), torch.nn.GRU(5, 7).double(), [3, 1, 6]
    for mine, name in ((ours.input, "ih"), (ours.recurrent, "hh")):
        mine.weight, mine.bias = (getattr(theirs, f"{p}_{name}_l0") for p in ("weight", "bias"))
    x = torch.randn(12, 5, dtype=torch.float64, requires_grad=True)  # The last two rows are filler.
    found = ours(x, Segments.of(torch.tensor(lengths)))
    expected = torch.cat([theirs(part)[1] for part in x[:10].split(lengths)])
    assert_near(found, expected, torch.float64)
    inputs, upstream = [x, *theirs.parameters()], torch.randn_like(found)
    gradients = (torch.autograd.grad(y, inputs, upstream) for y in (found, expected))
    for a, b in zip(*gradients, strict=True):
        assert_near(a, b, torch.float64)
