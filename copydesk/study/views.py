"""What is worth drawing of a trace, for the terminal and the page alike."""

from typing import NamedTuple

import torch
from numpy.random import default_rng
from torch import Tensor

from copydesk import noise
from copydesk.dae import toy
from copydesk.dae.model import Compressor
from copydesk.models.folder import Model
from copydesk.rewriter.model import Rewriter
from copydesk.study.recorder import Pass
from copydesk.text.budget import STYLES
from copydesk.text.tokens import key_of, tokenize

GATES = ("input", "forget", "candidate", "output")


class HeatMap(NamedTuple):
    """A matrix to draw, with a token as the label of each row and column."""

    title: str
    rows: list[str]
    columns: list[str]
    shares: list[list[float]]  # from 0 to 1


def heat_maps(pass_: Pass, style: str) -> list[HeatMap]:
    """The pass's attention and pointers, the most telling first. Heads are averaged."""
    found, source, written = [], pass_.source, pass_.written
    for name, x in reversed(pass_.activations.items()):
        if name == "outline.parent":
            shares = x[STYLES.index(style)].softmax(dim=1).tolist()
            found.append(HeatMap(f"{name}: what each token hangs on", source, source, shares))
        elif name in ("copy.probabilities", "decoder.attention"):
            found.append(HeatMap(name, written, source, x.tolist()))
        elif name.endswith("weights"):
            rows = written if name.startswith("decoder") else source
            columns = ["", *written[:-1]] if rows is written and "cross" not in name else source
            found.append(HeatMap(name, rows, columns, x.mean(dim=0).tolist()))
    return found


def with_slots(pass_: Pass) -> list[tuple[str, bool]]:
    """The source's tokens, and whether each is unknown. Those are shown with their slot."""
    slots = pass_.activations.get("source.slots", torch.full((len(pass_.source),), -1)).tolist()
    return [
        (f"{t} [OOV {n + 1}]" if n >= 0 else t, n >= 0)
        for t, n in zip(pass_.source, slots, strict=True)
    ]


def mean_gates(pass_: Pass) -> dict[str, list[float]]:
    """[T] for each of the decoder's three true gates, over all units and layers."""
    if "decoder.gates" not in pass_.activations:
        return {}
    means = _by_gate(pass_).mean(dim=(1, 3)).t().tolist()
    return {gate: steps for gate, steps in zip(GATES, means, strict=True) if gate != "candidate"}


def counting_units(pass_: Pass, count: int = 3) -> dict[str, list[float]]:
    """[T] for the single gates that vary most with the countdown."""
    gates, countdown = _by_gate(pass_), pass_.activations["decoder.countdown"]
    covariance = torch.tensordot(countdown - countdown.mean(), gates, dims=1).abs()
    covariance[:, GATES.index("candidate")] = -1
    best = torch.unravel_index(covariance.flatten().topk(count).indices, covariance.shape)
    return {
        f"layer {layer}, {GATES[gate]} gate {unit}": gates[:, layer, gate, unit].tolist()
        for layer, gate, unit in zip(*(x.tolist() for x in best), strict=True)
    }


def _by_gate(pass_: Pass) -> Tensor:
    """[T, L, 4, H]"""
    return pass_.activations["decoder.gates"].unflatten(2, (len(GATES), -1))


def noise_steps(model: Model, text: str, seed: int) -> list[tuple[str, list[tuple[str, bool]]]]:
    """The text as this kind of model meets it in training: each step's tokens, and which are new.

    The donors are made up. A pruner learns from parses, and has no noise.
    """
    rng, clean = default_rng(seed), [(token.text, False) for token in tokenize(text)]
    if not clean:
        return []
    steps = {"clean": clean}
    if isinstance(model, Rewriter):
        noise.corrupt(clean, rng, ("[MASK]", True), watch=steps.update)
    elif isinstance(model, Compressor):
        donors = [[(t.text, True) for t in tokenize(line)] for line in toy.sentences(6, seed)]
        if model.config.keep_order:
            noised = noise.insert_phrases(clean, donors, rng, key=lambda token: key_of(token[0]))
            steps["phrases inserted"] = noised
        else:
            noise.add_then_shuffle(clean, donors[:2], rng, watch=steps.update)
    else:
        return []
    return list(steps.items())
