"""A pretrained transformer as the compressor's frozen sentence encoder, in InferSent's place."""

from collections.abc import Sequence

import torch
from torch import Tensor

from copydesk.rewriter.model import Rewriter


class FrozenEncoder:
    """Sentences to vectors. As no nn.Module, it is neither trained nor cast by its holder."""

    def __init__(self, model: Rewriter):
        self.model = model.eval()

    def move_to(self, device: torch.device, backend: str) -> None:
        """From now on it runs on that device, with those kernels."""
        if self.model.device != device:
            self.model.to(device)
        self.model.backend = backend

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """The mean of the top layer [B, E], scaled so that its numbers are about 1 in size."""
        model, limit = self.model, self.model.config.positions - 2
        ids = [ids[:limit] for ids in model.subwords.encode(map(" ".join, sentences))]
        text = model.framed(ids, [0] * len(ids))
        rows, real = text.segments.grid()
        with torch.no_grad():
            total = (model.encode(text).float()[rows] * real[..., None]).sum(dim=1)
        return torch.nn.functional.normalize(total, dim=1) * model.config.width**0.5
