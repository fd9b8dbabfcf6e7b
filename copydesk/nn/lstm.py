"""The bidirectional encoder and the countdown decoder (sections 3.1 and 3.3)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from copydesk.nn.packing import Packing
from copydesk.nn.projection import project
from copydesk.nn.recurrence import Inputs, recur
from copydesk.nn.taps import tap


class State(NamedTuple):
    """The decoder's state between steps."""

    hidden: Tensor  # [L, B, H]
    cells: Tensor  # [L, B, H]
    feed: Tensor  # [B, H] the decoder's last output

    def select(self, rows: Tensor) -> "State":
        """The state of these rows."""
        return State(*(x.index_select(-2, rows) for x in self))


class Memory(NamedTuple):
    """The encoded sources, as attention reads them."""

    keys: Tensor  # [B, S, H]
    values: Tensor  # [B, S, H]
    lengths: Tensor  # [B]


def _uniform(hidden: int, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-(hidden**-0.5), hidden**-0.5))


class Direction(nn.Module):
    """One LSTM layer that reads packed rows from first to last."""

    def __init__(self, width: int, hidden: int):
        super().__init__()
        self.input = nn.Linear(width, 4 * hidden)
        self.recurrent = _uniform(hidden, 4 * hidden, hidden)

    def forward(
        self, rows: Tensor, packing: Packing, backend: str, name: str
    ) -> tuple[Tensor, Tensor, Tensor]:
        """[N, E] -> every hidden state [N, H], and each sentence's last h and c [B, H]."""
        B, hoisted = packing.sizes[0], project(self.input, rows, backend)
        zeros = hoisted.new_zeros(1, B, self.recurrent.shape[1])
        tape = recur(Inputs(hoisted, zeros, zeros), [self.recurrent], packing.sizes, backend, name)
        hidden, cells, last = tape.hidden.squeeze(0), tape.cells.squeeze(0), B + packing.last
        return hidden[B:], hidden.index_select(0, last), cells.index_select(0, last)


class Encoder(nn.Module):
    """A stack of bidirectional layers. Each direction has half of the `hidden` units."""

    def __init__(self, width: int, hidden: int, layers: int):
        super().__init__()
        widths = [width] + [hidden] * (layers - 1)
        self.rightward = nn.ModuleList(Direction(w, hidden // 2) for w in widths)
        self.leftward = nn.ModuleList(Direction(w, hidden // 2) for w in widths)

    def forward(
        self, rows: Tensor, packing: Packing, backend: str = "auto", stack: str = "encoder"
    ) -> tuple[Tensor, Tensor, Tensor]:
        """[N, E] -> the top layer's states [N, H], and every layer's final h and c [L, B, H]."""
        hidden, cells = [], []
        for layer, (rightward, leftward) in enumerate(
            zip(self.rightward, self.leftward, strict=True)
        ):
            name, mirrored = f"{stack}.{layer}", rows.index_select(0, packing.mirror)
            right, h_right, c_right = rightward(rows, packing, backend, f"{name}.rightward")
            left, h_left, c_left = leftward(mirrored, packing, backend, f"{name}.leftward")
            rows = torch.cat([right, left.index_select(0, packing.mirror)], dim=1)
            rows = tap(f"{name}.hidden", rows)
            hidden.append(torch.cat([h_right, h_left], dim=1))
            cells.append(torch.cat([c_right, c_left], dim=1))
        return rows, torch.stack(hidden), torch.stack(cells)


class Decoder(nn.Module):
    """A stack of layers fed the countdown and, with attention, its own last output."""

    def __init__(self, width: int, hidden: int, layers: int, attention: bool):
        super().__init__()
        self.input = nn.Linear(width, 4 * hidden)
        # The countdown is unscaled, and tens of words must not saturate the gates at the start.
        self.countdown = nn.Parameter(_uniform(hidden, 4 * hidden).detach() / 4)
        widths = [hidden * (2 if attention else 1)] + [2 * hidden] * (layers - 1)
        self.recurrent = nn.ParameterList(_uniform(hidden, 4 * hidden, w) for w in widths)
        self.biases = _uniform(hidden, layers - 1, 4 * hidden)
        self.key = nn.Linear(hidden, hidden, bias=False) if attention else None
        self.mix = _uniform(hidden, hidden, 2 * hidden) if attention else None

    def remember(self, encoded: Tensor, packing: Packing, backend: str = "auto") -> Memory:
        """The encoder's packed states [N, H], with their keys computed once for all steps."""
        values = packing.unpack(encoded)
        keys = values if self.key is None else packing.unpack(project(self.key, encoded, backend))
        return Memory(keys, values, packing.lengths)

    def forward(
        self,
        rows: Tensor,  # [N, E] what was written at the step before
        countdown: Tensor,  # [N] words left to write: 0 when the sentence should end
        sizes: tuple[int, ...],
        state: State,  # by rank
        memory: Memory,
        owners: Tensor,  # [B] the source of each rank
        backend: str = "auto",
    ) -> tuple[Tensor, State]:
        """The output of every row [N, H], and the state of the rows in the last step."""
        hoisted = project(self.input, rows, backend)
        exact = torch.promote_types(hoisted.dtype, torch.float32)
        x = Inputs(
            hoisted,
            state.hidden,
            state.cells,
            self.biases.to(hoisted.dtype),
            tap("decoder.countdown", countdown.to(exact)),
            self.countdown.to(exact),
        )
        weights = list(self.recurrent)
        if self.mix is not None:
            x = x._replace(feed=state.feed, owners=owners, **memory._asdict())
            weights.append(self.mix)
        tape = recur(x, weights, sizes, backend, "decoder")
        outputs = tape.hidden[-1] if self.mix is None else tape.outputs
        outputs, last = tap("decoder.output", outputs[sizes[0] :]), slice(-sizes[-1], None)
        return outputs, State(tape.hidden[:, last], tape.cells[:, last], outputs[last])
