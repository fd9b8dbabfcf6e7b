"""From a post as posted to its sentences, for the classifier and for rewriters of unpaired text.

    RT @a: DAM BURSTS NEAR #PortVila! 3 dead http://x.example/1
    "dam bursts near #Port_Vila", "3 dead"

Only what has a fixed form is removed: links, retweet marks, handles, emoji and cut-off numbers.
"""

import html
import unicodedata
from collections.abc import Sequence

import regex

from copydesk.english.case import true_case
from copydesk.english.cues import DENIALS, HEDGES, NEGATIONS
from copydesk.english.figures import SCALES
from copydesk.english.hashtags import split_hashtag
from copydesk.english.lexicon import Lexicon
from copydesk.english.roles import is_function_word
from copydesk.english.sentences import split_sentences
from copydesk.text.tokens import detokenize, is_word, tokenize
from copydesk.text.words import DASH, FULL_STOP, JOINT, TAG, Word, words_of

INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\ufffd]|\x1b\[[\d;]*m")
LINK = regex.compile(r"(?i)(?:https?:/|\bwww\.|\bpic\.twitter\.com/)\S*")
_HANDLE = regex.compile(r"^RT\b:?|(?:\b(?:[RM]T|via):? ?|(?<![\w@])\.?)@\w+:?")
_HASHTAG = regex.compile(r"#(\w*\p{L}\w*)")
_EMOJI = r"(?![#*\d©®™])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]"
_PAUSE = regex.compile(rf"(?:{_EMOJI}|[\n|…]|\.{{2,}})+")
_CUT_NUMBER = regex.compile(r"(?<![\d,.])\d[\d,.]{0,20}?(?: (\p{L}+))?(?=…|\.\.\.)")
_LOOSE_MARKS = (",", ":", ";", "!", "&", "/", DASH)
_CAVEATS = NEGATIONS | HEDGES | DENIALS


def sentences_of(post: str, lexicon: Lexicon) -> list[list[Word]]:
    """A post's sentences, in true case. If it denies or hedges anything, it stays in one piece."""
    sentences = [
        _trimmed(words_of(detokenize(tokens)))
        for line in _PAUSE.split(_without_markup(post, lexicon))
        for tokens in split_sentences(tokenize(line))
    ]
    sentences = _rejoined([true_case(words, lexicon) for words in sentences if words])
    if not any(word.key in _CAVEATS for sentence in sentences for word in sentence):
        return [sentence for sentence in sentences if untagged(sentence)]
    closed = [words if words[-1].key in (".", "?") else [*words, FULL_STOP] for words in sentences]
    return [[word for sentence in closed for word in sentence]]


def untagged(words: Sequence[Word]) -> list[Word]:
    """A sentence with its hashtags as plain words, less those that only trail after it.

    "floods in #Lima #rain #news" -> "floods in Lima"
    """
    end = len(words)
    for start in reversed([i for i, word in enumerate(words) if word.key == TAG]):
        keys = [word.key for word in words[start + 1 : end]]
        is_last = all(key == JOINT or not is_word(key) for key in keys[1::2])
        if not is_last or not _CAVEATS.isdisjoint(keys) or _is_unfinished(words[:start]):
            break
        end = start
    return _trimmed([word for word in words[:end] if word.key not in (TAG, JOINT)])


def _without_markup(post: str, lexicon: Lexicon) -> str:
    """A link becomes a new line, since it often parts two sentences."""

    def split(hashtag: regex.Match[str]) -> str:
        words = split_hashtag(hashtag[1][:100], lexicon)
        return " " + (TAG + JOINT.join(words) if words[0][0].isalpha() else " ".join(words))

    text = INVISIBLE.sub("", unicodedata.normalize("NFC", html.unescape(html.unescape(post))))
    text = regex.sub(r"[^\P{Cc}\n]|\*", " ", text)
    text = _HANDLE.sub(" ", LINK.sub("\n", text))
    text = _CUT_NUMBER.sub(_unless_cut_off, text)
    return _HASHTAG.sub(split, text)


def _unless_cut_off(number: regex.Match[str]) -> str:
    """ "1…" may have been 12 or 1,200, and "2 hund…" is not 2. "4 dead…" is whole."""
    following = (number[1] or "").lower()
    return "" if any(scale.startswith(following) for scale in SCALES) else number[0]


def _rejoined(sentences: Sequence[list[Word]]) -> list[list[Word]]:
    """People end a sentence with an emoji or a new line, but "Do NOT ⚠ drink" is one sentence."""
    joined: list[list[Word]] = []
    for sentence in sentences:
        if joined and _is_unfinished(joined[-1]):
            joined[-1] += sentence
        else:
            joined.append(sentence)
    return joined


def _is_unfinished(words: Sequence[Word]) -> bool:
    """Whether they end on a function word."""
    return bool(words) and is_word(words[-1].key) and is_function_word(words[-1].key)


def _trimmed(words: list[Word]) -> list[Word]:
    firm = [i for i, word in enumerate(words) if word.key not in _LOOSE_MARKS]
    return words[firm[0] : firm[-1] + 1] if firm else []
