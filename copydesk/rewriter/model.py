"""The transformer of Ahmad et al.: one encoder and one decoder for all styles (section III).

The two share their embeddings, which are also the output layer. With no decoder layers it is a
masked language model, or a sentence encoder.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn

from copydesk.errors import InputError
from copydesk.kernels.attention import Plan, Segments
from copydesk.nn.attention import KeyValueCache, Pairs
from copydesk.nn.gru import Discriminator
from copydesk.nn.projection import exact_products, project
from copydesk.nn.ragged import Ragged
from copydesk.nn.subwords import END, START, Subwords
from copydesk.nn.taps import tap
from copydesk.nn.transformer import Block, Context, Embeddings, Shape

# The countdown of a row that has no budget.
NO_BUDGET = -(2**30)
# The countdown's embedding tells these values apart.
COUNTDOWN_RANGE = (-4, 122)
FOLLOW_SCALE = 4


@dataclass(frozen=True)
class RewriterConfig(Shape):
    """The rewriter's shape. The defaults are the paper's."""

    encoder_layers: int = 6
    decoder_layers: int = 6
    styles: str = "news,tweet"
    discriminator: int = 0  # if not 0, the units of a GRU that tells styles apart in training
    # Ours, all off:
    copy: bool = False  # source positions compete with the vocabulary in one softmax
    short_list: int = 0  # if not 0, only so many commonest tokens, and the source's, are scored
    countdown: bool = False  # the decoder is told how many words are left
    follow: bool = False  # the copy head favours the place after the token last copied


class Source(NamedTuple):
    """Encoded sentences, as the decoder reads them."""

    segments: Segments
    pairs: list[Pairs]  # each decoder block's keys and values
    ids: Tensor  # [B, S] END in every place that holds no text
    states: Tensor | None  # [B, S, E] for the copy head

    def of(self, numbers: Sequence[int]) -> "Source":
        """Only these sentences. Their keys and values stay where they are."""
        kept = torch.as_tensor(numbers, device=self.ids.device)
        starts, lengths, longest = self.segments
        states = None if self.states is None else self.states[kept]
        segments = Segments(starts[kept], lengths[kept], longest)
        return Source(segments, self.pairs, self.ids[kept], states)


class Rewriter(nn.Module):
    """An encoder-decoder that is told the style of what it reads and of what it writes."""

    def __init__(self, config: RewriterConfig, subwords: Subwords):
        super().__init__()
        self.config, self.subwords, self.backend = config, subwords, "auto"
        self.styles = config.styles.split(",")
        E = config.width
        self.embeddings = Embeddings(config, len(subwords), len(self.styles))
        self.output_bias = nn.Parameter(torch.zeros(len(subwords)))
        self.encoder = nn.ModuleList(Block(config, False) for _ in range(config.encoder_layers))
        self.decoder = nn.ModuleList(Block(config, True) for _ in range(config.decoder_layers))
        self.copy = nn.Linear(E, E) if config.copy else None
        self.follow = nn.Linear(E, 1) if config.follow else None
        self.discriminator = (
            Discriminator(E, config.discriminator) if config.discriminator else None
        )
        low, high = COUNTDOWN_RANGE
        self.countdown = nn.Embedding(high - low + 2, E) if config.countdown else None
        if self.countdown is not None:
            nn.init.zeros_(self.countdown.weight)  # It starts without disturbing what was learned.

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.output_bias.device

    def style(self, name: str) -> int:
        """The number of a style, from its name."""
        if name not in self.styles:
            raise InputError(f"unknown style {name!r}; this model has {', '.join(self.styles)}")
        return self.styles.index(name)

    def framed(self, sentences: Sequence[Sequence[int]], styles: Sequence[int]) -> Ragged:
        """The encoder's input: each sentence between START and END, as pretraining had them."""
        for number, sentence in enumerate(sentences, 1):
            if len(sentence) > (limit := self.config.positions - 2):
                raise InputError(
                    f"text {number} has {len(sentence):,} tokens; the limit is {limit}"
                )
        return Ragged.of([[START, *s, END] for s in sentences], styles).to(self.device)

    def encode(self, text: Ragged, causal: bool = False) -> Tensor:
        """The encoder's top states [N, E]."""
        x = tap("encoder.embedding", self.embeddings(text))
        for layer, block in enumerate(self.encoder):
            x = block(x, text.segments, causal, None, self.backend, f"encoder.{layer}")
        return x

    def remember(self, text: Ragged, encoded: Tensor) -> Source:
        """What the decoder needs of the encoded text, computed once for all its steps."""
        rows, real = text.segments.grid()
        ids = text.ids[rows].masked_fill(~real | (text.ids[rows] == START), END)
        blocks = cast(Sequence[Block], self.decoder)
        pairs = [block.cross.remember(encoded, self.backend) for block in blocks]
        states = None if self.copy is None else nn.functional.embedding(rows, encoded)
        return Source(text.segments, pairs, ids, states)

    def decode(
        self,
        text: Ragged,  # whole targets in training; in a search, one token of each hypothesis
        countdown: Tensor,  # [N]
        source: Source,
        readers: Segments,  # the rows that read each source
        caches: Sequence[KeyValueCache] | None = None,
    ) -> Tensor:
        """The decoder's top states [N, E]."""
        x = tap("decoder.embedding", self.embed_target(text, countdown))
        for layer, block in enumerate(self.decoder):
            cache = None if caches is None else caches[layer]
            context = Context(source.pairs[layer], Plan(readers, source.segments), cache)
            x = block(x, text.segments, True, context, self.backend, f"decoder.{layer}")
        return x

    def embed_target(self, text: Ragged, countdown: Tensor) -> Tensor:
        """The decoder's input [N, E], with the countdown if the model has one."""
        if self.countdown is None:
            return self.embeddings(text)
        low, high = COUNTDOWN_RANGE
        left = tap("decoder.countdown", countdown)
        rows = (left.clamp(low, high) - low + 1) * (left > NO_BUDGET // 2)
        return self.embeddings(text, self.countdown(rows))

    def copy_scores(
        self, outputs: Tensor, copied: Tensor, source: Source, readers: Segments
    ) -> Tensor:
        """The copy head's logits [B, readers, S].

        `copied` [N] is the last token written that the source has too; END if there is none yet.
        """
        assert self.copy is not None and source.states is not None
        rows = readers.grid()[0]
        queries = nn.functional.embedding(rows, project(self.copy, outputs, self.backend))
        scores = exact_products(queries, source.states) / self.config.width**0.5
        if self.follow is not None:
            # Most of a rewrite goes on where it was. This spares the steps that learning it takes.
            follows = source.ids.roll(1, dims=1)[:, None] == copied[rows][:, :, None]
            scores = scores + follows * FOLLOW_SCALE * (1 + self.follow(outputs).float()[rows])
        return tap("copy.scores", scores.masked_fill(source.ids[:, None] == END, -torch.inf))

    @staticmethod
    def longest_output(tokens: Any) -> Any:
        """As in XLM: 1.3 times the source's tokens, plus 5."""
        return 13 * tokens // 10 + 5

    @property
    def listed(self) -> int:
        """The ids below this are always scored."""
        return min(self.config.short_list or len(self.subwords), len(self.subwords))


def grown(model: Rewriter, config: RewriterConfig) -> Rewriter:
    """A model of `config` that starts from `model`, as XLM starts translation from its masked LM.

    A new decoder block starts as the encoder's block of the same depth; only its cross-attention
    is random. A new style starts as the first.
    """
    new, old = Rewriter(config, model.subwords), model.state_dict()
    rows = [model.styles.index(style) if style in model.styles else 0 for style in new.styles]
    old["embeddings.style.weight"] = old["embeddings.style.weight"][rows]
    weights = new.state_dict()
    for name, fresh in weights.items():
        weights[name] = old.get(name, old.get(name.replace("decoder.", "encoder."), fresh))
    new.load_state_dict(weights)
    return new
