"""Words that only point to a link, and mean nothing once the link has gone."""

import regex

_WHAT = r"(?:info|information|details|story|stories|report|coverage|updates|photos|pics|news)"
_WHERE = r"(?:at|here|below|on this|go to|go on|visit|see|click)"
_FORMS = (
    rf"(?:read|see|learn|find out|get) (?:more(?: {_WHAT})?|(?:the )?full {_WHAT})",
    rf"(?:more|full|further) {_WHAT}",
    rf"(?:more|details)(?= {_WHERE}|:)",
    r"(?:click|read|read it)(?= here)",
)
_POINTER = regex.compile(
    rf"(?i)\b(?:(?:please|to|for|click|click here) ){{0,3}}(?:{'|'.join(_FORMS)})"
    rf"(?:,? {_WHERE}){{0,3}}[-–—=>.…!:) ]{{0,12}}$"
)
_CLAUSE_OPENS = regex.compile(r"(?:^|[.!?:;,|(\"”…\n]|\s[-–—]+|#\w+) *\Z")
# Posts also run it on with no mark. A capital gives it away, unless each word has one.
_RUN_ON = regex.compile(
    r"\p{Lu}\p{Ll}+ \p{Ll}|Read More|READ MORE|(?i:click|read more(?::| here| at))"
)
_LONGEST = 120  # characters


def without_pointer(text: str) -> str:
    """ "Dam bursts. Read more at:" -> "Dam bursts.", but "Police give more details" stays."""
    start = max(len(text) - _LONGEST, 0)
    if found := _POINTER.search(text, start):
        before = text[: found.start()]
        if _RUN_ON.match(found[0]) or _CLAUSE_OPENS.search(before, start):
            return before.rstrip(" ,;:|(-–—")
    return text
