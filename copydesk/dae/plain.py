"""Paper A (Fevry and Phang, 2018) from top to bottom: the model, its loss and greedy decoding.

A sentence is lengthened with words of other sentences and shuffled (section 3.2,
`noise.add_then_shuffle`). The model learns to restore it, and is told how many words are left to
write. Given a real sentence and a smaller number, half its length in the paper, it then compresses.
Unknown words arrive here as numbered ids (section 3.5, `text/vocabulary.py`).

Shapes: B sentences, S source tokens, T target tokens, E embedding width, H hidden units,
V vocabulary. Sentences are rows of ids, padded with END. The optional `sentence` [B, any width] is
a frozen model's embedding of the sentence before noise: InferSent's in the paper (section 3.4).
"""

import torch
from torch import Tensor, nn

from copydesk.text.vocabulary import END, START, UNKNOWN

State = tuple[Tensor, Tensor]  # one layer's hidden state and cell, each [B, H]
# The source as attention reads it: keys and values [B, S, H], and where they are padding [B, S].
Memory = tuple[Tensor, Tensor, Tensor]


class Cell(nn.Module):
    """One step of an LSTM (equation 1)."""

    def __init__(self, width: int, hidden: int):
        super().__init__()
        self.input = nn.Linear(width, 4 * hidden)
        self.recurrent = nn.Linear(hidden, 4 * hidden, bias=False)

    def forward(self, x: Tensor, state: State) -> State:
        """The hidden state and the cell after reading `x` [B, width]."""
        hidden, cell = state
        in_gate, forget_gate, new, out_gate = (self.input(x) + self.recurrent(hidden)).chunk(4, 1)
        cell = forget_gate.sigmoid() * cell + in_gate.sigmoid() * new.tanh()
        return out_gate.sigmoid() * cell.tanh(), cell


class Direction(nn.Module):
    """One LSTM layer, which reads positions in the order given and skips the padding."""

    def __init__(self, width: int, hidden: int):
        super().__init__()
        self.cell = Cell(width, hidden)

    def forward(self, x: Tensor, padding: Tensor, positions: range) -> tuple[Tensor, State]:
        """The outputs [B, S, H] and the last state, after reading the positions in this order."""
        hidden = cell = x.new_zeros(len(x), self.cell.recurrent.in_features)
        outputs = x.new_zeros(len(x), len(positions), hidden.shape[1])
        for s in positions:
            new_hidden, new_cell = self.cell(x[:, s], (hidden, cell))
            hidden = torch.where(padding[:, s, None], hidden, new_hidden)
            cell = torch.where(padding[:, s, None], cell, new_cell)
            outputs[:, s] = hidden
        return outputs, (hidden, cell)


class Encoder(nn.Module):
    """Layers of bidirectional LSTMs (section 3.1). Each direction has half of the units."""

    def __init__(self, width: int, hidden: int, layers: int):
        super().__init__()
        widths = [width] + [hidden] * (layers - 1)
        self.rightward = nn.ModuleList(Direction(w, hidden // 2) for w in widths)
        self.leftward = nn.ModuleList(Direction(w, hidden // 2) for w in widths)

    def forward(self, x: Tensor, padding: Tensor) -> tuple[Tensor, list[State]]:
        """[B, S, E] -> the top layer's outputs [B, S, H], and each layer's last state."""
        positions, states = range(x.shape[1]), []
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            right, (h_right, c_right) = rightward(x, padding, positions)
            left, (h_left, c_left) = leftward(x, padding, positions[::-1])
            x = torch.cat([right, left], dim=2)
            states.append((torch.cat([h_right, h_left], 1), torch.cat([c_right, c_left], 1)))
        return x, states


class PlainCompressor(nn.Module):
    """The attentional encoder-decoder (section 3.1). The default sizes are section 4.2's."""

    is_word: Tensor  # [V] whether a token counts against the budget, as punctuation does not

    def __init__(
        self,
        is_word: Tensor,
        outputs: int,  # the output layer's size: only ids below this can be written
        width: int = 300,
        hidden: int = 512,
        layers: int = 3,
        sentence_width: int = 0,  # of the sentence embedding, if there is one
    ):
        super().__init__()
        self.register_buffer("is_word", is_word)
        self.embedding = nn.Embedding(len(is_word), width)  # frozen GloVe in the paper
        self.encoder: nn.Module = Encoder(width, hidden, layers)
        if sentence_width:
            self.bridge_hidden = nn.Linear(hidden + sentence_width, hidden)
            self.bridge_cell = nn.Linear(hidden + sentence_width, hidden)
        widths = [width + 1 + hidden] + [hidden] * (layers - 1)  # embedding, countdown and feed
        self.decoder = nn.ModuleList(Cell(w, hidden) for w in widths)
        self.key = nn.Linear(hidden, hidden, bias=False)
        self.mix = nn.Linear(2 * hidden, hidden, bias=False)
        self.output = nn.Linear(hidden, outputs)

    def encode(self, source: Tensor, sentence: Tensor | None) -> tuple[Memory, list[State]]:
        """What the decoder attends to, and the states that it starts from."""
        padding = source == END
        values, states = self.encoder(self.embedding(source), padding)
        if sentence is not None:
            # Equation 3: an embedding of the clean sentence hints at the order of its words.
            for layer, (hidden, cell) in enumerate(states):
                hidden = self.bridge_hidden(torch.cat([hidden, sentence], dim=1))
                cell = self.bridge_cell(torch.cat([cell, sentence], dim=1))
                states[layer] = hidden, cell
        return (self.key(values), values, padding), states

    def step(
        self, embedded: Tensor, countdown: Tensor, feed: Tensor, states: list[State], memory: Memory
    ) -> Tensor:
        """The decoder's next output [B, H], given its last one as `feed`. It updates `states`."""
        # Equation 2: the countdown is just one more number in the input.
        x = torch.cat([embedded, countdown[:, None].to(embedded.dtype), feed], dim=1)
        for layer, cell in enumerate(self.decoder):
            states[layer] = cell(x, states[layer])
            x = states[layer][0]
        # Luong's attention: a mean of the source's states, weighted by how well keys match x.
        keys, values, padding = memory
        scores = (keys @ x[:, :, None]).squeeze(2)
        weights = scores.masked_fill(padding, -torch.inf).softmax(dim=1)
        context = (weights[:, None] @ values).squeeze(1)
        return self.mix(torch.cat([context, x], dim=1)).tanh()

    def unroll(
        self, embedded: Tensor, countdown: Tensor, states: list[State], memory: Memory
    ) -> Tensor:
        """The decoder's steps over a known target: [T, B, E], [T, B] -> [T, B, H]."""
        outputs = [torch.zeros_like(states[0][0])]
        for token, words_left in zip(embedded, countdown, strict=True):
            outputs.append(self.step(token, words_left, outputs[-1], states, memory))
        return torch.stack(outputs[1:])


def loss(
    model: PlainCompressor, noised: Tensor, clean: Tensor, sentence: Tensor | None = None
) -> Tensor:
    """The mean negative log-likelihood of `clean`'s tokens (section 3.1). Its rows end in END."""
    memory, states = model.encode(noised, sentence)
    targets = clean.T  # [T, B]
    inputs = torch.cat([torch.full_like(targets[:1], START), targets[:-1]])
    # Section 3.3: the words left at each step. For `rain fell . END` it is 2, 1, 0, 0.
    countdown = model.is_word[targets].flip(0).cumsum(0).flip(0)
    outputs = model.unroll(model.embedding(inputs), countdown, states, memory)
    targets = targets.masked_fill(targets >= model.output.out_features, UNKNOWN)
    real = inputs != END  # The first END is learned; the rest are padding.
    return nn.functional.cross_entropy(model.output(outputs[real]), targets[real])


@torch.no_grad()
def greedy(
    model: PlainCompressor,
    source: Tensor,
    budgets: Tensor,  # [B] the most words that each output may have
    allowed: Tensor,  # [B, outputs] our guard; all true in the paper
    sentence: Tensor | None = None,
) -> list[list[int]]:
    """Write the likeliest token, again and again, as the budget counts down (section 4.3).

    The paper trusts the countdown. Here an output has one word at least, and never too many.
    """
    memory, states = model.encode(source, sentence)
    is_word = model.is_word[: model.output.out_features]
    limits = 2 * budgets + (source != END).sum(dim=1)  # Free punctuation could go on for ever.
    token, feed = torch.full_like(budgets, START), torch.zeros_like(states[0][0])
    countdown, barred = budgets, ~allowed
    written: list[Tensor] = []
    while (token != END).any():
        feed = model.step(model.embedding(token), countdown, feed, states, memory)
        barred[:, END] = countdown == budgets  # No word has been written yet.
        barred[countdown == 0] |= is_word
        best = model.output(feed).masked_fill_(barred, -torch.inf).argmax(dim=1)
        token = best.masked_fill((token == END) | (len(written) >= limits), END)
        countdown = countdown - is_word[token].long()
        written.append(token)
    return [row[: row.index(END)] for row in torch.stack(written, dim=1).tolist()]
