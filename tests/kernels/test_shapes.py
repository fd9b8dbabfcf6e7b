"""Arguments that would lead a kernel past the end of a buffer are refused."""

import pytest
import torch

from copydesk import InputError
from copydesk.kernels.attention import Plan, Segments
from copydesk.kernels.dispatch import kernel
from copydesk.kernels.linear import int16
from copydesk.nn.attention import attend

fast_backends = pytest.mark.parametrize("backend", ["cpu", "triton"], indirect=True)

# Shapes that fit, with 3 rows, 5 units, 2 sources and 7 positions or words.
STATE, GATES, SOURCES, WEIGHTS = (3, 5), (3, 20), (2, 7, 5), (3, 7)
ATTENDED = [STATE, SOURCES, SOURCES, (2,), (3,), WEIGHTS]
FITTING = {
    "cross_entropy.forward": [(3, 7), (3,), (3, 2)],
    "lstm_cell.forward": [GATES, GATES, (3,), (20,), STATE, GATES, STATE, STATE],
    "lstm_cell.backward": [STATE, STATE, GATES, STATE, STATE, GATES, STATE],
    "luong_attention.forward": [*ATTENDED, STATE],
    "luong_attention.backward": [*ATTENDED, WEIGHTS, STATE],
}


def each_cut_short(tensors):
    """The arguments again and again, each time with one of them shorter along one axis."""
    for i, x in enumerate(tensors):
        for axis, size in enumerate(x.shape):
            yield *tensors[:i], x.narrow(axis, 0, size - 1).contiguous(), *tensors[i + 1 :]


@fast_backends
@pytest.mark.parametrize("name", FITTING)
def test_every_axis_of_every_argument_is_checked(backend, name):
    operation, function = name.split(".")
    call = getattr(kernel(operation, backend.name), function)
    for tensors in each_cut_short([torch.zeros(shape) for shape in FITTING[name]]):
        if operation == "cross_entropy" and tensors[0].shape == (3, 6):
            continue  # Only the logits say how large the vocabulary is.
        with pytest.raises(InputError, match=f"{operation}: .* must be \\["):
            call(*tensors)
    backend.check_launched()


@pytest.mark.parametrize("backend", ["triton"], indirect=True)
@pytest.mark.parametrize("name", FITTING)
def test_triton_refuses_one_number_expanded_to_a_shape(backend, name):
    operation, function = name.split(".")
    first, *rest = FITTING[name]
    with pytest.raises(InputError, match="must be contiguous"):
        call = getattr(kernel(operation, "triton"), function)
        call(torch.zeros(()).expand(first), *map(torch.zeros, rest))


@pytest.mark.parametrize(
    ("k", "v", "key_segments", "message"),
    [
        ((6, 1, 24), (6, 1, 24), 2, r"k must be \[M, H, D\] with H = 4, D = 24, not \[6, 1, 24\]"),
        ((6, 4, 16), (6, 4, 24), 2, "k must be"),
        ((6, 4, 24), (6, 2, 24), 2, "v must be"),
        ((6, 4, 24), (5, 4, 24), 2, "v must be"),
        ((6, 4, 24), (6, 4, 24), 1, "key_starts must be"),
    ],
)
def test_attention_needs_keys_and_values_like_its_queries(backend, k, v, key_segments, message):
    q, k, v = (torch.zeros(shape, device=backend.device) for shape in ((6, 4, 24), k, v))
    plan = Plan(Segments.even(2, 3, backend.device), Segments.even(key_segments, 3, backend.device))
    with pytest.raises(InputError, match=message):
        attend(q, k, v, plan, backend.name)


@pytest.mark.parametrize("side", ["queries", "keys"])
@pytest.mark.parametrize(("start", "length", "longest"), [(4, 3, 3), (-1, 3, 3), (0, 4, 3)])
def test_on_a_cpu_segments_must_lie_within_the_rows(side, start, length, longest):
    x, whole = torch.zeros(6, 2, 24), Segments.of(torch.tensor([6]))
    stray = Segments(torch.tensor([start]), torch.tensor([length]), longest)
    with pytest.raises(InputError, match=f"outside the {side}"):
        attend(x, x, x, Plan(whole, whole)._replace(**{side: stray}), "cpu")


@pytest.mark.parametrize("name", ["luong_attention.forward", "luong_attention.backward"])
@pytest.mark.parametrize(("length", "owner", "message"), [(8, 1, "a length"), (7, 2, "an owner")])
def test_on_a_cpu_a_step_must_read_within_its_sources(name, length, owner, message):
    tensors = [torch.zeros(shape) for shape in FITTING[name]]
    tensors[3:5] = torch.tensor([1, length]), torch.tensor([0, 0, owner])
    with pytest.raises(InputError, match=message):
        getattr(kernel("luong_attention", "cpu"), name.partition(".")[2])(*tensors)


def test_the_integer_product_checks_every_axis():
    a, b, bias, out = map(torch.zeros, [(70, 130), (130, 140), (140,), (70, 140)])
    for tensors in each_cut_short([a, b, bias, out]):
        with pytest.raises(InputError, match="linear: "):
            int16.product(*tensors)
    for x, given in ((a[:, 1:], bias), (a, torch.zeros(999))):
        with pytest.raises(InputError, match="linear: "):
            int16.multiplier(b.t(), given)(x)
