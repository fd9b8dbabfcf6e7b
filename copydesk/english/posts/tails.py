"""The cut-off end of a post. "killing 1…" may have been 1, 12 or 1,200, so none of it is used."""

import re

from copydesk.english.cues import SAYING
from copydesk.english.lexicon import VERB, Lexicon
from copydesk.english.roles import OPENS_PHRASE, Role, role_of
from copydesk.english.stops import is_abbreviation
from copydesk.text.tokens import count_words, key_of

# Services cut a post near its limit. Three dots after a shorter text are the writer's own.
SHORTEST_CUT = 90

_CONJUNCTIONS = "and but that as when while because".split()
_ELLIPSIS = re.compile(r"(?<!\s)\s*(?:…|(?<!\.)\.\.\.+)[\s\"”'’)\]]*\Z")
# The cut fell in a link, a hashtag or a handle, so the words before it are whole.
_IN_TRIMMINGS = re.compile(r"(?:^|\s)(?:(?<=[.!?:,] )h|ht|htt|https?:?/?|[#@]\w*)\Z")
_CLAUSE_END = re.compile(r"(?<!\w)(\w*)([.!?:;])[\"”’']?(?:\s|\Z)|\s[-–—|]+(?:\s|\Z)|\n")


def without_tail(text: str, lexicon: Lexicon) -> str:
    """ "Ferry sinks, killing 1…" -> "Ferry sinks" """
    if not (dots := _ELLIPSIS.search(text)):
        return text
    text = text[: dots.start()]
    if trimming := _IN_TRIMMINGS.search(text):
        text = text[: trimming.start()]
        if not (dots := _ELLIPSIS.search(text)):
            return _whole_phrases(text.split(" "))
        text = text[: dots.start()]
    last = key_of(text.rsplit(maxsplit=1)[-1]) if text.strip() else ""
    ends_well = last in lexicon.forms and role_of(last) <= Role.VERB and not last.endswith("ing")
    ends_well &= not any(map(str.isdigit, "".join(text.split()[-2:])))  # "1.5 mill..."
    is_feed = any(mark in text[30:] for mark in (": ", "\n"))  # a headline, then its story
    is_own = "…" not in dots.group() and len(text) < SHORTEST_CUT and ends_well and not is_feed
    if is_own or text.endswith((")", "!", "?")):
        return text

    ends = [m for m in _CLAUSE_END.finditer(text) if not (m[2] == "." and is_abbreviation(m[1]))]
    start = ends[-1].end() if ends else 0
    pieces = text[start:].split()
    breaks = [
        i + piece.endswith(",")
        for i, piece in enumerate(pieces)
        if piece.endswith(",") or role_of(piece.lower()) in OPENS_PHRASE
    ]
    kept = _whole_phrases(_before(pieces, breaks[-1] if breaks else max(len(pieces) - 1, 0)))
    kept = _with_a_verb_in_each_clause(kept.split(), lexicon)
    if _turns_on_the_rest(kept.lower().split(), [p.lower() for p in pieces[len(kept.split()) :]]):
        kept = ""
    # A feed may run its name into the headline again: "Daily NewsDam bursts".
    again = " ".join(text.split()[:2]) in text[start:] and start > 0
    enough = count_words(kept) >= (5 if count_words(text[:start]) > 1 else 2)
    is_spare = count_words(text[:start]) > 3 and not _stands_alone(kept.lower().split(), lexicon)
    is_spare &= not any(map(str.isdigit, kept))
    return text[:start] + (kept if enough and not (again or is_spare) else "")


def _with_a_verb_in_each_clause(pieces: list[str], lexicon: Lexicon) -> str:
    """ "Officials said that hundreds" has lost the verb of its last clause."""
    for i in reversed(range(max(len(pieces) - 5, 2), len(pieces))):
        key = pieces[i].lower()
        if role_of(key) in (Role.VERB, Role.AUXILIARY) or set(lexicon.lemmas(key)) - {key}:
            break
        if key in _CONJUNCTIONS or (pieces[i - 1][-1] == "," and role_of(key) is Role.DETERMINER):
            return _whole_phrases(pieces[:i])
    return " ".join(pieces)


def _turns_on_the_rest(kept: list[str], rest: list[str]) -> bool:
    """ "... will shut if…" and "Reports that ... are fa…" may mean the opposite of their start."""
    is_embedded = not {"that", "who", *SAYING}.isdisjoint(kept)
    has_verb = any(role_of(key) is Role.AUXILIARY for key in rest)
    return not {"if", "unless", "only"}.isdisjoint(rest) or (is_embedded and has_verb)


def _stands_alone(keys: list[str], lexicon: Lexicon) -> bool:
    """ "Crews found two men" does. "The number of people killed" and "As crews search" do not."""
    verbs = (role_of(k) in (Role.VERB, Role.AUXILIARY) or lexicon.has(k, VERB) for k in keys[1:-1])
    return any(verbs) and role_of(keys[0]) is not Role.LINK


def _before(pieces: list[str], end: int) -> list[str]:
    """ "killing 2 hund…" must leave neither "killing 2" nor "killing"."""
    end -= 0 < end == len(pieces) - 1 and pieces[end - 1][-1].isdigit()
    if 1 < end == len(pieces) - 1 and role_of(pieces[end - 2].lower()) is Role.DETERMINER:
        end -= 1  # "struck the central Phil…"
    counts = any(map(str.isdigit, "".join(pieces[end : end + 3])))
    return pieces[: end - (end > 0 and counts and pieces[end - 1].endswith("ing"))]


def _whole_phrases(pieces: list[str]) -> str:
    """Without the last words that lean on what was cut."""
    while pieces:
        last, before = pieces[-1].lower(), pieces[-2].lower() if len(pieces) > 1 else ""
        participle = last.endswith("ing") and (before.endswith(",") or before == "and")
        half_range = before in ("between", "from") and last[0].isdigit()
        if not (role_of(last) > Role.VERB or participle or half_range):
            break
        pieces = pieces[:-1]
    return " ".join(pieces).rstrip(",")
