"""The benchmark's rival for paper A: `dae/plain.py`, with torch.nn's LSTMs in place of its own.

It shares weights with a `Compressor`, and no code. It is as a careful user would write it: the
fused nn.LSTM for the encoder, unpacked when a batch has one length, keys computed once, and the
output layer applied once to the real rows.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from copydesk.dae import plain
from copydesk.dae.collating import Batch
from copydesk.dae.model import Compressor, Sources
from copydesk.text.tokens import is_word
from copydesk.text.vocabulary import FIRST_SLOT


class PlainCopy(plain.PlainCompressor):
    """The plain model with a `Compressor`'s weights, which takes that model's batches."""

    new_words: Tensor  # [outputs] what may be written though the source lacks it: no number

    def __init__(self, model: Compressor):
        """`model` must have attention, and no copy head."""
        config, vocabulary, like = model.config, model.vocabulary, model.output.weight
        counted = [i >= FIRST_SLOT for i in range(vocabulary.first_word)]
        counted += map(is_word, vocabulary.words)
        extra = model.bridge.hidden.in_features - config.hidden if model.bridge else 0
        sizes = config.width, config.hidden, config.layers, extra
        super().__init__(torch.tensor(counted), len(like), *sizes)
        writable = [False] * vocabulary.first_word + ["#" not in w for w in vocabulary.words]
        self.register_buffer("new_words", torch.tensor(writable[: len(like)]), persistent=False)
        self.to(like.device, like.dtype)
        self.load_state_dict(_plain_weights(model) | {"is_word": self.is_word})

    def tensor(self, array: np.ndarray) -> Tensor:
        """An array on this model's device."""
        return torch.from_numpy(array).to(self.is_word.device)

    def loss(self, batch: Batch, sentence: Tensor | None = None) -> Tensor:
        """The plain loss of a training batch."""
        return plain.loss(
            self, self.tensor(batch.sources.ids), self.tensor(batch.targets), sentence
        )

    @torch.inference_mode()
    def greedy(self, sources: Sources, budgets: list[int], new_words: bool) -> list[list[int]]:
        """The plain greedy outputs, of the sources' words alone unless `new_words`."""
        ids = self.tensor(sources.ids)
        allowed = (self.new_words & new_words).repeat(len(ids), 1).scatter_(1, ids, True)
        return plain.greedy(self, ids, self.tensor(np.array(budgets)), allowed)


def _plain_weights(model: Compressor) -> dict[str, Tensor]:
    """The fast model's weights, named and laid out as the plain model's."""
    own, ids = model.state_dict(), torch.arange(len(model.vocabulary), device=model.device)
    weights = {name: own[name] for name in ("output.weight", "output.bias")}
    weights["embedding.weight"] = model.embedding(ids)
    weights["key.weight"], weights["mix.weight"] = own["decoder.key.weight"], own["decoder.mix"]
    for part in ("weight", "bias") if model.bridge else ():
        weights[f"bridge_hidden.{part}"] = own[f"bridge.hidden.{part}"]
        weights[f"bridge_cell.{part}"] = own[f"bridge.cells.{part}"]
    for n in range(model.config.layers):
        for side in (f"encoder.rightward.{n}", f"encoder.leftward.{n}"):
            weights[f"{side}.cell.input.weight"] = own[f"{side}.input.weight"]
            weights[f"{side}.cell.input.bias"] = own[f"{side}.input.bias"]
            weights[f"{side}.cell.recurrent.weight"] = own[f"{side}.recurrent"]
        below, recurrent = own[f"decoder.recurrent.{n}"].chunk(2, dim=1)
        if n == 0:
            columns = own["decoder.input.weight"], own["decoder.countdown"][:, None], below
            below, bias = torch.cat(columns, dim=1), own["decoder.input.bias"]
        else:
            bias = own["decoder.biases"][n - 1]
        weights[f"decoder.{n}.input.weight"], weights[f"decoder.{n}.input.bias"] = below, bias
        weights[f"decoder.{n}.recurrent.weight"] = recurrent
    return weights


class StockCompressor(PlainCopy):
    """A `PlainCopy` on nn.LSTM and nn.LSTMCell. With `compiled`, its step is compiled."""

    def __init__(self, model: Compressor, compiled: bool = False):
        super().__init__(model)
        E, H, L = model.config.width, model.config.hidden, model.config.layers
        like, ours = model.output.weight, dict(self.named_modules())
        encoder = _StockEncoder(E, H, L).to(like)
        cells = nn.ModuleList(nn.LSTMCell(H if n else E + 1 + H, H) for n in range(L)).to(like)
        for n, cell in enumerate(cells):
            _copy_cell(ours[f"encoder.rightward.{n}.cell"], encoder.lstm, f"_l{n}")
            _copy_cell(ours[f"encoder.leftward.{n}.cell"], encoder.lstm, f"_l{n}_reverse")
            _copy_cell(ours[f"decoder.{n}"], cell, "")
        self.encoder, self.decoder = encoder, cells
        if compiled:
            self.step = torch.compile(self.step)  # type: ignore[method-assign]


class _StockEncoder(nn.Module):
    def __init__(self, width: int, hidden: int, layers: int):
        super().__init__()
        self.lstm = nn.LSTM(width, hidden // 2, layers, batch_first=True, bidirectional=True)

    def forward(self, x: Tensor, padding: Tensor) -> tuple[Tensor, list[plain.State]]:
        lengths = (~padding).sum(dim=1).cpu()
        if lengths.min() == lengths.max():
            values, finals = self.lstm(x)
        else:
            packed, finals = self.lstm(pack_padded_sequence(x, lengths, True, False))
            values, _ = pad_packed_sequence(packed, batch_first=True)
        hidden, cells = (torch.cat([both[0::2], both[1::2]], dim=2) for both in finals)
        return values, list(zip(hidden, cells, strict=True))


@torch.no_grad()
def _copy_cell(cell: nn.Module, stock: nn.Module, suffix: str) -> None:
    names = {"weight_ih": "input.weight", "bias_ih": "input.bias", "weight_hh": "recurrent.weight"}
    for theirs, ours in names.items():
        stock.get_parameter(theirs + suffix).copy_(cell.get_parameter(ours))
    stock.get_parameter("bias_hh" + suffix).zero_().requires_grad_(False)  # Ours has one bias.
