"""The closed classes of English words, in lower case and split as the tokenizer splits them."""


def word_set(words: str) -> frozenset[str]:
    """The words of a list that is written with spaces between them."""
    return frozenset(words.split())


ARTICLES = word_set("a an the")
DEMONSTRATIVES = word_set("this these those")
THIRD_PERSON = word_set("it he she they")
POSSESSIVES = word_set("its his her their")
PRONOUNS = THIRD_PERSON | POSSESSIVES
# The writer and the reader, whom a newspaper mentions only in a quotation.
PERSONAL = word_set("i im me my we us our you your")
RELATIVE_PRONOUNS = word_set("who whom whose which")
# Those that can be the subject of their clause: "the dam that burst".
RELATIVE_SUBJECTS = word_set("who which that")
# These name nothing without the clause after them: "those who left".
PLACEHOLDERS = word_set("all those one ones thing things something anything everything way anyone")

FINITE_BE = word_set("is are was were")
NONFINITE_BE = word_set("be been being")
HAVE = word_set("has have had")
# Those that can take "n't". "ca" and "wo" are what is left of "can't" and "won't".
FINITE_AUXILIARIES = (
    FINITE_BE | HAVE | word_set("do does did will would can could may might must should ca wo")
)
CONTRACTED_AUXILIARIES = word_set("'re 've 'll 'd 'm")

PREPOSITIONS = word_set(
    """of in on at by for from with without into onto over under near between among during against
    through across about around amid despite outside inside within along behind toward towards via
    per including following according than"""
)
COORDINATORS = word_set("and or but")
# A claim without its condition is another claim.
CONDITIONS = word_set("if unless")
# These too can open a clause that limits a claim, but only a parse tells when they do.
LIMITING_LINKS = CONDITIONS | word_set("until whether provided providing assuming once should")
OF_TIME = word_set("when while after as")
SUBORDINATORS = (
    CONDITIONS
    | OF_TIME
    | word_set("to that where before because although though since until whether")
)
QUANTIFIERS = word_set("no some any each every both such more most least")
