"""Rough roles of English tokens, from closed word lists: enough to guess where phrases meet."""

from enum import IntEnum


class Role(IntEnum):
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
    Role.VERB: "said says told won took made left became began fell rose lost gave met found",
    Role.AUXILIARY: """is are was were be been being has have had will would can could may might
        must should do does did ca wo 're 've 'll 'd 'm""",
    Role.PREPOSITION: """of in on at by for from with without into onto over under near between
        among during against through across about around amid despite outside inside within along
        behind toward towards via per including following according than""",
    Role.LINK: """and or but to that who which whose whom where when while after before as because
        if although though since until unless whether ( -- ; :""",
    Role.COMMA: ",",
    Role.STOP: ". ! ?",
    Role.DETERMINER: "the a an this these those his her its their our my your 's",
    Role.FUNCTION: """he she they we i you not n't no never some any each every both such more most
        least very also $ \" '""",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


def role_of(key: str) -> Role:
    if key in _ROLES:
        return _ROLES[key]
    return Role.VERB if len(key) > 3 and key.endswith("ed") and key.isalpha() else Role.CONTENT
