"""From an outline and a budget to tokens that can be printed.

No word is added and none moves. Only "a" or "an" changes, and in a headline a verb's tense.
"""

from collections.abc import Sequence

from copydesk.english.function_words import ARTICLES, THIRD_PERSON
from copydesk.english.lexicon import shipped_lexicon
from copydesk.english.mending import respelled, with_articles
from copydesk.english.roles import Role, role_of
from copydesk.english.units import inner_stops
from copydesk.pruner.knapsack import best_pruning
from copydesk.pruner.outline import FORMS, Outline
from copydesk.pruner.separators import SEPARATORS, separators
from copydesk.text.tokens import Token
from copydesk.text.words import STOPS

_HANGING = (Role.PREPOSITION, Role.LINK)
# More than breaking any one tie costs, short of the guard's.
_UNWANTED = 20


def prune(
    tokens: Sequence[Token], outline: Outline, budget: int, style: str, is_last: bool = True
) -> tuple[list[Token], list[int]]:
    """The tokens, some respelled, and which of them stay."""
    kept = _search(tokens, outline, budget)
    chosen = {i for i in kept if tokens[i].key not in (*STOPS, *SEPARATORS)}
    chosen |= separators(tokens, outline, kept)
    chosen |= {i for i in inner_stops(tokens) if i - 1 in chosen}
    last = max(i for i, token in enumerate(tokens) if token.is_word)
    is_clause = any(outline.parent[i] == i for i in kept)
    for i in range(last + 1, len(tokens)):
        # A headline or a noun phrase has no stop, unless more follows it on the line.
        closes = is_clause and (style == "sentence" or tokens[i].key == "?")
        if tokens[i].key in STOPS and (closes or not is_last):
            chosen.add(i)
    order = sorted(chosen)
    if len(order) > 1 and tokens[order[-2]].text.endswith(".") and tokens[order[-1]].clings:
        order = [i for i in order if i <= last or tokens[i].key != "."]  # "in the U.S." has one.
    return _inflected(tokens, outline, order), order


def _search(tokens: Sequence[Token], outline: Outline, budget: int) -> list[int]:
    """The best pruning that does not end on a word which leads one to expect more."""
    sizes = [token.is_word for token in tokens]
    for _ in range(4):
        kept = best_pruning(outline, sizes, budget)
        last = max(i for i in kept if sizes[i])
        key = tokens[last].key
        hangs = role_of(key) in _HANGING or key in ARTICLES
        if not hangs or tokens[last].text.isupper():
            break
        outline = outline._replace(worth=outline.worth.copy())
        outline.worth[last] -= _UNWANTED
    return kept


def _inflected(tokens: Sequence[Token], outline: Outline, order: Sequence[int]) -> list[Token]:
    written = list(tokens)
    for n, i in enumerate(order):
        if outline.form[i] and _may_change(tokens, outline, order, n):
            written[i] = respelled(tokens[i], in_form(tokens[i].key, outline.form[i]))
    return with_articles(written, order)


def in_form(key: str, form: int) -> str:
    """ "sank" as "sinks"; the key itself if the lexicon has no such form."""
    if FORMS[form] == "to":
        return "to" if key in ("will", "would") else key
    lexicon = shipped_lexicon()
    lemma = lexicon.lemma(key)
    if lemma == key:  # As a past form, "found" is of "find".
        lemma = next((other for other in lexicon.lemmas(key) if other != key), key)
    is_past = key in (lexicon.inflect(lemma, "VBD"), lexicon.inflect(lemma, "VBN"))
    is_plain = is_past and lemma != "be"
    return (is_plain and lexicon.inflect(lemma, FORMS[form])) or key


def _may_change(tokens: Sequence[Token], outline: Outline, order: Sequence[int], n: int) -> bool:
    """Not "has sinks", nor "said it to sink"."""
    if FORMS[outline.form[order[n]]] == "to":
        return n > 0 and tokens[order[n - 1]].key not in THIRD_PERSON
    auxiliaries = (i for i in order[:n] if outline.parent[i] == order[n])
    return all(role_of(tokens[i].key) is not Role.AUXILIARY for i in auxiliaries)
