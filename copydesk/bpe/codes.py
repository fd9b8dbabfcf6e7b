r"""The codes file, and the spelling of tokens that it shares with the command line.

    copydesk-bpe 1
    merges 3
    t h
    ▁ th
    ▁th \xc3
    end

A file of any format ever released must load for ever and give the same ids. To change the layout,
the spelling or the rule that cuts words, add a format beside this one. The count and the last
line expose a file that was cut short, which would otherwise load as a smaller vocabulary.
"""

import re
from collections.abc import Sequence

from copydesk.errors import InputError

MAGIC = "copydesk-bpe"
FORMAT = 1
BYTE_TOKENS = tuple(bytes([byte]) for byte in range(256))

_SPACE = "▁"
_ESCAPE = re.compile(rb"\\x([0-9a-f]{2})")


def spell(token: bytes) -> str:
    r"""A token as visible text with no white space: b" caf\xc3" -> "▁caf\\xc3"."""
    spelling = ""
    for character in token.decode("utf-8", "surrogateescape"):
        if character == " ":
            spelling += _SPACE
        elif character.isprintable() and character not in (_SPACE, "\\"):
            spelling += character
        else:
            raw = character.encode("utf-8", "surrogateescape")
            spelling += "".join(f"\\x{byte:02x}" for byte in raw)
    return spelling


def unspell(spelling: str) -> bytes:
    """The inverse of `spell`, whichever characters the Python that wrote it could print."""
    raw = spelling.replace(_SPACE, " ").encode("utf-8", "surrogatepass")
    return _ESCAPE.sub(lambda match: BYTE_TOKENS[int(match[1], 16)], raw)


def format_codes(merges: Sequence[tuple[bytes, bytes]]) -> list[str]:
    """The lines of the file."""
    body = [f"{spell(left)} {spell(right)}" for left, right in merges]
    return [f"{MAGIC} {FORMAT}", f"merges {len(merges)}", *body, "end"]


def parse_codes(lines: Sequence[str], name: str) -> list[tuple[int, int]]:
    """The merges, as pairs of ids, of a file that begins with `MAGIC`."""

    def fault(number: int, cause: str) -> InputError:
        return InputError(f"{name}, line {number}: {cause}")

    # No token is spelled with white space, so whatever an editor adds can be ignored.
    rows = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
    number, header = rows[0]
    if len(header) > 2:
        raise fault(number, "lines have run together; each must end in a line feed")
    if header != [MAGIC, str(FORMAT)]:
        found = " ".join(header)[:40]
        raise fault(number, f"this release reads '{MAGIC} {FORMAT}', not {found!r}; upgrade it")
    if rows[-1][1] != ["end"]:
        raise fault(rows[-1][0], "the last line is not 'end'; the file was cut short or added to")

    ids = {token: number for number, token in enumerate(BYTE_TOKENS)}
    merges = []
    for number, fields in rows[2:-1]:
        if len(fields) != 2:
            raise fault(number, f"expected two tokens, found {len(fields)}")
        left, right = map(unspell, fields)
        for token in (left, right):
            if token not in ids:
                raise fault(number, f"no earlier line makes the token '{spell(token[:40])}'")
        if left + right in ids:
            raise fault(number, f"an earlier line makes '{spell((left + right)[:40])}' already")
        ids[left + right] = len(ids)
        merges.append((ids[left], ids[right]))
    if rows[1][1] != ["merges", str(len(merges))]:
        raise fault(rows[1][0], f"expected 'merges {len(merges)}', the number that follow")
    return merges
