"""The paper's model on stock torch.nn: the benchmark's peer and the tests' oracle.

It shares weights with a `Compressor` and no code. It is written as a careful user would write it:
the fused nn.LSTM for the encoder, unpacked when a batch has one length, keys computed once, and
the output layer applied once to the real rows.
"""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from copydesk.dae.collating import Batch
from copydesk.dae.model import Compressor, Sources
from copydesk.text.tokens import is_word
from copydesk.text.vocabulary import END, START, UNKNOWN

States = list[tuple[Tensor, Tensor]]
Memory = tuple[Tensor, Tensor, Tensor]  # keys, values, and where they are padding


class StockCompressor(nn.Module):
    def __init__(self, model: Compressor, compiled: bool = False):
        """A copy of `model`, which must have attention, and no copy head or bridge."""
        super().__init__()
        E, H, L = model.config.width, model.config.hidden, model.config.layers
        ours, like = model.decoder, model.output.weight
        assert ours.key is not None and ours.mix is not None
        self.embedding = nn.Embedding(len(model.vocabulary), E)
        self.encoder = nn.LSTM(E, H // 2, L, batch_first=True, bidirectional=True)
        self.cells = nn.ModuleList(nn.LSTMCell(H if n else E + 1 + H, H) for n in range(L))
        self.mix = nn.Linear(2 * H, H, bias=False)
        self.key, self.output = copy.deepcopy(ours.key), copy.deepcopy(model.output)
        self.to(like.device, like.dtype)

        weights = self.state_dict()
        weights["embedding.weight"] = model.embedding(
            torch.arange(len(model.vocabulary)).to(like.device)
        )
        weights["mix.weight"] = ours.mix
        directions = model.encoder.state_dict()
        for n in range(L):
            for suffix, side in (("", "rightward"), ("_reverse", "leftward")):
                weights[f"encoder.weight_ih_l{n}{suffix}"] = directions[f"{side}.{n}.input.weight"]
                weights[f"encoder.bias_ih_l{n}{suffix}"] = directions[f"{side}.{n}.input.bias"]
                weights[f"encoder.weight_hh_l{n}{suffix}"] = directions[f"{side}.{n}.recurrent"]
                weights[f"encoder.bias_hh_l{n}{suffix}"].zero_()
            below, own = ours.recurrent[n].chunk(2, dim=1)
            if n == 0:
                below = torch.cat([ours.input.weight, ours.countdown[:, None], below], dim=1)
            weights[f"cells.{n}.weight_ih"], weights[f"cells.{n}.weight_hh"] = below, own
            weights[f"cells.{n}.bias_ih"] = ours.biases[n - 1] if n else ours.input.bias
            weights[f"cells.{n}.bias_hh"].zero_()
        self.load_state_dict(weights)
        for name, parameter in self.named_parameters():  # Stock layers have each bias twice.
            parameter.requires_grad_("bias_hh" not in name)
        if compiled:
            self.step = torch.compile(self.step)  # type: ignore[method-assign]

        words = [""] * model.vocabulary.first_word + model.vocabulary.words
        V = self.output.out_features
        writable = [i == END or bool(word) and "#" not in word for i, word in enumerate(words)]
        self.writable = torch.tensor(writable[:V], device=like.device)
        self.costs = torch.tensor([i > END and (not w or is_word(w)) for i, w in enumerate(words)])
        self.costs = self.costs[:V].to(like.device)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.writable.device)

    def encode(self, sources: Sources) -> tuple[Memory, States]:
        embedded, lengths = self.embedding(self.tensor(sources.ids)), sources.lengths
        if lengths.min() == lengths.max():
            values, finals = self.encoder(embedded)
        else:
            packed = pack_padded_sequence(embedded, torch.from_numpy(lengths), True, False)
            packed, finals = self.encoder(packed)
            values, _ = pad_packed_sequence(packed, batch_first=True)
        hidden, cells = (torch.cat([x[0::2], x[1::2]], dim=2) for x in finals)
        padding = self.tensor(np.arange(values.shape[1]) >= lengths[:, None])
        return (self.key(values), values, padding), list(zip(hidden, cells, strict=True))

    def step(
        self,
        embedded: Tensor,
        countdown: Tensor,
        feed: Tensor,
        states: States,
        memory: Memory,
    ) -> Tensor:
        keys, values, padding = memory
        x = torch.cat([embedded, countdown[:, None].to(embedded.dtype), feed], dim=1)
        for n, cell in enumerate(self.cells):
            states[n] = cell(x, states[n])
            x = states[n][0]
        scores = (keys @ x[:, :, None])[:, :, 0].masked_fill(padding, -torch.inf)
        context = (scores.softmax(dim=1)[:, None] @ values)[:, 0]
        return self.mix(torch.cat([context, x], dim=1)).tanh()

    def unroll(self, embedded: Tensor, countdown: Tensor, states: States, memory: Memory) -> Tensor:
        """[T, B, E], [T, B] -> [T, B, H]"""
        outputs = [torch.zeros_like(states[0][0])]
        for token, left in zip(embedded, countdown, strict=True):
            outputs.append(self.step(token, left, outputs[-1], states, memory))
        return torch.stack(outputs[1:])

    def loss(self, batch: Batch) -> Tensor:
        memory, states = self.encode(batch.sources)
        embedded = self.embedding(self.tensor(batch.inputs.T))
        outputs = self.unroll(embedded, self.tensor(batch.countdown.T), states, memory)
        real = self.tensor(np.arange(batch.inputs.shape[1]) < batch.lengths[:, None])
        targets = self.tensor(batch.targets)[real]
        targets[targets >= self.output.out_features] = UNKNOWN
        logits = self.output(outputs.transpose(0, 1)[real])
        return nn.functional.cross_entropy(logits, targets)

    @torch.inference_mode()
    def greedy(self, sources: Sources, budgets: list[int], new_words: bool) -> list[list[int]]:
        """Ids, under the rules of `models/decoding.py`."""
        memory, states = self.encode(sources)
        ids, budget = self.tensor(sources.ids), self.tensor(np.array(budgets))
        allowed = (self.writable & new_words).repeat(len(ids), 1).scatter_(1, ids, True)
        mask = torch.zeros_like(allowed, dtype=memory[1].dtype).masked_fill_(~allowed, -torch.inf)
        countdown, limit = budget.clone(), 2 * budget + self.tensor(sources.lengths)
        written, feed = torch.full_like(budget, START), torch.zeros_like(states[0][0])
        outputs: list[Tensor] = []
        done = torch.zeros_like(budget, dtype=torch.bool)
        while not done.all():
            feed = self.step(self.embedding(written), countdown, feed, states, memory)
            mask[:, END] = torch.where(countdown == budget, -torch.inf, 0)
            logits = self.output(feed).add_(mask)
            spent = countdown == 0
            logits[spent] = logits[spent].masked_fill_(self.costs, -torch.inf)
            written = logits.argmax(dim=1).masked_fill_(done | (len(outputs) >= limit), END)
            countdown -= self.costs[written].long()
            done |= written == END
            outputs.append(written)
        return [row[: row.index(END)] for row in torch.stack(outputs, dim=1).tolist()]
