"""From a post as posted to its sentences, each with whatever limits or denies it.

"RT @a: DAM BURSTS NEAR #PortVila! 3 dead. Unconfirmed http://x.example/1"
->  "dam bursts near #Port_Vila", "3 dead - unconfirmed"
"""

from collections.abc import Iterator, Sequence

from copydesk.english.case import first_in_true_case, true_case
from copydesk.english.cues import DENIALS, HEDGES, NEGATIONS, PERSONAL, SAYING, SPEAKERS
from copydesk.english.lexicon import Lexicon
from copydesk.english.posts.markup import plain_lines
from copydesk.english.posts.tags import trimmed, untagged
from copydesk.english.roles import Role, role_of
from copydesk.english.sentences import split_sentences, without_dateline
from copydesk.text.tokens import count_words, detokenize, tokenize
from copydesk.text.words import DASH, FULL_STOP, Word, words_of

# A colon or a dash parts two sentences if each side has this many words.
CLAUSE_WORDS = 5

_TRUTH = {"true", "real", "sure", "confirmed", "verified", "official", "correct", "accurate"}
_DOUBTS = {*"true real really right sure so it this that confirm confirmed verify source".split()}


def sentences_of(post: str, lexicon: Lexicon) -> list[list[Word]]:
    """In true case. A post that denies something stays in one piece, with what it denies."""
    sentences = [
        trimmed(words_of(detokenize(tokens)))
        for line in plain_lines(post, lexicon)
        for tokens in split_sentences(tokenize(without_dateline(line)))
    ]
    sentences = _with_their_qualifiers([true_case(s, lexicon) for s in sentences if untagged(s)])
    if any(map(denies, sentences)):
        return [[w for s in sentences for w in (s if s[-1].key in ".?" else [*s, FULL_STOP])]]
    return [clause for s in sentences for clause in map(trimmed, _clauses(s)) if clause]


def edited_sentences(text: str, lexicon: Lexicon) -> list[tuple[str, list[Word]]]:
    """The sentences of text that needs no cleaning: each as it is, and in true case."""
    sentences = map(detokenize, split_sentences(tokenize(text)))
    return [(sentence, first_in_true_case(words_of(sentence), lexicon)) for sentence in sentences]


def denies(words: Sequence[Word]) -> bool:
    keys = [word.key for word in words]
    untrue = (key in NEGATIONS and _TRUTH & {*keys[i : i + 4]} for i, key in enumerate(keys))
    return not DENIALS.isdisjoint(keys) or any(untrue)


def is_personal(words: Sequence[Word]) -> bool:
    """Whether the poster says "I", "we" or "you", which a newspaper can only quote."""
    keys = {word.key for word in untagged(words) if word.text != "US"}
    is_reported = keys & {'"', "'", ":", *SAYING} and words[0].key not in ("i", "we")
    return bool(keys & PERSONAL) and not is_reported


def qualifies(words: Sequence[Word]) -> bool:
    """Whether it only limits what stands beside it: "Unconfirmed.", "Police say", "Unless ..."."""
    keys = [word.key for word in words if word.key[0].isalnum()]
    is_cue = not (HEDGES | SAYING).isdisjoint(keys) or not SPEAKERS.isdisjoint(keys[-1:])
    is_condition = keys[:1] in (["except"], ["unless"], ["if"]) or keys[:2] == ["only", "if"]
    stands_alone = not PERSONAL.isdisjoint(keys) or any(word.key == "," for word in words)
    return (is_cue and len(keys) < 5) or (is_condition and not stands_alone)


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
