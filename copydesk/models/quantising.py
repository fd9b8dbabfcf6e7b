"""Storing a matrix as whole numbers times a scale for each row.

With 255 levels to a row, a number takes a byte. With coarser levels most numbers are small, and a
Huffman code stores them in about log2(4.1 / step) bits: 4.4 at a step of 0.2.
"""

import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

_SCALE, _DEFLATED = ".scale", ".deflated"
LARGE = 500_000  # numbers; a smaller matrix gains too little from coarse levels


def quantised(tensors: dict[str, Tensor], step: float = 0) -> dict[str, Tensor]:
    """`step` is the distance between levels, as a share of the row's root mean square."""
    stored = {}
    for name, x in tensors.items():
        if x.dim() != 2 or not x.numel():
            stored[name] = x
            continue
        scale = x.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
        is_coarse = step > 0 and x.numel() >= LARGE
        if is_coarse:
            scale = scale.maximum(step * x.square().mean(dim=1, keepdim=True).sqrt())
        levels = (x / scale).round().to(torch.int8).contiguous()
        stored[name + _SCALE] = scale
        stored |= {name + _DEFLATED: _deflated(levels)} if is_coarse else {name: levels}
    return stored


def restored(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    """Raises ValueError or KeyError if the tensors do not belong together."""
    names = [name.removesuffix(_SCALE) for name in stored if name.endswith(_SCALE)]

    def levels(name: str) -> Tensor:
        if name in stored:
            return stored[name]
        return _inflated(stored[name + _DEFLATED]).view(len(stored[name + _SCALE]), -1)

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:  # zlib lets go of the GIL.
        found = zip(names, pool.map(levels, names), strict=True)
        matrices = {name: whole.float().mul_(stored[name + _SCALE]) for name, whole in found}
    return {k: x for k, x in stored.items() if not k.endswith((_SCALE, _DEFLATED))} | matrices


def _deflated(levels: Tensor) -> Tensor:
    coder = zlib.compressobj(memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    data = coder.compress(levels.numpy().tobytes()) + coder.flush()
    return torch.from_numpy(np.frombuffer(data, np.uint8).copy())


def _inflated(data: Tensor) -> Tensor:
    try:
        return torch.frombuffer(bytearray(zlib.decompress(data.numpy().data)), dtype=torch.int8)
    except zlib.error as error:
        raise ValueError(error) from error
