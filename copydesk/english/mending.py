"""The small changes that deleting words calls for: a new first capital, and "a" or "an"."""

from collections.abc import Sequence
from itertools import pairwise

from copydesk.text.tokens import Token
from copydesk.text.words import article_for


def cannot_open(token: Token) -> bool:
    """Whether no sentence can start with the token, as with a comma."""
    return token.clings == "left" or token.key in (",", ";", ":", ".")


def capitalised_like(token: Token, source: Sequence[Token]) -> Token:
    """A plain lower-case word gets a capital if the source's first word has one."""
    capital = next((t.text[0].isupper() for t in source if t.is_word), False)
    plain = token.text.islower() and token.text[0].isalpha() and not {*token.text} & {*"/@."}
    return (
        token._replace(text=token.text[0].upper() + token.text[1:]) if capital and plain else token
    )


def with_articles(tokens: Sequence[Token], kept: Sequence[int]) -> list[Token]:
    """All the tokens, with each kept "a" or "an" made to suit its new neighbour."""
    written = list(tokens)
    for i, following in pairwise(i for i in kept if tokens[i].is_word):
        is_article = tokens[i].text in ("a", "an") or (i == 0 and tokens[i].key in ("a", "an"))
        if is_article and any(token.is_word for token in tokens[i + 1 : following]):
            written[i] = respelled(tokens[i], article_for(tokens[following].text))
    return written


def respelled(token: Token, text: str) -> Token:
    """The token with a new spelling, in its old case: "An", "a" -> "A" """
    if text == token.key:
        return token
    is_shouted = token.text.isupper() and len(token.text) > 1
    cased = text.upper() if is_shouted else text.capitalize() if token.text.istitle() else text
    return token._replace(text=cased, key=text)
