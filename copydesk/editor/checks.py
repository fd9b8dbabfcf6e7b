"""What no output may do, however sure the editor is. Each check can be stated exactly.

Whether a hedge, a limit or a speaker may go cannot, and is the critic's to judge.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

import regex

from copydesk.editor.deletion import Cut
from copydesk.english.cues import SAYING
from copydesk.english.figures import NUMBER_WORDS, ORDINALS
from copydesk.english.lexicon import VERB, shipped_lexicon
from copydesk.english.roles import Role, is_function_word, role_of
from copydesk.english.units import paired_marks
from copydesk.text.tokens import Token

_NEGATION = regex.compile(
    r"(?i)\b(?:not|no(?!\. ?\d)|never|neither|nor|none|nobody|nothing|cannot)\b|n't\b|'nt\b"
    r"|\b(?:do|does|did|is|was|are|were|has|have|ca|wo|ai|could|would|should)nt\b"
)
_SAID_OR_DRAWN = regex.compile(rf"{_NEGATION.pattern}|[🚫❌✖✗]")
# A negation, and the words that it reaches.
_DENIED = regex.compile(rf"(?:{_SAID_OR_DRAWN.pattern})((?: ?\w+(?:[.,]\d+)*){{0,2}})")
_CROSSED_OUT = regex.compile(r"[🚫❌✖✗] ?(\d[\d,.]*)")
_QUOTED = regex.compile(r'"([^"]+)"')
_MARKUP = regex.compile(r"[#@](?= ?\p{L})|\||(?<!:)//|\ufffd")
_SENTENCES = regex.compile(r"(?!\p{Ll}+\b).*[.!?][\"')]*")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:\.\p{L}\b)*")
_CLAUSE_ENDS = (",", ";", ":", "--", ".", "(", ")")

# "First", "second" and "half" are as often no number.
_SPELLED = {*NUMBER_WORDS, *ORDINALS, "zero"} - {"first", "second", "half"}
_POWERS = {"k": 3, "thousand": 3, "lakh": 5, "crore": 7, "trillion": 12}
_POWERS |= dict.fromkeys(["m", "mn", "mil", "mln", "million"], 6)
_POWERS |= dict.fromkeys(["b", "bn", "billion"], 9)
_NUMBER = regex.compile(rf"(?i)(\d+(?:[.,:]\d+)*)(?:[ -]?({'|'.join(_POWERS)})\b)?")
_GROUPED = regex.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[. ]\d{3})+(?!\d)")  # "1.200", "1 200"
_CUT_OFF = regex.compile(r"(?<![\d,.])\d[\d,]*\.\.\.")
_CUT_WORD = regex.compile(r"\b\p{L}+(?=\.\.\.)")
_PART_OF_A_NUMBER = (*_SPELLED, *_POWERS, "%", "percent")


def rewriting_faults(source: str, output: str, whole: bool = False) -> list[str]:
    """Why an output is untrue to its source. With `whole`, it may also leave nothing out."""
    faults = [f"adds {word}" for word in invented(source, output)]
    faults += [f"loses the negation of {word!r}" for word in _affirmed(source, output)]
    if len(_NEGATION.findall(output)) > len(_SAID_OR_DRAWN.findall(source)):
        faults.append("adds a negation")
    faults += [f"replaces {verb!r}" for verb in swapped_verbs(source, output)]
    crossed = numbers(" ".join(_CROSSED_OUT.findall(source))) & numbers(output)
    faults += [f"prints {number}, which is crossed out" for number in sorted(crossed)]
    if output.count('"') % 2 > source.count('"') % 2:
        faults.append("leaves a quotation open")
    said = _plainly(source)
    faults += [f"misquotes {q!r}" for q in _QUOTED.findall(output) if _plainly(q) not in said]
    if whole:
        faults += [f"loses {word}" for word in invented(output, source)]
        if len(_NEGATION.findall(output)) < len(_NEGATION.findall(source)):
            faults.append("loses a negation")
    return faults


def prose_faults(source: str, output: str) -> list[str]:
    """Why an output is no news prose: whole sentences, with no markup and nothing twice."""
    faults = [f"keeps the mark {mark}" for mark in _MARKUP.findall(output)]
    if not _SENTENCES.fullmatch(output):
        faults.append("is no whole sentence")
    given, written = _runs(source), _runs(output)
    return faults + [f"repeats {run!r}" for run, n in written.items() if n > max(given[run], 1)]


def swapped_verbs(source: str, output: str) -> list[str]:
    """The source's verbs that have gone from after a kept word, if a new verb has come.

    The decoder may turn "lowers" into "rose", which it has seen more often before a count.
    """
    lexicon = shipped_lexicon()
    given, written = (_WORD.findall(text.casefold()) for text in (source, output))
    old, new = (lexicon.relatives(words) | set(words) for words in (given, written))
    added = (word for word in written if word not in old and word not in SAYING)
    if not any(role_of(word) is Role.VERB or lexicon.has(word, VERB) for word in added):
        return []
    return [b for a, b in pairwise(given) if lexicon.has(b, VERB) and b not in new and a in new]


def invented(source: str, output: str) -> list[str]:
    """The output's names, numbers and unknown words that the source lacks. "3k" holds 3,000."""
    source = _CUT_WORD.sub(lambda cut: cut[0] if _is_known(_bare(cut[0])) else "", source)
    words = [_bare(word) for word in _WORD.findall(source)]
    # A hashtag may have been parted where the name is not: "Mc Allen".
    given = {*words, *(left + right for left, right in pairwise(words))}
    for digits, scale in _NUMBER.findall(_CUT_OFF.sub("", source)):
        given |= {_value(digits, scale), digits if scale == "m" else ""}  # It may be metres.
    given |= {regex.sub(r"\D", "", grouped) for grouped in _GROUPED.findall(source)}

    found = [m[0] for m in _NUMBER.finditer(output) if _value(m[1], m[2] or "") not in given]
    found += [sign for sign in regex.findall(r"\p{Sc}", output) if sign not in source]
    rest = _WORD.findall(_NUMBER.sub(" ", output).replace("n't", ""))
    given |= {_bare(word) for word in _WORD.findall(source.replace("n't", ""))}
    return found + [word for word in rest if _must_be_copied(word) and _bare(word) not in given]


def numbers(text: str) -> set[str]:
    """The numbers in a text: "two of 3k" -> two, 3000."""
    spelled = {word for word in _WORD.findall(_NUMBER.sub(" ", text.lower())) if word in _SPELLED}
    return spelled | {_value(digits, scale) for digits, scale in _NUMBER.findall(text)}


def is_negated(text: str) -> bool:
    """Whether a text has a negation."""
    return _NEGATION.search(text) is not None


def names(text: str) -> set[str]:
    """A text's names, in lower case: its words with a capital that are no common words."""
    return {_bare(word) for word in _WORD.findall(text) if _is_name(word)}


def stems(text: str) -> set[str]:
    """A text's words that carry meaning, cut to four letters, so that "killed" is "killing"."""
    words = _WORD.findall(text.casefold())
    return {word[:4] for word in words if len(word) > 2 and not is_function_word(word)}


def loses_a_third(source: str, output: str) -> bool:
    """Whether over a third of the source's words that carry meaning are not in the output."""
    given = stems(source)
    return len(given - stems(output)) > len(given) / 3


def deletion_faults(units: Sequence[Token], cut: Cut) -> Iterator[str]:
    """Why a cut is untrue: it breaks a negation or a number. The search sees to word order."""
    kept = {place for place, _ in cut}
    for i, unit in enumerate(units):
        reach = set(_negated(units, i)) if _NEGATION.search(unit.key) else set()
        if i not in kept and kept & reach:
            yield f"loses the negation {unit.text!r}"
        if i in kept and i + 1 in reach and not any(j > i and units[j].is_word for j in kept):
            yield f"ends on the negation {unit.text!r}"
    for i, (unit, following) in enumerate(pairwise(units)):
        is_number = "#" in unit.key or unit.key in _SPELLED
        if is_number and following.key in _PART_OF_A_NUMBER and (i in kept) != (i + 1 in kept):
            yield f"cuts the number {unit.text!r}"


def cuts_a_quotation(units: Sequence[Token], cut: Cut) -> bool:
    """Whether a cut keeps some of a quotation's words and not the others."""
    kept = {place for place, _ in cut}
    return any(
        len({i in kept for i in range(opening + 1, closing) if units[i].is_word}) > 1
        for opening, closing in paired_marks(units)
        if units[opening].key in "\"'"
    )


def _negated(units: Sequence[Token], negation: int) -> Iterator[int]:
    """The places that a negation belongs with: its auxiliary, and the next words of its clause."""
    if negation and role_of(units[negation - 1].key) is Role.AUXILIARY:
        yield negation - 1
    for i in range(negation + 1, min(negation + 5, len(units))):
        if units[i].key in _CLAUSE_ENDS:
            return
        yield i


def _affirmed(source: str, output: str) -> list[str]:
    """What the source has only just after a negation, and the output far from any."""
    denied = " ".join(_DENIED.findall(source))
    # A rewrite may move a negation within its clause: "No injuries", "Injuries were not".
    clauses = regex.split(r"[,.;](?!\d)| and | but ", output)
    plain = " ".join(clause for clause in clauses if not _NEGATION.search(clause))
    lost = (stems(denied) - stems(_DENIED.sub(" ", source))) & stems(plain)
    counts = (numbers(denied) - numbers(_DENIED.sub(" ", source))) & numbers(plain)
    return [word for word in _WORD.findall(denied) if stems(word) & lost] + sorted(counts)


def _value(digits: str, scale: str) -> str:
    """ "3,000", "" and "3", "k" both give "3000"."""
    plain = regex.sub(r",(?=\d{3}\b|\d\d,)", "", digits)
    if not scale or not regex.fullmatch(r"\d{1,15}(\.\d{1,9})?", plain):
        return plain + scale
    return f"{Decimal(plain).scaleb(_POWERS[scale.casefold()]).normalize():f}"


def _runs(text: str) -> Counter[str]:
    """Each run of three words, and each word that follows itself."""
    words = regex.findall(r"\w+", text.casefold())
    runs = Counter(" ".join(words[i : i + 3]) for i in range(len(words) - 2))
    return runs + Counter(a for a, b in pairwise(words) if a == b and a.isalpha() for _ in (a, b))


def _must_be_copied(word: str) -> bool:
    """A name, a number, or a word that the lexicon lacks, which the decoder may have misspelled."""
    return _is_name(word) or _bare(word) in _SPELLED or not _is_known(_bare(word))


def _is_known(key: str) -> bool:
    return len(key) < 3 or key in shipped_lexicon().forms or bool(shipped_lexicon().lemmas(key))


def _is_name(word: str) -> bool:
    return word[0].isupper() and not shipped_lexicon().is_common(_bare(word))


def _bare(word: str) -> str:
    return word.replace(".", "").casefold()


def _plainly(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
