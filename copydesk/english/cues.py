"""Closed lists of the English words that change what a claim commits to."""

from calendar import day_name

from copydesk.english.function_words import CONDITIONS, FINITE_AUXILIARIES, word_set


def _with_endings(verbs: str) -> frozenset[str]:
    """Regular verbs in the present and the past: "deny" -> deny, denies, denied."""
    forms = set()
    for verb in verbs.split():
        stem = verb[:-1] + "i" if verb.endswith("y") else verb.removesuffix("e")
        present = stem + "es" if verb.endswith(("y", "s")) else verb + "s"
        forms |= {verb, present, stem + "ed"}
    return frozenset(forms)


# Posts leave the apostrophe out: "didnt".
NEGATIONS = word_set("not n't no never neither nor cannot without none nobody nothing aint") | {
    verb + "nt" for verb in FINITE_AUXILIARIES
}
HEDGES = CONDITIONS | word_set(
    """allegedly alleged reportedly suspected possibly possible may might could would former
    feared believed thought unconfirmed unverified apparently apparent appears appeared seems
    likely unlikely probably perhaps maybe expected estimated presumed"""
)
# The word after one of these says something else without it: "nearly over", "fake doctor".
LIMITING = word_set(
    """falsely wrongly wrongfully mistakenly supposedly purportedly ostensibly seemingly presumably
    potentially arguably almost nearly barely hardly scarcely rarely seldom fake false bogus
    purported ostensible claimed supposed so-called would-be attempted deputy vice"""
)
# No shortening may keep a claim and lose one of these.
QUALIFIERS = NEGATIONS | HEDGES | LIMITING
# These say that a claim holds only in part, or only at times. They cast no doubt on it.
PARTIAL = word_set(
    """virtually practically effectively essentially largely mostly mainly primarily partly
    partially partial usually typically sometimes occasionally temporarily tentatively formerly
    perceived presumptive only"""
)
# Before a number, these make it a bound or an estimate.
BOUNDS = word_set("least most than about around nearly almost over under up approximately nearer")
# Modifiers that pick out another thing, or another amount, than the bare word does.
SELECTING = word_set(
    """few little many much several other another same such last next ago half ex acting assistant
    interim potential proposed planned failed future mock accused reported rumored rumoured too so
    as enough longer yet accidentally per except instead rather pending away back down off out
    ahead here there"""
)
# "Ms. Lee" is not "Lee".
PART_OF_A_NAME = word_set("ms mrs miss lady lord prince princess st saint")

# These call a report untrue.
DENIALS = _with_endings("deny debunk") | word_set(
    """fake false falsely hoax untrue denying myth incorrect baseless misinformation fakenews
    rumor rumors rumour rumours mistake mistaken wrong kidding joke satire"""
)
# What follows one of these verbs is not the writer's own claim.
DOUBTING = {"denying"} | _with_endings(
    "deny doubt dispute refute dismiss reject claim allege accuse suspect believe rumor rumour"
)
# With a negation, these deny what follows them: "no evidence that".
EVIDENCE = word_set("evidence sign signs proof true reports claims") | _with_endings("deny")

SAYING = _with_endings("report claim warn confirm announce insist") | word_set(
    "say says said saying according reporting tell tells told allege alleges"
)
# Verbs, as lemmas, that pass news on without doubting it. The first kind also vouch for it.
VOUCHING = word_set("announce confirm reveal show disclose admit acknowledge concede find")
REPORTING = VOUCHING | word_set("say tell report state add note write learn explain declare quote")

# Those whom news cites. A party's word is only its side of the story.
PARTIES = word_set("prosecutor prosecutors lawyer rebels")
LEADERS = word_set("president chief minister governor mayor family")
NEUTRAL_SOURCES = word_set(
    """police official officials authorities source sources witness witnesses ministry government
    govt spokesman spokeswoman spokesperson sheriff army military agency expert experts coroner
    medics rescuers firefighters hospital media study report reports guard navy department office
    bureau embassy commander investigators doctors scientists forecasters analysts radio cops cross
    utility"""
)
SPEAKERS = PARTIES | LEADERS | NEUTRAL_SOURCES
PARTISANS = PARTIES | word_set(
    "lawyers attorney attorneys critic critics opponents supporters activists campaigners"
)

WEEKDAYS = frozenset(day.lower() for day in day_name)
DAYS = WEEKDAYS | word_set("today yesterday tomorrow tonight")
