"""Rough roles of English tokens, from closed word lists: enough to guess where phrases meet."""

from enum import IntEnum

from copydesk.english import function_words as words
from copydesk.english.function_words import word_set
from copydesk.text.tokens import Token


class Role(IntEnum):
    """A rough part of speech. Those after VERB are function words and marks."""

    CONTENT = 0
    VERB = 1  # a past form, by its ending, or a verb of saying
    AUXILIARY = 2
    PREPOSITION = 3
    LINK = 4  # opens a clause or a conjunct
    COMMA = 5
    STOP = 6
    DETERMINER = 7
    FUNCTION = 8  # any other word or mark that leans on what follows


OPENS_PHRASE = (Role.PREPOSITION, Role.LINK, Role.COMMA)

_WORDS = {
    Role.VERB: word_set(
        "said says told won took made left became began fell rose lost gave met found"
    ),
    Role.AUXILIARY: words.FINITE_AUXILIARIES | words.NONFINITE_BE | words.CONTRACTED_AUXILIARIES,
    Role.PREPOSITION: words.PREPOSITIONS,
    Role.LINK: words.COORDINATORS
    | words.SUBORDINATORS
    | words.RELATIVE_PRONOUNS
    | word_set("( -- ; :"),
    Role.COMMA: word_set(","),
    Role.STOP: word_set(". ! ?"),
    Role.DETERMINER: words.ARTICLES
    | words.DEMONSTRATIVES
    | words.POSSESSIVES
    | word_set("our my your 's"),
    Role.FUNCTION: words.QUANTIFIERS
    | word_set("he she they we i you not n't never very also $ \" '"),
}
_ROLES = {word: role for role, listed in _WORDS.items() for word in listed}


def role_of(key: str) -> Role:
    """The role of a lower-case token: "of" is a PREPOSITION, "flooded" a VERB, "dam" CONTENT."""
    if key in _ROLES:
        return _ROLES[key]
    return Role.VERB if len(key) > 3 and key.endswith("ed") and key.isalpha() else Role.CONTENT


def is_function_word(key: str) -> bool:
    """Whether a lower-case token is a function word or a mark, and so carries no content."""
    return role_of(key) > Role.VERB


def looks_like_name(token: Token) -> bool:
    """Whether a token has a capital and is no function word: "Lima", but not "The"."""
    return token.text[0].isupper() and not is_function_word(token.key)
