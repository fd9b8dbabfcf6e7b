"""Removing the markup of the medium: links, retweet marks, handles, entities, emoji and tails.

Rules remove only what has a fixed form. Labels, credits, chatter and idle hashtags have none, and
are left for the rewriter.
"""

import html
import unicodedata

import regex

from copydesk.english.cues import HEDGES, NEGATIONS, SAYING
from copydesk.english.hashtags import split_hashtag
from copydesk.english.lexicon import VERB, Lexicon
from copydesk.english.posts.pointers import without_pointer
from copydesk.english.posts.tails import without_tail
from copydesk.english.roles import Role, role_of
from copydesk.english.shorthand import LONG_FORMS
from copydesk.text.words import JOINT, TAG

_HANDLE = r"(?<![\w@])\.?@\w+(?:@[\w.]+\w)?"
_HANDLES = rf"{_HANDLE}(?:[ ,&]{{1,4}}{_HANDLE}){{0,30}}"
_TAGS_TO_END = r"(?: #\w+){0,30} *$"
_LINK = regex.compile(r"(?i)(?:https?:/|\bwww\.|\bpic\.twitter\.com/)\S*(?: ?(?:…|\.\.\.))?")
# In a feed's post, the story's dateline follows its headline.
_DATELINE = regex.compile(
    r"(?<=^|: )\p{Lu}[\w.,' -]{1,40} \(\p{Lu}\w{1,12}\) ?[-–—?]+", regex.MULTILINE
)
# With a terminal's colour codes, and the HTML that feeds leave in.
_INVISIBLE = regex.compile(
    r"[\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\ufffd]|\x1b\[[\d;]*m"
    r"|</?(?:a|b|i|u|em|strong|span)(?: [^<>]{0,500})?>"
)
_RETWEET = regex.compile(
    rf"(?i)[\"“]?(?:\b[RM]T\b:? ?{_HANDLE}:?|{_HANDLE} ?:(?!\d))|\bRT \w+:|^RT\b:?"
)
_CREDIT = regex.compile(
    rf"(?i)\(?(?:\b(?:via|cc|h/t|ht|by|from|with|on|at|to|for|w/):? |[-–—] ?){_HANDLES}\)?"
    rf"(?=[.!]?{_TAGS_TO_END})|\(?\b(?:via|cc|h/t):? {_HANDLES}\)?",
    regex.MULTILINE,
)
_LAST_HANDLES = regex.compile(rf"{_HANDLES}(?={_TAGS_TO_END})", regex.MULTILINE)
_FIRST_HANDLES = regex.compile(rf"^ ?{_HANDLES}[ ,.]*(?=(\w*))", regex.MULTILINE)
_EMOJI = r"(?![#*\d©®™])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}►•]"
_PAUSE = regex.compile(rf" ?(?:(?:{_EMOJI}|\n|<br ?/?>|</?p>) ?)+")
_BREAK = regex.compile(
    r"(?<!\S)(?:[:;=][-']?[()DPp/]+|<3|//+|(?:[-=]*>+|<<+|~+)(?! \d))(?!\S)"
    r"|\.{2,}|…|>>+|\|+|\\+"
)
_SPACINGS = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\p{L}{2}[,;:!?])(?=\p{L})|(?<=[\w.,!:])(?=#\p{L})|(?<=\bM)(?=\d\.\d)", " "),
        (r"(?<=\w{2})(?=[(\[]\w{2})", " "),
        (r"(?<=\p{Ll}{3}\.)(?=\p{Lu}\p{Ll})", " "),
        (r"(?<=\D)(?:—|–|--+)(?=\D)|(?<=\w)-(?= )(?! (?:and|or|to) )|(?<= )-(?=\p{L})", " - "),
        (r"[!?]*\?[!?]*", "?"),
        (r"!+", "!"),
        (r"\b[Nn]o\. (?=of )", "number "),
        (r"(?<=\b(?:is|was|to|of|at)) - (?=\d)", " -"),
        (rf"(?<=\b(?:{'|'.join(filter(str.isalpha, LONG_FORMS))}))\.(?= \p{{Ll}})", ""),
        (r" (?=[,.!?:;](?: |$))", ""),
    )
]


def plain_lines(post: str, lexicon: Lexicon) -> list[str]:
    """ "RT @a: Dam bursts 😱 3 dead in #PortVila" -> "", "Dam bursts", "3 dead in #Port_Vila" """
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", html.unescape(html.unescape(post))))
    text = regex.sub(
        r"[^\S\n]+", " ", regex.sub(r"[^\P{Cc}\n]|\*{2,}|(?<!\w)\*|\*(?!\w)", " ", text)
    )
    text = _PAUSE.sub(_break_or_space, text.replace(". . .", "..."))
    text = _DATELINE.sub("\n", _RETWEET.sub("\n", text))
    spans = [_LAST_HANDLES.sub("", _CREDIT.sub("", span)) for span in _LINK.split(text)]
    text = "\n".join(without_tail(without_pointer(span.strip()), lexicon) for span in spans)
    text = _BREAK.sub(_break_or_space, text)
    for pattern, replacement in _SPACINGS:
        text = pattern.sub(replacement, text)
    text = regex.sub(
        _HANDLE, _name_of_handle, _FIRST_HANDLES.sub(lambda m: _unless_subject(m, lexicon), text)
    )
    return regex.sub(r"#(\w*\p{L}\w*)", lambda m: _split_tag(m[1], lexicon), text).split("\n")


def _neighbours(match: regex.Match[str]) -> tuple[list[str], list[str]]:
    """The last two pieces before it, and the first after it."""
    before = match.string[max(match.start() - 40, 0) : match.start()].rpartition("\n")[2]
    return before.split()[-2:], match.string[match.end() : match.end() + 40].split()[:1]


def _break_or_space(match: regex.Match[str]) -> str:
    """People end a sentence with an emoji or a new line, but "Do NOT ⚠ drink" is one sentence."""
    before, after = _neighbours(match)
    last, following = "".join(before[-1:]).lower(), "".join(after)
    leans = last in NEGATIONS or last in HEDGES or role_of(last) > Role.VERB
    goes_on = following.islower() and Role.VERB < role_of(following) <= Role.LINK
    return " " if leans or (goes_on and last[-1:].isalnum()) else "\n"


def _split_tag(tag: str, lexicon: Lexicon) -> str:
    words = split_hashtag(tag[:100], lexicon)
    return TAG + JOINT.join(words) if words[0][0].isalpha() else " ".join(words)


def _unless_subject(match: regex.Match[str], lexicon: Lexicon) -> str:
    """Handles that open a post address it, unless a verb follows."""
    is_verb = match[1] in (*SAYING, "is", "has", "was") or role_of(match[1]) is Role.VERB
    is_verb |= match[1].endswith("s") and lexicon.has(match[1], VERB)
    return match[0] if is_verb and match[1].islower() else ""


def _name_of_handle(match: regex.Match[str]) -> str:
    """ "@RedCross" is written as a name is. Nothing says who "@jo_81" is."""
    name, (before, after) = match[0].lstrip(".@"), _neighbours(match)
    if name.isalpha() and name[0].isupper() and name != "User":
        return TAG + name
    if len(before) > 1 and (before[-1].istitle() or before[-1] == "the"):
        return ""  # "said Mayor @jo_81"
    return "an account" if SAYING & {*before[-1:], *after} else "someone"
