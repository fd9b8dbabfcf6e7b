"""From a post as posted to its sentences, without the markup of the medium.

    "RT @a: DAM BURSTS NEAR #PortVila! 3 dead http://x.example/1 #news"
    ->  "dam bursts near #Port_Vila", "3 dead"

Rules remove only what has a fixed form: links, handles, entities, emoji and cut-off tails. Labels,
credits, chatter and idle hashtags have none, and are left for the rewriter.
"""

import html
import unicodedata
from collections.abc import Iterator, Sequence

import regex

from copydesk.text.case import first_in_true_case, true_case
from copydesk.text.cues import DENIALS, HEDGES, NEGATIONS, PERSONAL, SAYING, SPEAKERS
from copydesk.text.hashtags import split_hashtag
from copydesk.text.lexicon import Lexicon
from copydesk.text.roles import Role, role_of
from copydesk.text.sentences import split_sentences, without_dateline
from copydesk.text.shorthand import LONG_FORMS
from copydesk.text.tails import without_tail
from copydesk.text.tokens import count_words, detokenize, is_word, tokenize
from copydesk.text.words import DASH, FULL_STOP, JOINT, TAG, Word, words_of

# What stands for a handle that acts in its sentence and spells no name.
SOMEONE = "an account"
# A colon or a dash parts two sentences if each side has this many words.
CLAUSE_WORDS = 5

_HANDLE = r"(?<![\w@])\.?@\w+(?:@[\w.]+\w)?"
_HANDLES = rf"{_HANDLE}(?:[ ,&]{{1,4}}{_HANDLE}){{0,30}}"
_TAGS_TO_END = r"(?: #\w+){0,30} *$"
_LINK = regex.compile(r"(?i)(?:https?:/|\bwww\.|\bpic\.twitter\.com/)\S*(?: ?(?:…|\.\.\.))?")
# In a feed's post, the story's dateline follows its headline.
_DATELINE = regex.compile(
    r"(?<=^|: )\p{Lu}[\w.,' -]{1,40} \(\p{Lu}\w{1,12}\) ?[-–—?]+", regex.MULTILINE
)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\ufffd]")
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
_BREAK = regex.compile(
    r"(?:(?![#*\d©®™])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}►•])+"
    r"|(?<!\S)(?:[:;=][-']?[()DPp/]+|<3|//+|[-=]*>+|<<+|~+)(?!\S)|\.{2,}|…|\*{2,}|>>+|\|+|\\+"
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
        (rf"(?<=\b(?:{'|'.join(filter(str.isalpha, LONG_FORMS))}))\.(?= \p{{Ll}})", ""),
        (r" (?=[,.!?:;](?: |$))", ""),
    )
]
_TRUTH = {"true", "real", "sure", "confirmed", "verified", "official"}
_NEVER_IDLE = {*DENIALS, "unconfirmed", "unverified"}
_DOUBTS = {*"true real really right sure so it this that confirm confirmed verify source".split()}
_LOOSE = frozenset([",", ":", ";", "!", "&", "/", DASH])


def sentences_of(post: str, lexicon: Lexicon) -> list[list[Word]]:
    """In true case. A post that denies something stays in one piece, with what it denies."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", html.unescape(html.unescape(post))))
    text = regex.sub(r"[^\S\n]+", " ", regex.sub(r"[^\P{Cc}\n]", " ", text))
    text = _DATELINE.sub("\n", _RETWEET.sub("\n", text.replace(". . .", "...")))
    spans = [_LAST_HANDLES.sub("", _CREDIT.sub("", span)) for span in _LINK.split(text)]
    text = _BREAK.sub("\n", "\n".join(without_tail(span.strip(), lexicon) for span in spans))
    for pattern, replacement in _SPACINGS:
        text = pattern.sub(replacement, text)
    text = regex.sub(_HANDLE, _name_of_handle, _FIRST_HANDLES.sub(_unless_speaking, text))
    text = regex.sub(r"#(\w*\p{L}\w*)", lambda m: _split_tag(m[1], lexicon), text)

    sentences = [
        words_of(detokenize(tokens))
        for line in text.split("\n")
        for tokens in split_sentences(tokenize(without_dateline(line)))
    ]
    sentences = [true_case(s, lexicon) for s in map(_trimmed, sentences) if untagged(s)]
    sentences = _with_their_qualifiers(sentences)
    if any(word.key in DENIALS for sentence in sentences for word in sentence):
        return [[w for s in sentences for w in (s if s[-1].key in ".?" else [*s, FULL_STOP])]]
    return [clause for s in sentences for clause in map(_trimmed, _clauses(s)) if clause]


def edited_sentences(text: str, lexicon: Lexicon) -> list[list[Word]]:
    """The sentences of text that needs no cleaning, in true case."""
    sentences = map(detokenize, split_sentences(tokenize(text)))
    return [first_in_true_case(words_of(sentence), lexicon) for sentence in sentences]


def idle_tags(words: Sequence[Word]) -> set[int]:
    """The places of hashtags at either end, but for one that the sentence leads into or out of."""
    tagged = [
        word.key in (TAG, JOINT) or (i > 0 and words[i - 1].key in (TAG, JOINT))
        for i, word in enumerate(words)
    ]
    plain = [i for i, word in enumerate(words) if not tagged[i] and is_word(word.text)]
    if not plain:
        return {i for i, word in enumerate(words) if word.key not in _NEVER_IDLE}
    before = [i for i in range(plain[0]) if words[i].key == TAG]
    after = [i for i in range(plain[-1], len(words)) if words[i].key == TAG]
    if after and role_of(words[after[0] - 1].key) not in (Role.CONTENT, Role.STOP, Role.COMMA):
        after = after[1:] if is_word(words[after[0] - 1].text) else after
    # "#Mill_Fire now 40% contained" needs its tag, and "#news Fire spreads" does not.
    is_subject = bool(before) and words[before[-1] + 1].text[0].isupper() and tagged[plain[0] - 1]
    is_subject = is_subject and (len(before) == 1 or words[plain[0] - 2].key == JOINT)
    start, end = before[-1] if is_subject else plain[0], after[0] if after else len(words)
    idle = {i for i in range(len(words)) if tagged[i] and not start <= i < end}
    return {i for i in idle if words[i].key not in _NEVER_IDLE}


def untagged(words: Sequence[Word]) -> list[Word]:
    """Without idle hashtags, and with the others as plain words."""
    idle = idle_tags(words)
    return _trimmed([w for i, w in enumerate(words) if i not in idle and w.key not in (TAG, JOINT)])


def _split_tag(tag: str, lexicon: Lexicon) -> str:
    words = split_hashtag(tag[:100], lexicon)
    return TAG + JOINT.join(words) if words[0][0].isalpha() else " ".join(words)


def _unless_speaking(match: regex.Match[str]) -> str:
    """Handles that open a post address it, unless they are its subject."""
    return match[0] if match[1] in SAYING or match[1] in ("is", "has") else ""


def _name_of_handle(match: regex.Match[str]) -> str:
    """ "@RedCross" is written as a name is. Nothing says who "@jo_81" is."""
    name = match[0].lstrip(".@")
    if name.isalpha() and name[0].isupper() and name != "User":
        return TAG + name
    before = match.string[max(match.start() - 30, 0) : match.start()].split()
    return "" if len(before) > 1 and before[-1].istitle() else SOMEONE  # "Mayor @jo_81"


def is_personal(words: Sequence[Word]) -> bool:
    """Whether the poster says "I", "we" or "you", which a newspaper can only quote."""
    keys = {word.key for word in untagged(words) if word.text != "US"}
    return bool(keys & PERSONAL) and not keys & {'"', "'", ":", *SAYING}


def qualifies(words: Sequence[Word]) -> bool:
    """Whether it only limits what stands beside it: "Unconfirmed.", "Police say", "Unless ..."."""
    keys = [word.key for word in words if word.key[0].isalnum()]
    doubts = not NEGATIONS.isdisjoint(keys) and not _TRUTH.isdisjoint(keys)
    is_cue = doubts or not (HEDGES | SAYING).isdisjoint(keys) or not SPEAKERS.isdisjoint(keys[-1:])
    return (is_cue and len(keys) < 5) or keys[:1] in (["except"], ["unless"])


def _with_their_qualifiers(sentences: Sequence[list[Word]]) -> list[list[Word]]:
    joined: list[list[Word]] = []
    for sentence in sentences:
        leads = len(joined) == 1 and qualifies(joined[0])
        if (leads or (joined and qualifies(sentence))) and joined[-1][-1].key != "?":
            link = Word(":", ":", left=True) if leads else Word("-", DASH)
            joined[-1] = [*joined[-1][: -1 if joined[-1][-1].key == "." else None], link, *sentence]
        else:
            joined.append(sentence)
    return joined


def _clauses(words: list[Word]) -> Iterator[list[Word]]:
    start = quotes = 0
    for i, word in enumerate(words):
        quotes += word.key in ('"', "(", ")")
        if word.key not in (":", DASH) or quotes % 2:
            continue
        if words[-1].key == "?":
            # "Flood kills 20: who is to blame?" has a fact. "Flood kills 20: true?" has none.
            asks = role_of(words[start].key) in (Role.AUXILIARY, Role.LINK)
            question = {w.key for w in words[i + 1 : i + 40]}
            if not (asks or question & {":", DASH, *_DOUBTS} or i - start < CLAUSE_WORDS):
                yield words[start:i]
                start = i + 1
            continue
        sides = [untagged(side) for side in (words[start:i], words[i + 1 : i + 40])]
        if min(count_words(" ".join(w.key for w in side)) for side in sides) < CLAUSE_WORDS:
            continue
        if not all(any(w.text.islower() for w in side) for side in sides):
            continue  # Names and dates alone are no sentence.
        is_speech = words[i + 1].key in ('"', "'") or (
            words[start].text[0].isupper() and words[start + 1].key in ("to", "on")
        )
        if is_speech or qualifies(words[i + 1 : i + 40]):
            continue
        in_aside = word.key == DASH and sum(w.key == DASH for w in words[start : i + 40]) == 2
        if not (in_aside or {sides[0][-1].key, sides[1][-1].key} & SAYING):
            yield words[start:i]
            start = i + 1
    yield words[start:]


def _trimmed(words: list[Word]) -> list[Word]:
    """Without a quote or a bracket that has no partner, or loose marks at the ends."""
    keys = [word.key for word in words]
    odd = {'"'} if keys.count('"') % 2 else set()
    odd |= {m for pair in ("()", "[]") if keys.count(pair[0]) != keys.count(pair[1]) for m in pair}
    words = [word for word in words if word.key not in odd]
    firm = [i for i, word in enumerate(words) if word.key not in _LOOSE]
    return words[firm[0] : firm[-1] + 1] if firm else []
