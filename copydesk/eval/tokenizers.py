"""How each metric cuts pieces of text, which hold no ASCII white space, into tokens."""

import re
import string
import unicodedata
from collections.abc import Sequence

import regex

# For `bytes.translate`: ROUGE's whole treatment of ASCII, which leaves few pieces for the rest.
LOWER_AND_DROP_PUNCTUATION = bytes(
    byte if byte > 127 or byte in b"\n" or chr(byte).isalnum() else ord(" ") for byte in range(256)
).lower()
LOWER_ASCII = bytes(range(256)).lower()

_INVISIBLE = regex.compile(r"(?V1)[\p{Default_Ignorable_Code_Point}--\u200b]")
# Normalising sorts each run of marks in quadratic time. No script needs 30 on one letter.
_EXCESS_MARKS = regex.compile(r"([\p{M}\p{Grapheme_Extend}]{30})[\p{M}\p{Grapheme_Extend}]+")
# Normalising would glue these to a neighbour: "Acme™" to "AcmeTM", "3½" to "31/2".
_SYMBOL = regex.compile(r"\p{S}|(\p{No})")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_UNSPACED_LETTER = rf"[{_UNSPACED}&&[\p{{L}}\p{{Nl}}]]"
_WORD = regex.compile(
    rf"(?V1){_UNSPACED_LETTER}\p{{M}}*"
    rf"|[\p{{L}}\p{{N}}][[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED_LETTER}]*"
)

_ENTITIES = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
_SYMBOL_13A = re.compile("([" + re.escape(re.sub("['.,-]", "", string.punctuation)) + "])")
# mteval parts a stop from a non-digit before it, but not if that is a stop which it has just
# parted: "a..5" keeps ".5" whole. A tidier rule would disagree with every published score.
_STOP_AFTER_NON_DIGIT = re.compile("([.,])(?<=[^0-9].)(?=[.,0-9])([.,]?)")
_STOP_BEFORE_NON_DIGIT = re.compile("([.,])(?![0-9])")
_HYPHEN_AFTER_DIGIT = re.compile("-(?<=[0-9]-)")
_RARE_SPACE = re.compile(r"[^\S \n]")
# What sacrebleu's "zh" sets apart. It means U+20000 to U+2A6D6 too, but a slip in its escapes makes
# that U+2001 to U+2A6D: dashes, curly quotes and symbols. Published scores have the slip.
_CHINESE = re.compile(
    "([\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5"
    "\u4e00-\u9fbb\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f"
    "\uff00-\uffef])"
)
_UNSPACED_RUN = regex.compile(rf"(?V1)(?:{_UNSPACED_LETTER}\p{{M}}*)+")
_LETTER = regex.compile(r"\P{M}")
_HAN = regex.compile(r"\p{Han}")


def ascii_words(piece: str) -> list[str]:
    """rouge-score's tokens, which lose every other letter: "Naïve" -> ["na", "ve"]."""
    return re.findall("[a-z0-9]+", piece.lower())


def unicode_words(piece: str) -> list[str]:
    """Runs of letters and digits with their marks, case-folded: "Naïve—ДА" -> ["naïve", "да"].

    In scripts written without spaces each letter is a token, which needs no dictionary.
    """
    piece = _EXCESS_MARKS.sub(r"\1", _INVISIBLE.sub("", piece))
    piece = unicodedata.normalize("NFKC", _SYMBOL.sub(r" \1 ", piece))
    # Folding leaves the dot of a Turkish capital İ on an "i" that has its own.
    folded = piece.casefold().replace("i\u0307", "i")
    return _WORD.findall(unicodedata.normalize("NFC", folded))


def undo_markup(text: str) -> str:
    """What mteval-v13a does to a whole text before it looks for tokens."""
    if "<" in text or "\n" in text:
        text = text.rstrip().replace("<skipped>", "").replace("-\n", "")
    if "&" in text:
        for entity, character in _ENTITIES:
            text = text.replace(entity, character)
    return text


def mteval_tokens(pieces: bytes) -> bytes:
    """As mteval-v13a and sacrebleu cut them: b"3.5-ton,\\n" -> b"3.5 - ton , \\n"."""
    spaced = _part_marks(" " + pieces.decode(errors="surrogatepass"))
    return _RARE_SPACE.sub(" ", spaced).encode(errors="surrogatepass")


def chinese_tokens(text: str) -> list[str]:
    """sacrebleu's "zh", for a whole text: "死亡12人,OK" -> ["死", "亡", "12", "人", ",", "OK"]."""
    # Unlike 13a it puts no space after the text, so a number at the end keeps its stop: "in 2020.".
    # A digit put there for the moment has the same effect.
    spaced = _part_marks(" ".join(_CHINESE.split(text.strip())) + "0")
    return spaced[:-1].split()


def character_tokens(text: str) -> list[str]:
    """sacrebleu's "char": every character but white space."""
    return list("".join(text.split()))


def tokenizer_needed(texts: Sequence[str]) -> str | None:
    """ "zh" or "char" for texts in a script without spaces, unless spaces have been put in."""
    text = " ".join(texts)
    if text.isascii():
        return None
    runs = _UNSPACED_RUN.findall(text)
    letters = "".join(runs)
    length = len(_LETTER.findall(letters))
    # Once segmented, a word averages under 2 letters in Chinese and Japanese, and under 4 in Thai.
    longest_word = 2.5 if _HAN.search(letters) else 4.5
    other_words = len(_WORD.findall(_UNSPACED_RUN.sub(" ", text)))
    if length <= longest_word * len(runs) or length < 2 * other_words:
        return None
    return "zh" if len(_HAN.findall(letters)) > 0.9 * length else "char"


def _part_marks(text: str) -> str:
    """Spaces around the marks that mteval-v13a takes for tokens."""
    spaced = _STOP_AFTER_NON_DIGIT.sub(r" \1 \2", " ".join(_SYMBOL_13A.split(text)))
    return _HYPHEN_AFTER_DIGIT.sub(" - ", " ".join(_STOP_BEFORE_NON_DIGIT.split(spaced)))
