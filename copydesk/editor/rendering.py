"""From a cut to text. What remains keeps its spelling and spacing."""

from collections.abc import Sequence
from itertools import dropwhile

from copydesk.editor.deletion import Cut
from copydesk.english.mending import cannot_open, capitalised_like, with_articles
from copydesk.english.units import paired_marks
from copydesk.text.tokens import Token, detokenize
from copydesk.text.words import STOPS

_PAUSES = (",", ";", ":", "--")


def with_paired_marks(units: Sequence[Token], cut: Cut) -> Cut:
    """A quotation keeps its marks only if it is whole. A bracket stays while it holds a word."""
    forms = dict(cut)
    for opening, closing in paired_marks(units):
        stays = [i in forms for i in range(opening + 1, closing) if units[i].is_word]
        is_quotation = units[opening].key in "\"'"
        for mark in (opening, closing):
            if any(stays) and (all(stays) or not is_quotation):
                forms[mark] = units[mark].text
            else:
                forms.pop(mark, None)
    return tuple(sorted(forms.items()))


def rendered(units: Sequence[Token], cut: Cut, style: str) -> str:
    """A sentence ends with its source's stop. A headline or a phrase has none."""
    tokens = list(units)
    for place, form in cut:
        comma = Token(",", ",", False, "left")
        is_new_comma = form == "," and units[place].is_word
        tokens[place] = comma if is_new_comma else units[place]._replace(text=form)
    kept = list(dropwhile(lambda i: cannot_open(tokens[i]), (place for place, _ in cut)))
    if not (words := [i for i in kept if tokens[i].is_word]):
        return ""
    tokens = with_articles(tokens, kept)
    for i in _sentence_starts(tokens, kept):
        tokens[i] = capitalised_like(tokens[i], units)

    body = [tokens[i] for i in kept if i <= words[-1]]
    ending = [tokens[i] for i in kept if i > words[-1]]
    last = max(i for i, unit in enumerate(units) if unit.is_word)
    stops = [unit for unit in units[last + 1 :] if unit.key in STOPS]
    if not stops and units[last].text.endswith("."):  # "in the U.S."
        stops = [Token(".", ".", False, "left")]
    if not any(mark.key in STOPS for mark in ending):
        # The stop takes the place of a pause, which may be inside a quotation's closing mark.
        place = next((n for n, mark in enumerate(ending) if mark.key in _PAUSES), len(ending))
        ending[place:place] = stops[:1]
    has_stop = body[-1].text.endswith(".") and any(mark.clings for mark in ending)
    unwanted = (*_PAUSES, ".") if style != "sentence" or has_stop else _PAUSES
    marks = [mark for mark in ending if mark.key not in unwanted]
    if [mark.key for mark in marks[:2]] == [".", "."]:  # An abbreviation's, and the sentence's.
        del marks[1]
    return detokenize([*body, *marks])


def _sentence_starts(tokens: Sequence[Token], kept: Sequence[int]) -> list[int]:
    """The first word kept, and any that a deletion has brought up to a stop."""
    starts: list[int] = []
    opens, previous = True, -2
    for i in kept:
        if tokens[i].is_word and opens and (i > previous + 1 or not starts):
            starts.append(i)
        opens = tokens[i].key in STOPS or (opens and not tokens[i].is_word)
        previous = i
    return starts
