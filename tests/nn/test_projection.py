import torch

from copydesk.kernels.dispatch import INT16
from copydesk.nn.projection import project
from copydesk.nn.search import inferring
from copydesk.nn.taps import tapping


def test_a_weight_is_read_anew_by_each_search_and_at_each_step_under_a_hook():
    layer, x = torch.nn.Linear(128, 128, bias=False), torch.randn(1, 128)
    with inferring(x.device):
        first = project(layer, x, INT16)
    layer.weight.data *= 2
    with tapping(lambda *_: None), inferring(x.device):
        second = project(layer, x, INT16)
        layer.weight *= 2
        third = project(layer, x, INT16)
    layer.weight.data *= 2
    with inferring(x.device):
        fourth = project(layer, x, INT16)
    torch.testing.assert_close([second, third, fourth], [2 * first, 4 * first, 8 * first])
