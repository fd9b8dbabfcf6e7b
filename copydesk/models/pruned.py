"""From the tokens that a pruning keeps to a line that can be printed."""

from collections.abc import Sequence

from copydesk.text.lexicon import shipped_lexicon
from copydesk.text.outline import FORMS, Outline
from copydesk.text.roles import Role, role_of
from copydesk.text.tokens import Token, is_word
from copydesk.text.units import balance
from copydesk.text.words import STOPS, article_for

_SEPARATORS = (",", ";", ":", "--", "_", "...")


def write(
    tokens: Sequence[Token], outline: Outline, kept: Sequence[int], style: str
) -> list[Token]:
    """Only verbs' forms and "a" or "an" change. No word is added, and none moves."""
    chosen = set(kept)
    chosen |= {i for i in _closing_commas(tokens, outline, kept) if i is not None}
    chosen -= {i for i in kept if tokens[i].key in STOPS}
    if (stop := final_stop(tokens)) is not None and (
        style == "sentence" or tokens[stop].key == "?"
    ):
        chosen.add(stop)
    order = _without_stray_marks(tokens, balance(tokens, sorted(chosen)))
    written = [tokens[i] for i in order]
    for n, i in enumerate(order):
        if outline.form[i] and _may_change(tokens, outline, order, n):
            written[n] = _respelled(tokens[i], in_form(tokens[i].key, outline.form[i]))
        following = next((j for j in order[n + 1 :] if tokens[j].is_word), None)
        if tokens[i].text in ("a", "an", "A", "An") and following and i + 1 not in chosen:
            is_article = tokens[i].text[0] == "a" or n == 0  # Not the letter of "Plan A".
            if is_article and tokens[following].key[0] != "#":
                written[n] = _respelled(tokens[i], article_for(tokens[following].text))
    if len(written) > 1 and written[-1].text == "." and written[-2].text.endswith("."):
        written = written[: -1 if written[-1].clings else None]  # "in the U.S." has its stop.
    return written


def final_stop(tokens: Sequence[Token]) -> int | None:
    for i in reversed(range(len(tokens))):
        if tokens[i].key in STOPS:
            return i
        if is_word(tokens[i].key):
            break
    return None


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


def _respelled(token: Token, text: str) -> Token:
    if text == token.key:
        return token
    is_shouted = token.text.isupper() and len(token.text) > 1
    cased = text.upper() if is_shouted else text.capitalize() if token.text.istitle() else text
    return token._replace(text=cased, key=text)


def _may_change(tokens: Sequence[Token], outline: Outline, order: Sequence[int], n: int) -> bool:
    """Not "has sinks", nor "said it to sink"."""
    if FORMS[outline.form[order[n]]] == "to":
        return n > 0 and tokens[order[n - 1]].key not in ("it", "he", "she", "they")
    helpers = (i for i in order[:n] if outline.parent[i] == order[n])
    return all(role_of(tokens[i].key) is not Role.AUXILIARY for i in helpers)


def _closing_commas(
    tokens: Sequence[Token], outline: Outline, kept: Sequence[int]
) -> list[int | None]:
    """In "Lee, 40, of Oslo, left", the comma after "40" must stay when "of Oslo" goes."""
    parent, found = outline.parent, []
    for comma in kept:
        aside = parent[comma]
        if tokens[comma].key == "," and parent[aside] < comma < aside:
            after = next((i for i in range(aside, len(tokens)) if not _under(outline, i, aside)), 0)
            found.append(after if tokens[after].key == "," else None)
    return found


def _under(outline: Outline, i: int, top: int) -> bool:
    while i != top and outline.parent[i] != i:
        i = outline.parent[i]
    return i == top


def _without_stray_marks(tokens: Sequence[Token], order: Sequence[int]) -> list[int]:
    """A separator stays only between words, and only one."""
    last = max((i for i in order if is_word(tokens[i].key)), default=-1)
    tidy: list[int] = []
    is_open = False
    for i in order:
        if tokens[i].key not in _SEPARATORS:
            tidy.append(i)
            is_open |= is_word(tokens[i].key)
        elif is_open and i < last:
            tidy.append(i)
            is_open = False
    return tidy
