"""What no output may do, however sure the editor is. Each check can be stated exactly.

Whether a hedge, a limit or a speaker may go cannot, and is the critic's to judge.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

import regex

from copydesk.models.editor.deletion import Cut
from copydesk.text.lexicon import shipped_lexicon
from copydesk.text.tokens import Token
from copydesk.text.units import paired_marks

_NEGATION = regex.compile(r"(?i)\b(?:not|no(?!\. ?\d)|never|neither|nor|none|cannot)\b|n't\b|'nt\b")
# As people also type them, and as they draw them.
_TYPED = r"\b(?:do|does|did|is|was|are|were|has|have|ca|wo|ai|could|would|should)nt\b"
_ANY_DENIAL = regex.compile(rf"{_NEGATION.pattern}|{_TYPED}|[🚫❌⛔✖✗]")
_DENIED = regex.compile(rf"(?:{_NEGATION.pattern}|[🚫❌✖✗])((?: ?\w+){{1,2}})")
_MARKUP = regex.compile(r"[#@](?= ?\p{L})|\||\ufffd")
_SENTENCES = regex.compile(r"(?!\p{Ll}+\b).*[.!?][\"')]*")
_QUOTED = regex.compile(r'"([^"]+)"')
_SPELLED = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety dozen dozens hundred hundreds thousand thousands million millions billion
    billions""".split()
_SCALES = {"k": "thousand", "m": "million", "mil": "million", "b": "billion", "bn": "billion"}
_NUMBER = regex.compile(r"(\d+(?:[.,:]\d+)*)(?: ?(k|m|mil|b|bn)\b)?")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:\.\p{L}\b)*")
_CLAUSE_ENDS = (",", ";", ":", "--", ".", "(", ")")


def rewriting_faults(source: str, output: str, whole: bool = False) -> list[str]:
    """With `whole`, the output may leave out no name, number or negation either."""
    faults = [f"adds {word}" for word in invented(source, output)]
    faults += [f"loses the negation of {word!r}" for word in _affirmed(source, output)]
    if len(_NEGATION.findall(output)) > len(_ANY_DENIAL.findall(source)):
        faults.append("adds a negation")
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
    """News is whole sentences, with none of the medium's marks, that say nothing twice."""
    faults = [f"keeps the mark {mark}" for mark in _MARKUP.findall(output)]
    if not _SENTENCES.fullmatch(output):
        faults.append("is no whole sentence")
    given, written = _runs(source), _runs(output)
    return faults + [f"repeats {run!r}" for run, n in written.items() if n > max(given[run], 1)]


def _runs(text: str) -> Counter[str]:
    """Each run of three words, and each word that follows itself."""
    words = regex.findall(r"\w+", text.casefold())
    runs = Counter(" ".join(words[i : i + 3]) for i in range(len(words) - 2))
    return runs + Counter(a for a, b in pairwise(words) if a == b and a.isalpha() for _ in (a, b))


def _affirmed(source: str, output: str) -> list[str]:
    """The words that the source has only just after a negation, and the output with none at all."""
    if _NEGATION.search(output):
        return []
    denied = " ".join(match[1] for match in _DENIED.finditer(source))
    lost = (stems(denied) - stems(_DENIED.sub(" ", source))) & stems(output)
    return [word for word in _WORD.findall(denied) if stems(word) & lost]


def _plainly(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def invented(source: str, output: str) -> list[str]:
    """The output's names and numbers that the source does not hold whole. "3k" holds 3,000."""
    words = [_bare(word) for word in _WORD.findall(source)]
    # A hashtag may have been parted where the name is not: "Mc Allen".
    given = {*words, *(left + right for left, right in pairwise(words))}
    for digits, scale in _NUMBER.findall(source.lower()):
        given |= {number := digits.replace(",", ""), _SCALES.get(scale, "")}
        if scale == "k" and regex.fullmatch(r"\d{1,9}(\.\d{1,3})?", number):
            given.add(str(int(Decimal(number) * 1000)))

    found = [n for n, _ in _NUMBER.findall(output) if n.replace(",", "") not in given]
    for word in _WORD.findall(output):
        key = _bare(word)
        if (_is_name(word) or key in _SPELLED) and key not in given:
            found.append(word)
    return found


def numbers(text: str) -> set[str]:
    spelled = {word for word in _WORD.findall(text.lower()) if word in _SPELLED}
    return spelled | {digits.replace(",", "") for digits, _ in _NUMBER.findall(text)}


def names(text: str) -> set[str]:
    return {_bare(word) for word in _WORD.findall(text) if _is_name(word)}


def stems(text: str) -> set[str]:
    """Its words of four letters or more, cut to four: enough to tell "killed" in "killing"."""
    return {word[:4] for word in _WORD.findall(text.casefold()) if len(word) > 3}


def _is_name(word: str) -> bool:
    return word[0].isupper() and not shipped_lexicon().is_common(_bare(word))


def _bare(word: str) -> str:
    return word.replace(".", "").casefold()


def deletion_faults(units: Sequence[Token], cut: Cut) -> Iterator[str]:
    """The search has seen to it that a cut only deletes, and keeps each word and number whole."""
    kept = {place for place, _ in cut}
    for i, unit in enumerate(units):
        if i not in kept and _NEGATION.search(unit.key) and kept & set(_denied(units, i)):
            yield f"loses the negation {unit.text!r}"
        if i in kept and i + 1 < len(units) and i + 1 not in kept:
            is_number = "#" in unit.key or unit.key in _SPELLED
            if is_number and units[i + 1].key in (*_SPELLED, "%"):
                yield f"cuts the number {unit.text!r}"


def _denied(units: Sequence[Token], negation: int) -> Iterator[int]:
    """The words that follow a negation in its clause; three are taken to reach what it denies."""
    for i in range(negation + 1, min(negation + 4, len(units))):
        if units[i].key in _CLAUSE_ENDS:
            return
        yield i


def cuts_a_quotation(units: Sequence[Token], cut: Cut) -> bool:
    kept = {place for place, _ in cut}
    return any(
        len({i in kept for i in range(opening + 1, closing) if units[i].is_word}) > 1
        for opening, closing in paired_marks(units)
        if units[opening].key in "\"'"
    )
