"""What a full stop is doing: shortening a word, or ending a sentence that no space follows."""

import re

# These lead on to a name, and so never end a sentence.
TITLES = frozenset(
    """mr mrs ms messrs dr prof rev hon pres sen rep gov atty gen brig col maj capt lt sgt cpl pvt
    adm cmdr supt insp det vs""".split()
)
COMPANY_FORMS = frozenset("inc corp co ltd".split())
_ABBREVIATIONS = (
    TITLES
    | COMPANY_FORMS
    | frozenset(
        """st mt ft jr sr bros dept univ assn ave blvd jan feb apr aug sep sept oct nov
    dec calif fla govt natl intl approx cf al""".split()
    )
)
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.){2,5}|[^\W\d_]\.")
# "Rd", "Bldg", "Pkwy". In "Sky" and "Lynn" the "y" is a vowel, but no syllable is "hwy".
_NO_VOWEL = re.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{0,4}(?:[b-df-hj-np-tv-xz]|wy)")

_RUN_ON = re.compile(
    r"""
    (?<!\w) (?<![a-z]\.)             # not the middle of a dotted name, as in java.util.List
    (?: (?:\w{2,40}|\d|(?<=\w['’])\w) ["'”’)\]%]{0,2} (?:\.|[!?]{1,3}) ["'”’)\]]{0,2}
        (?= [“‘(]? (?:[A-ZÀ-ÞА-Я][a-zß-ÿа-я]|[AI]\Z) ) (?! (?:Com|Net|Org|Gov)\b )
      | [^\W\d_]{3,40} [.!?] (?= \d[\d,]{0,12}\Z )
    )""",
    re.VERBOSE,
)
# A piece between white space with a stop inside it, unless it is an address or a path.
_SUSPECT = re.compile(r"(?<!\S)(?!www\.)(?=\S*?[.!?]\S)[^\s/\\@=_]+(?!\S)")


def is_abbreviation(word: str) -> bool:
    """Whether a full stop after `word` belongs to it: "Mr", "Rd", "U.S", the initial "J"."""
    return word.lower() in _ABBREVIATIONS or bool(
        _INITIALS.fullmatch(word + ".") or _NO_VOWEL.fullmatch(word)
    )


def with_missing_spaces(text: str) -> str:
    """ "It burst.Crews left" -> "It burst. Crews left". Not "3.5", "U.S.Army" or an address."""

    def mend(piece: re.Match[str]) -> str:
        def spaced(end: re.Match[str]) -> str:
            if end[0].endswith('"') and _next_quote_closes(text, piece.start() + end.end()):
                return end[0][:-1] + ' "'
            return end[0] + " "

        return _RUN_ON.sub(spaced, piece[0])

    return _SUSPECT.sub(mend, text)


def _next_quote_closes(text: str, position: int) -> bool:
    """If so, the straight quote just before `position` opens: 'Lee spoke."We stay," he said.'"""
    quote = text.find('"', position)
    return quote > 0 and not text[quote - 1].isspace()
