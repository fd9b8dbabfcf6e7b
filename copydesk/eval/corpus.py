"""Hypotheses and their references as one array of token ids.

A corpus has far fewer distinct words than words. So one fast loop cuts all the text at white
space and numbers the distinct pieces, and the tokenizer sees each piece once. The same loop then
numbers the tokens of those.

Shapes: N hypotheses, R references in all.
"""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from copydesk.errors import InputError
from copydesk.hot_loop import hot_loop
from copydesk.workers import WORKERS, overlapped

References = Sequence[str | Sequence[str]]
# From UTF-8 with one piece on each line, to the same lines with spaces between their tokens.
Tokenizer = Callable[[bytes], bytes]

_TAB, _LINE_FEED, _CARRIAGE_RETURN, _SPACE = b"\t\n\r "
_FIRST_TABLE_SLOTS = 1 << 19
# More are cut by several threads. A piece that two of them meet is tokenized twice.
_TEXTS_FOR_THREADS = 50_000


class Tokens(NamedTuple):
    """Text `t` is `ids[starts[t]:starts[t + 1]]`. Ids run from 0 to `vocabulary_size - 1`."""

    ids: np.ndarray
    starts: np.ndarray
    vocabulary_size: int


def line_up(hypotheses: Sequence[str], references: References) -> tuple[list[str], np.ndarray]:
    """The N hypotheses followed by the R references, and where each one's references begin.

    (["a", "b"], [["x", "y"], "z"]) -> ["a", "b", "x", "y", "z"], [2, 4, 5]
    """
    if isinstance(hypotheses, str) or isinstance(references, str):
        raise InputError("hypotheses and references must be lists; put a single text in a list")
    if len(hypotheses) != len(references):
        raise InputError(
            f"{len(hypotheses)} hypotheses but references for {len(references)}; "
            "references[i] is the reference, or the list of references, of hypotheses[i]"
        )
    if len(hypotheses) == 0:
        raise InputError("no hypotheses to score")

    texts = list(hypotheses)
    if {*map(type, texts), *map(type, references)} == {str}:
        return [*texts, *references], np.arange(len(texts), 2 * len(texts) + 1)  # type: ignore[list-item]
    bounds = [len(texts)]
    for group in references:
        if isinstance(group, str) or not isinstance(group, Iterable):
            texts.append(group)
        else:
            texts += group
        if len(texts) == bounds[-1]:
            raise InputError(f"references[{len(bounds) - 1}] is an empty list")
        bounds.append(len(texts))

    for kind in set(map(type, texts)):
        if not issubclass(kind, str):
            index = list(map(type, texts)).index(kind)
            owner = bisect(bounds, index) - 1
            place = f"hypotheses[{index}]" if owner < 0 else f"references[{owner}]"
            raise InputError(f"{place}: expected a string, not {kind.__name__}")
    return texts, np.array(bounds)


def describe_reference_count(bounds: np.ndarray) -> str:
    """For a signature: "2" where every hypothesis has two references, or a range such as "1-3"."""
    counts = np.diff(bounds)
    return str(counts[0]) if counts.min() == counts.max() else f"{counts.min()}-{counts.max()}"


def encode(texts: Sequence[str], tokenize: Tokenizer, byte_map: bytes | None = None) -> Tokens:
    """Apply `byte_map` to the UTF-8, cut at ASCII white space, and `tokenize` each piece."""
    size = -(-len(texts) // (WORKERS if len(texts) > _TEXTS_FOR_THREADS else 1))
    parts = (texts[start : start + size] for start in range(0, len(texts), size))
    (pieces, starts, spellings), *rest = overlapped(
        _numbered, (_joined(p, byte_map) for p in parts)
    )
    for more, more_starts, more_spellings in rest:
        starts = np.append(starts, more_starts[1:] + len(pieces))
        pieces = np.append(pieces, more + spellings.count(b"\n"))
        spellings += more_spellings
    token_ids, token_starts, tokens = _numbered(tokenize(spellings), spellings.count(b"\n"))
    size = len(pieces) + len(token_ids)
    return Tokens(*_expand(pieces, starts, token_ids, token_starts, size=size), tokens.count(b"\n"))


def _joined(texts: Sequence[str], byte_map: bytes | None) -> tuple[bytes, int]:
    lines = "\n".join([*texts, ""])
    if lines.count("\n") > len(texts):
        lines = "\n".join([*(text.replace("\n", " ") for text in texts), ""])
    data = lines.encode(errors="surrogatepass")
    return data.translate(byte_map) if byte_map else data, len(texts)


def _numbered(text: bytes, lines: int) -> tuple[np.ndarray, np.ndarray, bytes]:
    buffer = np.frombuffer(text, np.uint8)
    slots = min(_FIRST_TABLE_SLOTS, 4 << len(text).bit_length())
    while (found := _number_pieces(buffer, lines, slots, size=len(text))) is None:
        slots *= 4
    return found[0], found[1], found[2].tobytes()


@hot_loop(allowance=500_000)
def _number_pieces(
    buffer: np.ndarray, lines: int, slots: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Each piece's number, where each line's pieces start, and the distinct pieces' spellings.

    b"b a\\nb\\n" -> [0, 1, 0], [0, 2, 3], b"b\\na\\n". None if the hash table needs more `slots`.
    """
    table = np.full(slots, -1, np.int32)
    spellings = np.empty(len(buffer), np.uint8)
    spelling_starts = np.zeros(slots // 2 + 1, np.int64)
    pieces = np.empty(len(buffer) // 2, np.int32)
    starts = np.zeros(lines + 1, np.int64)
    count = distinct = line = begin = digest = 0

    for end in range(len(buffer)):
        byte = int(buffer[end])
        if byte > _SPACE or not (byte == _SPACE or _TAB <= byte <= _CARRIAGE_RETURN):
            digest = ((digest + byte + 1) * 0x2C1B3C6D) & 0xFFFFFFFF
            continue
        length = end - begin
        if length:
            slot = (digest * slots) >> 32  # A product's high bits are the well-mixed ones.
            while table[slot] >= 0:
                at = spelling_starts[table[slot]]
                if spelling_starts[table[slot] + 1] - at == length + 1:
                    same = 0
                    while same < length and spellings[at + same] == buffer[begin + same]:
                        same += 1
                    if same == length:
                        break
                slot = (slot + 1) & (slots - 1)
            if table[slot] < 0:
                if distinct == slots // 2:
                    return None
                at = spelling_starts[distinct]
                for offset in range(length):
                    spellings[at + offset] = buffer[begin + offset]
                spellings[at + length] = _LINE_FEED
                table[slot] = distinct
                distinct += 1
                spelling_starts[distinct] = at + length + 1
            pieces[count] = table[slot]
            count += 1
        if byte == _LINE_FEED:
            line += 1
            starts[line] = count
        begin, digest = end + 1, 0
    return pieces[:count], starts, spellings[: spelling_starts[distinct]]


@hot_loop(allowance=100_000)
def _expand(
    pieces: np.ndarray, starts: np.ndarray, token_ids: np.ndarray, token_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Replace piece `p` by `token_ids[token_starts[p]:token_starts[p + 1]]`, and move `starts`."""
    total = 0
    for piece in pieces:
        total += token_starts[piece + 1] - token_starts[piece]
    ids = np.empty(total, np.int32)
    moved = np.zeros(len(starts), np.int64)
    count = 0
    for text in range(len(starts) - 1):
        for piece in pieces[starts[text] : starts[text + 1]]:
            for at in range(token_starts[piece], token_starts[piece + 1]):
                ids[count] = token_ids[at]
                count += 1
        moved[text + 1] = count
    return ids, moved
