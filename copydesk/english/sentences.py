"""Cutting a line into sentences, and sharing a budget among them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from copydesk.english.function_words import PRONOUNS
from copydesk.english.roles import Role, role_of
from copydesk.english.stops import TITLES, is_abbreviation
from copydesk.english.units import paired_marks
from copydesk.text.tokens import Token, detokenize, tokenize, words_in

# A longer run of tokens is cut as if it were several sentences, so time stays linear.
MAX_SENTENCE_TOKENS = 96
# Fewer words than this say nothing, so later sentences give up their share first.
MIN_SHARE = 5

_STOPS = frozenset(".!?।")
# Capitals and a dash alone may be a subject ("NATO -- the alliance --") or a verdict ("FALSE --").
# A dateline also has a place or date after a comma, or an agency in brackets.
_DETAIL, _AGENCY = r"(?:, [A-Z][a-z.][\w. ]{0,20})", r"(?: ?\([A-Z][\w .]{1,20}\))"
_DATELINE = re.compile(
    rf"\s*[A-Z][A-Z.'-]{{2,20}}(?: [A-Z.'-]{{1,20}}){{0,3}}"
    rf"(?:{_DETAIL}{{0,2}}?{_AGENCY} ?(?:--?|[–—])|{_DETAIL}{{1,2}}? ?(?:--|—)) ?(?=[A-Z\"“])"
)


def without_dateline(line: str) -> str:
    """ "OSLO, May 4 (Wire) - Ferries stopped." -> "Ferries stopped." """
    dateline = _DATELINE.match(line)
    return line[dateline.end() :] if dateline else line


def split_sentences(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """A quotation of several sentences stays whole, with the words that say whose it is.

    So does an aside in brackets. One that is never closed, or is too long to read at once, is cut.
    """
    starts = _sentence_starts(tokens)
    enclosed = {
        i
        for opening, closing in (paired_marks(tokens) if starts else ())
        if closing - opening < MAX_SENTENCE_TOKENS
        for i in range(opening + 1, closing + 1)
    }
    bounds = [0, *(i for i in starts if i not in enclosed), len(tokens)]
    return (tokens[start:end] for start, end in pairwise(bounds) if start < end)


def with_shorter_quotation(sentence: Sequence[Token], budget: int) -> Sequence[Token]:
    """A quotation loses whole sentences from its end, until the words fit or one is left.

    '"It held. We were lucky," Lee said.' -> '"It held," Lee said.'
    """
    starts, pairs = _sentence_starts(sentence), paired_marks(sentence)
    while starts and words_in(sentence) > budget:
        start = starts.pop()
        closing = min((j for i, j in pairs if i < start <= j), default=None)
        if closing is None:
            continue
        # The mark that leads on to the rest of the sentence takes the place of a full stop.
        last = sentence[closing - 1]
        if sentence[start - 1].key == "." and last.key not in _STOPS:
            start, closing = start - 1, closing - (last.key == ",")
        sentence = [*sentence[:start], *sentence[closing:]]
        pairs = paired_marks(sentence)
    return sentence


def split_long(
    tokens: Sequence[Token], limit: int = MAX_SENTENCE_TOKENS
) -> Iterator[Sequence[Token]]:
    """Parts of at most `limit` tokens, cut after punctuation or at least at a space."""
    start = 0
    while len(tokens) - start > limit:
        ends = range(start + limit, start + limit // 2, -1)
        end = max(ends, key=lambda i: (_after_space(tokens, i), tokens[i - 1].key in (",", ";")))
        yield tokens[start:end]
        start = end
    yield tokens[start:]


def packed(tokens: Sequence[Token], limit: int) -> list[list[Token]]:
    """Parts of at most `limit` tokens, of whole sentences where they fit."""
    parts: list[list[Token]] = []
    for run in (run for whole in split_sentences(tokens) for run in split_long(whole, limit)):
        if parts and len(parts[-1]) + len(run) <= limit:
            parts[-1] += run
        else:
            parts.append(list(run))
    return parts


def passages(text: str, limit: int) -> list[str]:
    """The text in parts of at most `limit` tokens, less any that has no word."""
    return [detokenize(part) for part in packed(tokenize(text), limit) if words_in(part)]


def share_budget(budget: int, sentences: Sequence[Sequence[Token]]) -> list[int]:
    """Each sentence's words, in proportion to its length. They add up to `budget`.

    A sentence whose share would be under MIN_SHARE words, and not all of it, passes that share to
    the one before it that has room; failing that, to the one after.
    """
    lengths = [words_in(sentence) for sentence in sentences]
    total, seen, shares, given = sum(lengths), 0, [], 0
    for length in lengths:
        seen += length
        shares.append(-(-budget * seen // total) - given)
        given += shares[-1]
    if budget >= total:
        return shares
    spare = 0
    for i in reversed(range(len(shares))):
        offered = min(shares[i] + spare, lengths[i])
        kept = offered if i == 0 or offered >= min(MIN_SHARE, lengths[i]) else 0
        spare, shares[i] = spare + shares[i] - kept, kept
    for i, length in enumerate(lengths):
        extra = min(spare, length - shares[i])
        spare, shares[i] = spare - extra, shares[i] + extra
    return shares


def without_scraps(shares: Sequence[int], sentences: Sequence[Sequence[Token]]) -> list[int]:
    """The shares, less those that are too few words to begin a further sentence."""
    first = next(i for i, share in enumerate(shares) if share)
    return [
        share if i == first or share >= min(MIN_SHARE, words_in(sentences[i])) else 0
        for i, share in enumerate(shares)
    ]


def _after_space(tokens: Sequence[Token], i: int) -> bool:
    return tokens[i].clings != "left" and tokens[i - 1].clings != "right"


def _sentence_starts(tokens: Sequence[Token]) -> list[int]:
    """Where each sentence but the first begins, inside a quotation too."""
    return [
        i
        for i, before in enumerate(tokens[:-1], 1)
        if (_follows_abbreviation(tokens, i) if before.is_word else _follows_stop(tokens, i))
    ]


def _follows_abbreviation(tokens: Sequence[Token], i: int) -> bool:
    """In "the U.S. The storm", one stop does both jobs. Only a word that is no name shows it."""
    before, word = tokens[i - 1], tokens[i]
    if not before.text.endswith(".") or before.key[:-1] in TITLES or i + 1 == len(tokens):
        return False
    is_no_name = role_of(word.key) is Role.DETERMINER or word.key in PRONOUNS
    return is_no_name and word.text.istitle() and tokens[i + 1].text.islower()


def _follows_stop(tokens: Sequence[Token], i: int) -> bool:
    if not _after_space(tokens, i):
        return False
    stop = i - 1
    while stop > max(i - 4, 0) and tokens[stop].key in ('"', "'", ")"):
        if tokens[stop].clings != "left" and tokens[stop].text != "''":
            return False
        stop -= 1
    # In '"Why?" Lee asked', the question mark ends nothing.
    if stop == 0 or tokens[stop].key not in (_STOPS if stop == i - 1 else (".",)):
        return False
    if tokens[i].text == "''" or is_abbreviation(tokens[stop - 1].text):
        return False
    first = next((token.text[0] for token in tokens[i : i + 3] if token.is_word), "")
    if first.isdigit():
        is_cited = tokens[i].key in ("(", "[")  # "Lee et al. (2020)"
        return tokens[stop].key != "." or not (is_cited or _may_label_a_number(tokens[stop - 1]))
    # Tokenised text often has no capitals, but there a full stop stands alone.
    return first.isalpha() and (not first.islower() or not tokens[stop].clings)


def _may_label_a_number(word: Token) -> bool:
    """As in "Fig. 3", "Art. 5", "pp. 12" and "no. 1", or the "3. 5" of a careless decimal."""
    is_clipped = len(word.text) <= 3 and word.text.istitle()
    return is_clipped or word.key in ("no", "nos", "pp", "est") or word.text.isdigit()


def sentence_texts(text: str) -> list[str]:
    """ "It sank. All swam." -> "It sank.", "All swam." """
    return [detokenize(tokens) for tokens in split_sentences(tokenize(text))]
