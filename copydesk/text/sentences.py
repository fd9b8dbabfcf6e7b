"""Cutting a line into sentences, and sharing a budget among them."""

import re
from collections.abc import Iterator, Sequence

from copydesk.text.tokens import Token, detokenize, is_abbreviation, tokenize, words_in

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
    start = 0
    for end in range(1, len(tokens)):
        if tokens[end - 1].is_word or not _starts_sentence(tokens, end):
            continue
        yield tokens[start:end]
        start = end
    if tokens:
        yield tokens[start:]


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


def passages(text: str, limit: int) -> list[str]:
    """The text in parts of at most `limit` tokens, of whole sentences where they fit."""
    parts: list[list[Token]] = []
    for run in (run for s in split_sentences(tokenize(text)) for run in split_long(s, limit)):
        if parts and len(parts[-1]) + len(run) <= limit:
            parts[-1] += run
        else:
            parts.append(list(run))
    return [detokenize(part) for part in parts if words_in(part)]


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


def _after_space(tokens: Sequence[Token], i: int) -> bool:
    return tokens[i].clings != "left" and tokens[i - 1].clings != "right"


def _starts_sentence(tokens: Sequence[Token], i: int) -> bool:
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
        return tokens[stop - 1].key not in ("no", "nos") and not tokens[stop - 1].text.isdigit()
    # Tokenised text often has no capitals, but there a full stop stands alone.
    return first.isalpha() and (not first.islower() or not tokens[stop].clings)
