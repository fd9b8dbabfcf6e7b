"""The benchmark: its rows by name, and the text that they run on."""

import platform
import re
from collections.abc import Callable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

import numpy as np
import torch

from copydesk.errors import InputError
from copydesk.models.folder import VOCABULARY, find
from copydesk.study.arena import Arena, NoPeer, Row, WrongResult
from copydesk.study.races import kernels, lstm, text, transformer

RACES: dict[str, Callable[[Arena], Iterator[Row]]] = {
    "bpe-learn": text.bpe_learning,
    "bpe-encode": text.bpe_encoding,
    "bleu": text.bleu,
    "rouge": text.rouge,
    "lstm-train": lstm.training,
    "lstm-decode": lstm.decoding,
    "transformer-train": transformer.training,
    "transformer-decode": transformer.decoding,
    "attention": kernels.attention,
    "countdown-decoder": lstm.countdown_decoder,
    "cross-entropy": kernels.cross_entropy,
}
_LIBRARIES = """copydesk torch numba transformers ctranslate2 rustbpe tiktoken tokenizers bleuscore
    rouge-score-rs""".split()


def run(names: Sequence[str], arena: Arena) -> tuple[list[Row], list[Exception]]:
    """Run the named races: their rows, and what stopped any of them other than a missing peer."""
    rows, faults = [], list[Exception]()
    if arena.on_gpu and arena.device.index:
        torch.cuda.set_device(arena.device)  # Clocks wait for the current card.
    for name in names:
        try:
            for row in RACES[name](arena):
                arena.say(f"{row.name} ({row.size}): {row.speedup:.2f}x {row.peer}")
                rows.append(row)
        except ModuleNotFoundError as error:
            arena.say(f"{name}: its peer {error.name} is not installed (the extra `dev`)")
        except NoPeer:
            arena.say(f"{name}: not run, for want of a peer")
        except InputError as error:
            faults.append(InputError(f"{name}: {error}"))
        except WrongResult as error:
            faults.append(error)
    return rows, faults


def table(rows: Sequence[Row]) -> list[list[str]]:
    """The rows as cells to print, under a header."""
    lines = [
        ["Row", "Size", "Peer", "Ours", "Peer's", "Unit", "Speed-up", "MB", "Peer's", "Roofline"]
    ]
    for row in rows:
        rates = f"{row.ours:,.1f}", f"{row.theirs:,.1f}", f"{row.unit}/s"
        speedup = f"{row.speedup:.2f}x ({row.least:.2f}-{row.most:.2f})"
        memory = (
            "" if mb is None else f"{mb:,.0f}" for mb in (row.our_megabytes, row.their_megabytes)
        )
        roofline = "" if row.roofline is None else f"{row.roofline:.0%}"
        lines.append([row.name, row.size, row.peer, *rates, speedup, *memory, roofline])
    return lines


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
        info = Path("/proc/cpuinfo")
        names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
        kind = f"{next(iter(names), platform.machine())}, {torch.backends.cpu.get_cpu_capability()}"
        hardware = f"{kind}, {torch.get_num_threads()} threads"
    found = (d for name in _LIBRARIES for d in list(metadata.distributions(name=name))[:1])
    versions = ", ".join(f"{d.name} {d.version}" for d in found)
    return f"{hardware}; Python {platform.python_version()}, {versions}"
