"""The benchmark: its rows by name, and the text that they run on."""

import platform
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version

import numpy as np
import torch

from copydesk.models.folder import VOCABULARY, find
from copydesk.study import kernel_races, lstm_races, text_races
from copydesk.study.race import Row

Race = Callable[[Sequence[str], torch.device, str, int], Iterator[Row]]

RACES: dict[str, Race] = {
    "bpe-learn": text_races.bpe_learning,
    "bpe-encode": text_races.bpe_encoding,
    "bleu": text_races.bleu,
    "rouge": text_races.rouge,
    "attention": kernel_races.attention,
    "cross-entropy": kernel_races.cross_entropy,
    "lstm-train": lstm_races.training,
    "lstm-decode": lstm_races.decoding,
}


def generated_text(lines: int = 100_000, seed: int = 0) -> list[str]:
    """A stand-in for real text: a shipped vocabulary by Zipf's law, in news-like lengths."""
    words = (find("dae") / VOCABULARY).read_text(encoding="utf-8").split()
    rng = np.random.default_rng(seed)
    lengths = rng.normal(31, 9, lines).clip(5, 80).astype(int)
    shares = 1 / np.arange(1, len(words) + 1)
    drawn = np.array(words, dtype=object)[
        rng.choice(len(words), lengths.sum(), p=shares / shares.sum())
    ]
    return [" ".join(line) for line in np.split(drawn, lengths.cumsum()[:-1])]


def describe(device: torch.device) -> str:
    """The hardware and versions that a figure belongs to."""
    if device.type == "cuda":
        hardware = torch.cuda.get_device_name(device)
    else:
        capability = torch.backends.cpu.get_cpu_capability()
        hardware = f"{platform.machine()} {capability}, {torch.get_num_threads()} threads"
    versions = ", ".join(f"{name} {version(name)}" for name in ("copydesk", "torch", "numba"))
    return f"{hardware}; Python {platform.python_version()}, {versions}"
