"""That the kernels' tests can fail: each fault below is put into a copy of a Triton kernel.

No fault may write outside a buffer, since the interpreter works on this process's own memory.
"""

import importlib.util
from pathlib import Path

import pytest
import torch

from copydesk.kernels.dispatch import kernel
from tests.kernels import test_attention, test_cross_entropy, test_step_kernels

pytestmark = [
    pytest.mark.parametrize("backend", ["triton"], indirect=True),
    pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU would compile every faulty copy"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]

# The test that must catch each operation's faults.
CHECKS = {
    "attention": test_attention.test_across_blocks,
    "cross_entropy": test_cross_entropy.test_across_blocks,
    "lstm_cell": test_step_kernels.test_cell_across_blocks,
    "luong_attention": test_step_kernels.test_attention_across_blocks,
}

# By kernel: what goes wrong, the right text, and what replaces it. The text may be in a helper.
FAULTS = {
    "attention.forward_kernel": {
        "total not rescaled": ("total * rescale", "total"),
        "output not rescaled": ("out * rescale[:, None]", "out"),
        "sees one key ahead": ("keys[None, :] <= queries", "keys[None, :] - 1 <= queries"),
        "stops a tile early": ("q_length + first + TILE", "q_length + first"),
        "reads only the first head": ("tl.program_id(1) * D", "0"),
        "dropout repeats in each tile": ("keys[None, :] * 65536", "keys[None, :] % 16 * 65536"),
    },
    "attention.query_backward_kernel": {
        "keeps only the last tile": ("d_q += ", "d_q = "),
        "mean not subtracted": ("(d_shares - means[:, None])", "d_shares"),
        "not scaled": ("d_q * D**-0.5", "d_q"),
    },
    "attention.key_backward_kernel": {
        "keys keep only the last tile": ("d_k += ", "d_k = "),
        "values keep only the last tile": ("d_v += ", "d_v = "),
        "skips early queries": ("first - (k_length - q_length)", "first"),
        "ignores dropout": ("tl.trans(used.to", "tl.trans(shares.to"),
    },
    "cross_entropy.forward_kernel": {
        "total not rescaled": ("total * tl.exp(top - new_top)", "total"),
        "padding counted": ('columns < V, other=-float("inf")', "columns < V, other=0.0"),
        "other choices forgotten": ("_log_add(tl.load(p_sums), ", "("),
        "target in every block": ("columns == target", "columns % BLOCK == target % BLOCK"),
        "ignored row learns": ("tl.where(counted, gradient, 0.0)", "gradient"),
    },
    "lstm_cell.forward_kernel": {
        "only the first block": ("tl.program_id(1) * BLOCK + ", ""),
        "first row's base": ("if not SHARED_BASE", "if False"),
        "first row's countdown": ("p_countdown + tl.program_id(0)", "p_countdown"),
        "gates swapped": ("i, f, g, o = tl.sigmoid", "f, i, g, o = tl.sigmoid"),
    },
    "lstm_cell.backward_kernel": {
        "only the first block": ("tl.program_id(1) * BLOCK + ", ""),
        "later cell forgotten": ("_load(p_d_cell + state, inside) + ", ""),
        "overwrites the sum": ("_load(p_d_cell_before + state, inside) + ", ""),
    },
    "luong_attention.forward_kernel": {
        "total not rescaled": ("total * rescale", "total"),
        "context not rescaled": ("context * rescale", "context"),
        "padding counted": ('length, scores, -float("inf"))', "length, scores, 0.0)"),
        "first source's values": ("p_values += owner * S * D", "pass"),
        "padding left unwritten": ("total, mask=places < S", "total, mask=places < length"),
    },
    "luong_attention.backward_kernel": {
        "mean of the last tile": ("mean += ", "mean = "),
        "keeps only the last tile": ("d_query += tl.sum", "d_query = tl.sum"),
        "first source's keys": ("p_keys += owner * S * D", "pass"),
    },
}


def source_of(operation):
    return Path(kernel(operation, "triton").__file__).read_text(encoding="utf-8")


def check_copy(operation, source, backend, folder, monkeypatch):
    """Run the operation's test with this source in place of its `triton.py`."""
    path = folder / "faulty.py"
    path.write_text(source, encoding="utf-8")
    spec = importlib.util.spec_from_file_location(f"faulty.{operation}.triton", path)
    spec.loader.exec_module(copy := importlib.util.module_from_spec(spec))
    for function in {"forward", "backward"} & vars(copy).keys():
        monkeypatch.setattr(kernel(operation, "triton"), function, getattr(copy, function))
    CHECKS[operation](backend, torch.float16)


@pytest.mark.parametrize(("name", "fault"), [(k, fault) for k in FAULTS for fault in FAULTS[k]])
@pytest.mark.slow
def test_a_fault_is_caught(backend, name, fault, tmp_path, monkeypatch):
    operation, function = name.split(".")
    right, wrong = FAULTS[name][fault]
    source = source_of(operation)
    # The first place from the kernel's own start on; or else in the helpers above it.
    at = source.find(right, source.index(f"def {function}("))
    at = source.index(right) if at < 0 else at
    faulty = source[:at] + wrong + source[at + len(right) :]
    with pytest.raises(AssertionError):
        check_copy(operation, faulty, backend, tmp_path, monkeypatch)


@pytest.mark.parametrize("operation", CHECKS)
def test_a_sound_copy_passes_and_each_kernel_has_faults(backend, operation, tmp_path, monkeypatch):
    check_copy(operation, source_of(operation), backend, tmp_path, monkeypatch)
    assert set(backend.launches) <= FAULTS.keys()
