"""The tokenizer: text to ids and back, exactly.

Ids 0 to 255 are the bytes and each merge adds one, so no text is unknown. No id is special: a
model numbers its padding, end and mask tokens from `vocab_size` on, where no text can reach them.
"""

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from copydesk.bpe.codes import BYTE_TOKENS, MAGIC, format_codes, parse_codes, spell, unspell
from copydesk.bpe.encoding import Encoder
from copydesk.bpe.imported import END, Segmenter
from copydesk.bpe.learning import learn_merges
from copydesk.bpe.words import batches, pack, to_bytes
from copydesk.errors import InputError
from copydesk.text.files import name_of, stream_lines, write_atomically
from copydesk.workers import overlapped


class BPE:
    """Byte-level byte-pair encoding. `tokens[i]` holds the bytes of id i.

    >>> bpe = BPE.learn(["low lower lowest"], vocab_size=259)
    >>> bpe.encode("low lows"), bpe.segment("low lows")
    ([257, 258, 115], ['low', '▁low', 's'])
    """

    def __init__(self, merges: Iterable[tuple[int, int]] = ()) -> None:
        """Merge i is the pair of earlier ids that makes id 256 + i."""
        self.merges = tuple(merges)
        self.tokens = tokens = list(BYTE_TOKENS)
        for left, right in self.merges:
            if not (0 <= left < len(tokens) and 0 <= right < len(tokens)):
                raise InputError(f"the merge {(left, right)} needs an id that is not made yet")
            tokens.append(tokens[left] + tokens[right])
        if len(set(self.tokens)) < len(self.tokens):
            raise InputError("two merges make the same token, which a codes file cannot hold")

    @staticmethod
    def learn(lines: Iterable[str], vocab_size: int = 16000) -> "BPE":
        """Read `lines` once and learn `vocab_size` tokens, or warn that they hold fewer."""
        if vocab_size < len(BYTE_TOKENS):
            raise InputError(f"the vocabulary size is {vocab_size}, but the bytes alone take 256")
        bpe = BPE(learn_merges(lines, vocab_size - len(BYTE_TOKENS)))
        if bpe.vocab_size < vocab_size:
            warnings.warn(
                f"stopped early, at {bpe.vocab_size} of {vocab_size} tokens: "
                "no pair is left that occurs twice",
                stacklevel=2,
            )
        return bpe

    @staticmethod
    def load(path: str | Path) -> "BPE":
        """Read our own codes file, or one of fastBPE or subword-nmt."""
        lines = list(stream_lines(path))
        if lines and lines[0].startswith(MAGIC):
            return BPE(parse_codes(lines, name_of(path)))
        return ImportedBPE(lines, name_of(path))

    def save(self, path: str | Path) -> None:
        """Write the codes file, whole or not at all."""
        write_atomically(Path(path), self.codes().encode())

    def codes(self) -> str:
        """The text of the codes file."""
        merges = [(self.tokens[left], self.tokens[right]) for left, right in self.merges]
        return "\n".join(format_codes(merges)) + "\n"

    @property
    def vocab_size(self) -> int:
        """The number of tokens, the 256 bytes included."""
        return len(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, text: str) -> list[int]:
        """The ids of one text."""
        return self._encoder.one(to_bytes(text))

    def encode_batch(self, texts: Iterable[str]) -> list[list[int]]:
        """The ids of each text. Faster than `encode` on each, since the texts share words."""
        encoded: list[list[int]] = []
        for ids, bounds in overlapped(self._encoder, map(pack, batches(texts))):
            flat = self._ints[ids]
            encoded += [flat[start:stop].tolist() for start, stop in pairwise(bounds.tolist())]
        return encoded

    def decode(self, ids: Iterable[int]) -> str:
        """The text of these ids. A broken character, as a model may write, becomes U+FFFD."""
        numbers, tokens = list(ids), self.tokens
        for number in (min(numbers), max(numbers)) if numbers else ():
            if not 0 <= number < len(tokens):
                raise InputError(f"id {number} is not among the {len(tokens)} tokens")
        data = b"".join([tokens[number] for number in numbers])
        try:
            return data.decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:
            return data.decode("utf-8", "replace")

    def segment(self, text: str) -> list[str]:
        """The tokens of one text as pieces: spelled out for people, and free of spaces."""
        return self.segment_batch([text])[0]

    def segment_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """The pieces of each text."""
        pieces = self._pieces
        return [[pieces[number] for number in ids] for ids in self.encode_batch(texts)]

    def join(self, pieces: Sequence[str]) -> str:
        """The text of these pieces: the inverse of `segment`."""
        try:
            known = self._piece_ids  # Only a piece that is spelled another way needs reading.
            return self.decode([known.get(p) or self._ids[unspell(p)] for p in pieces])
        except KeyError as error:
            raise InputError(f"'{spell(error.args[0][:40])}' is not a token") from None

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.merges, self.tokens)

    @cached_property
    def _ints(self) -> np.ndarray:
        # One Python int for each id, shared by every list: far less to allocate and to keep.
        return np.arange(len(self.tokens)).astype(object)

    @cached_property
    def _pieces(self) -> list[str]:
        return [spell(token) for token in self.tokens]

    @cached_property
    def _piece_ids(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self._pieces)}

    @cached_property
    def _ids(self) -> dict[bytes, int]:
        return {token: number for number, token in enumerate(self.tokens)}


class ImportedBPE(BPE):
    """Codes of fastBPE or subword-nmt. Pieces are theirs: "lowest" -> ["low@@", "est"].

    Their files give no ids, so these are ours: the bytes, then the symbols in order of first
    mention, with a space for the end mark. A piece that is no symbol is encoded as its bytes.
    """

    def __init__(self, lines: Iterable[str], name: str = "codes") -> None:
        super().__init__()
        self._lines = list(lines)
        self._segmenter = Segmenter(self._lines, name)
        symbols = (
            to_bytes(symbol.removesuffix(END) + " " if symbol.endswith(END) else symbol)
            for symbol in self._segmenter.symbols
        )
        self.tokens = list(dict.fromkeys([*BYTE_TOKENS, *symbols]))

    def codes(self) -> str:
        """The codes in the format that they were imported in."""
        return "\n".join(self._lines) + "\n"

    def encode(self, text: str) -> list[int]:
        """The ids of one text."""
        return self.encode_batch([text])[0]

    def encode_batch(self, texts: Iterable[str]) -> list[list[int]]:
        """Each text's ids. A piece that the codes lack is spelled in bytes."""
        encoded: list[list[int]] = []
        for batch in batches(texts):
            lines = [text.split(" ") if text else [] for text in batch]
            # An empty word lies between two spaces. Keeping it makes the round trip exact.
            ids = {"": [ord(" ")]}
            for word, pieces in self._segmenter.cut(w for line in lines for w in line).items():
                ids[word] = []
                for token in map(to_bytes, [*pieces[:-1], pieces[-1] + " "]):
                    ids[word] += [self._ids[token]] if token in self._ids else token
            encoded += [[number for word in line for number in ids[word]] for line in lines]
        return encoded

    def decode(self, ids: Iterable[int]) -> str:
        """The text of these ids, less the space that ends the last word."""
        return super().decode(ids).removesuffix(" ")

    def segment_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's pieces, as fastBPE marks them: "flooded" -> "flo@@", "oded"."""
        segmented: list[list[str]] = []
        for batch in batches(texts):
            lines = [[word for word in text.strip("\r\n ").split(" ") if word] for text in batch]
            marked = {
                word: [piece + "@@" for piece in pieces[:-1]] + pieces[-1:]
                for word, pieces in self._segmenter.cut(w for line in lines for w in line).items()
            }
            segmented += [[piece for word in line for piece in marked[word]] for line in lines]
        return segmented

    def join(self, pieces: Sequence[str]) -> str:
        """The text of pieces that are marked with "@@"."""
        return " ".join(pieces).replace("@@ ", "")
