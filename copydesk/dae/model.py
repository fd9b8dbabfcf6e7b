"""The sentence compressor of Fevry and Phang: an attentional LSTM encoder-decoder (section 3)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor, nn

from copydesk.dae.additions.copy_head import CopyHead
from copydesk.dae.bridge import Bridge
from copydesk.english.units import is_filler
from copydesk.kernels.support.versions import version_of
from copydesk.nn.embedding import PartlyFrozenEmbedding
from copydesk.nn.lstm import Decoder, Encoder, Memory, State
from copydesk.nn.packing import Packing
from copydesk.nn.taps import tap
from copydesk.settings import PositiveInt
from copydesk.text.tokens import is_word
from copydesk.text.vocabulary import END, Vocabulary

# Any frozen function from B sentences, each a list of keys, to vectors [B, sentence_width].
SentenceEncoder = Callable[[Sequence[Sequence[str]]], Tensor]


@runtime_checkable
class Movable(Protocol):
    """A sentence encoder that can run on the compressor's device, with its kernels."""

    def move_to(self, device: torch.device, backend: str) -> None:
        """Compute on this device, with these kernels, from now on."""


@dataclass(frozen=True)
class CompressorConfig:
    """The compressor's shape. The defaults are those of the paper's model "2-g shuf"."""

    width: PositiveInt = 300  # of an embedding; a file of vectors sets it
    hidden: PositiveInt = 512  # in the decoder, and in the encoder's two directions together
    layers: PositiveInt = 3
    attention: bool = True
    # "glove" averages the frozen vectors; a transformer is stored with the model; "custom" is not.
    sentence_encoder: Literal["none", "glove", "transformer", "custom"] = "none"
    sentence_width: int = 0  # of the vectors of "transformer" or "custom"
    slots: PositiveInt = 10
    output_words: int = 20_000  # the output layer covers this many of the commonest words
    # Ours: see additions/
    copy: bool = False
    keep_order: bool = False  # the copy head points only rightward
    new_words: bool = True  # a shortened sentence may hold words that its source lacks
    beam: PositiveInt = 1


class Sources(NamedTuple):
    """A batch of sentences, as the encoder reads them."""

    ids: np.ndarray  # [B, S] padded with END
    lengths: np.ndarray  # [B]
    is_word: np.ndarray  # [B, S]
    clean: Sequence[Sequence[str]]  # what the sentence encoder reads: never the noised text


class Encoded(NamedTuple):
    """A batch of sentences, as the decoder reads them."""

    memory: Memory
    state: State
    words_from: Tensor  # [B, S + 1] the words at and after each position

    def sizes_of(self, owners: Tensor) -> tuple[Tensor, Tensor]:
        """The `lengths` and `words_from` of each row's source."""
        return self.memory.lengths[owners], self.words_from[owners]


class Head(NamedTuple):
    """The rows of the output layer that a search scores: the end, then K - 1 words."""

    ids: Tensor  # [K]
    costs: Tensor  # [K] whether each is a word
    weight: Tensor  # [K, H]
    bias: Tensor  # [K]


def padded(rows: Sequence[Sequence[int]], fill: int = END) -> np.ndarray:
    """Rows of different lengths as one matrix [B, longest]."""
    matrix = np.full((len(rows), max(map(len, rows))), fill, dtype=np.int64)
    for line, row in zip(matrix, rows, strict=True):
        line[: len(row)] = row
    return matrix


class Compressor(nn.Module):
    """A bidirectional LSTM encoder, and an attentional decoder that is fed a countdown."""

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
        self.decoder = Decoder(E + H if config.copy else E, H, config.layers, config.attention)
        self.output = nn.Linear(
            H, min(len(vocabulary), vocabulary.first_word + config.output_words)
        )
        self.copy = CopyHead(H, config.keep_order) if config.copy else None
        width = {"none": 0, "glove": E}.get(config.sentence_encoder, config.sentence_width)
        self.bridge = Bridge(H, width) if width else None
        # In a list, so that torch neither trains, casts nor saves the caller's module.
        self._sentence_encoder = [sentence_encoder or self._average_vectors]
        self._heads: dict[bool, tuple[object, Head]] = {}

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.output.weight.device

    @property
    def sentence_encoder(self) -> SentenceEncoder:
        """The frozen encoder of section 3.4, on this model's device."""
        encoder = self._sentence_encoder[0]
        if isinstance(encoder, Movable):
            encoder.move_to(self.device, self.backend)
        return encoder

    def tensor(self, array: np.ndarray) -> Tensor:
        """An array as a tensor on this model's device."""
        return torch.from_numpy(array).to(self.device)

    def encode(self, sources: Sources) -> Encoded:
        """The sources' states, and the decoder's first state."""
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

    def head(self, with_words: bool) -> Head:
        """The rows that a search scores. They hold no number, and content only with `new_words`."""
        weight = self.output.weight
        stamp = weight.dtype, version_of(weight), version_of(self.output.bias)
        if self._heads.get(with_words, (None,))[0] != stamp:
            first = self.vocabulary.first_word
            words = self.vocabulary.words[: len(weight) - first] if with_words else []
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
