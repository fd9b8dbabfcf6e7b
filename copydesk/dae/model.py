"""The sentence compressor of Fevry and Phang: an attentional LSTM encoder-decoder (section 3)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor, nn

from copydesk.english.units import is_filler
from copydesk.kernels.support.versions import version_of
from copydesk.nn.bridge import Bridge
from copydesk.nn.copy_head import CopyHead
from copydesk.nn.embedding import PartlyFrozenEmbedding
from copydesk.nn.lstm import Decoder, Encoder, Memory, State
from copydesk.nn.packing import Packing
from copydesk.nn.taps import tap
from copydesk.text.tokens import is_word
from copydesk.text.vocabulary import END, Vocabulary

# Any frozen function from B sentences, each a list of keys, to vectors [B, sentence_width].
SentenceEncoder = Callable[[Sequence[Sequence[str]]], Tensor]


@runtime_checkable
class Movable(Protocol):
    """A sentence encoder that can run on the compressor's device, with its kernels."""

    def move_to(self, device: torch.device, backend: str) -> None: ...


@dataclass(frozen=True)
class CompressorConfig:
    """The defaults are the paper's best-read model, "2-g shuf"."""

    width: int = 300  # of an embedding; a file of vectors sets it
    hidden: int = 512  # in the decoder, and in the encoder's two directions together
    layers: int = 3
    attention: bool = True
    # "glove" averages the frozen vectors; a transformer is stored with the model; "custom" is not.
    sentence_encoder: Literal["none", "glove", "transformer", "custom"] = "none"
    sentence_width: int = 0  # of the last two's vectors
    slots: int = 10
    output_words: int = 20_000  # the output layer covers this many of the commonest words
    copy: bool = False
    keep_order: bool = False  # the copy head points only rightward
    new_words: bool = True  # a shortened sentence may hold words that its source lacks
    beam: int = 1


class Sources(NamedTuple):
    ids: np.ndarray  # [B, S] padded with END
    lengths: np.ndarray  # [B]
    is_word: np.ndarray  # [B, S]
    clean: Sequence[Sequence[str]]  # what the sentence encoder reads: never the noised text


class Encoded(NamedTuple):
    memory: Memory
    state: State
    words_from: Tensor  # [B, S + 1] the words at and after each position


class Head(NamedTuple):
    """The rows of the output layer that a search scores: the end, then K - 1 words."""

    ids: Tensor  # [K]
    costs: Tensor  # [K] whether each is a word
    weight: Tensor  # [K, H]
    bias: Tensor  # [K]


def padded(rows: Sequence[Sequence[int]], fill: int = END) -> np.ndarray:
    matrix = np.full((len(rows), max(map(len, rows))), fill, dtype=np.int64)
    for line, row in zip(matrix, rows, strict=True):
        line[: len(row)] = row
    return matrix


class Compressor(nn.Module):
    def __init__(
        self,
        config: CompressorConfig,
        vocabulary: Vocabulary,
        vectors: tuple[Tensor, Tensor] | None = None,
        sentence_encoder: SentenceEncoder | None = None,
    ):
        """`vectors` are the frozen embeddings: which ids have one [V], and the vectors [F, E]."""
        super().__init__()
        self.config, self.vocabulary, self.backend = config, vocabulary, "auto"
        E, H = config.width, config.hidden
        vectors = vectors or (torch.zeros(len(vocabulary), dtype=torch.bool), torch.empty(0, E))
        self.embedding = PartlyFrozenEmbedding(*vectors)
        self.encoder = Encoder(E, H, config.layers)
        self.decoder = Decoder(E + H * config.copy, H, config.layers, config.attention)
        self.output = nn.Linear(
            H, min(len(vocabulary), vocabulary.first_word + config.output_words)
        )
        self.copy = CopyHead(H) if config.copy else None
        width = {"none": 0, "glove": E}.get(config.sentence_encoder, config.sentence_width)
        self.bridge = Bridge(H, width) if width else None
        # In a list, so that torch neither trains, casts nor saves the caller's module.
        self._sentence_encoder = [sentence_encoder or self._average_vectors]
        self._heads: dict[bool, tuple[object, Head]] = {}

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    @property
    def sentence_encoder(self) -> SentenceEncoder:
        encoder = self._sentence_encoder[0]
        if isinstance(encoder, Movable):
            encoder.move_to(self.device, self.backend)
        return encoder

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def encode(self, sources: Sources) -> Encoded:
        packing = Packing.of(sources.lengths, self.device)
        ids = packing.pack(tap("source.ids", self.tensor(sources.ids)))
        rows = tap("encoder.embedding", self.embedding(ids))
        rows, hidden, cells = self.encoder(rows, packing, self.backend)
        if self.bridge is not None:
            sentence = tap("sentence", self.sentence_encoder(sources.clean).to(self.device))
            hidden, cells = self.bridge(hidden, cells, sentence)
        hidden, cells = tap("bridge.hidden", hidden), tap("bridge.cells", cells)
        extra = len(packing.sizes) + 1 - sources.ids.shape[1]
        counted = np.pad(sources.is_word, ((0, 0), (0, extra)))
        words_from = self.tensor(counted[:, ::-1].cumsum(axis=1)[:, ::-1].copy())
        state = State(hidden, cells, torch.zeros_like(hidden[0]))
        return Encoded(self.decoder.remember(rows, packing, self.backend), state, words_from)

    def decode(
        self,
        encoded: Encoded,
        state: State,
        sizes: tuple[int, ...],
        owners: Tensor,  # [N] each row's source
        ids: Tensor,  # [N] the token written before
        previous: Tensor,  # [N] the source position copied last, or -1
        countdown: Tensor,  # [N]
    ) -> tuple[Tensor, State]:
        """The decoder over packed rows: a whole batch in training, one step in a search."""
        rows = tap("decoder.embedding", self.embedding(ids))
        if self.copy is not None:
            spare = encoded.words_from[owners, previous + 1] - countdown
            place = self.copy.read(encoded.memory.values, owners, previous, spare)
            rows = torch.cat([rows.to(place.dtype), place], dim=1)
        first = owners[: sizes[0]]
        return self.decoder(rows, countdown, sizes, state, encoded.memory, first, self.backend)

    def copy_scores(
        self, matches: Tensor, encoded: Encoded, owners: Tensor, previous: Tensor, countdown: Tensor
    ) -> Tensor:
        """The copy head's logits [N, S], from the products of its queries and the source states."""
        assert self.copy is not None
        position = torch.arange(matches.shape[1], device=matches.device)
        closed = position >= encoded.memory.lengths[owners, None]
        if self.config.keep_order:
            closed |= position <= previous[:, None]
        scores = matches + self.copy.bias(previous, countdown, encoded.words_from[owners])
        return tap("copy.scores", scores.masked_fill(closed, -torch.inf))

    def head(self, with_words: bool) -> Head:
        """Numbers are never among the words; for a model that only deletes, nor is any content."""
        weight = self.output.weight
        stamp = weight.dtype, version_of(weight), version_of(self.output.bias)
        if self._heads.get(with_words, (None,))[0] != stamp:
            first = self.vocabulary.first_word
            words = self.vocabulary.words[: (len(weight) - first) * with_words]
            allowed = (lambda word: "#" not in word) if self.config.new_words else is_filler
            chosen = [(END, False)]
            chosen += [(i, is_word(word)) for i, word in enumerate(words, first) if allowed(word)]
            with torch.inference_mode(False):  # They outlive the search.
                ids, costs = (torch.tensor(x).to(self.device) for x in zip(*chosen, strict=True))
                head = Head(ids, costs, weight.detach()[ids], self.output.bias.detach()[ids])
            self._heads[with_words] = stamp, head
        return self._heads[with_words][1]

    def _average_vectors(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        ids = padded([self.vocabulary.encode(keys, {}) for keys in sentences])
        return self.embedding.mean_of_frozen(self.tensor(ids))
