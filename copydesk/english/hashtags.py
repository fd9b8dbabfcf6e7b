"""Splitting a hashtag into its words: at its capitals and digits, then by word counts."""

import math

import regex

from copydesk.english.lexicon import BEFORE_NAME, Lexicon

LONGEST_WORD = 24

_RUN = regex.compile(r"\p{Lu}+(?=\p{Lu}\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+|\d+|[^\W_]+")


def split_hashtag(tag: str, lexicon: Lexicon) -> list[str]:
    """ "PeruFloodrelief" -> ["Peru", "Flood", "relief"]"""
    initials = regex.fullmatch(r"(\p{Lu}{2,4})(\p{Ll}{3,})", tag)
    if (
        initials
        and lexicon.is_common(initials[2])
        and not lexicon.is_common(tag[initials.start(2) - 1 :].lower())
    ):
        return [*initials.groups()]  # "COflood", but not "UKStorm"
    runs = _RUN.findall(tag)
    # "McAllen" and "M25" are one word each.
    if tag.lower() in lexicon.forms or regex.fullmatch(r"\p{L}{1,2}\d+|Ma?c\p{Lu}\p{Ll}+", tag):
        return [tag]
    return [word for run in runs for word in _split_run(run, lexicon, alone=len(runs) == 1)]


def _split_run(run: str, lexicon: Lexicon, alone: bool) -> list[str]:
    """The likeliest split into known words, if it is safe: an unknown name must stay whole."""
    if run.lower() in lexicon.forms or not run.isascii():
        return [run]
    best: list[tuple[float, list[str]]] = [(0, [])]
    for end in range(1, len(run) + 1):
        options = [
            (best[start][0] + lexicon.surprise(key), [*best[start][1], run[start:end]])
            for start in range(max(end - LONGEST_WORD, 0), end - 1)
            # The shorter a word, the likelier it is to turn up by chance.
            if lexicon.counts.get(key := run[start:end].lower(), 0) >= 10 ** max(6 - len(key), 0.5)
        ]
        best.append(min(options, default=(math.inf, [])))
    cost, words = best[-1]
    common = [word for word in words if len(word) > 3 and lexicon.is_common(word.lower())]
    if cost == math.inf or not common:
        return _around_a_name(run, lexicon)
    # "#Springwood" is a place. Its writer uses capitals, and would have typed "#SpringWood".
    return [run] if alone and run.istitle() and lexicon.is_common(words[0].lower()) else words


def _around_a_name(run: str, lexicon: Lexicon) -> list[str]:
    """A long, common word beside an unknown one: "cyclonefani", "kelvarraflood"."""
    for cut in range(3, len(run) - 2) if run.islower() else ():
        first, second = run[:cut], run[cut:]
        if len(first) > 5 and lexicon.has(first, BEFORE_NAME):
            return [first.title(), second.title()]
        if len(second) > 4 and lexicon.is_common(second) and lexicon.counts[second] > 300:
            return [first.title(), second]
    return [run]
