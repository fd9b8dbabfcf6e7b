"""Closed lists of the English words that change what a claim commits to."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = word_set(
    """not n't no never neither nor cannot without none nobody nothing dont doesnt didnt isnt
    wasnt arent werent cant wont hasnt havent hadnt couldnt wouldnt shouldnt mustnt aint"""
)
HEDGES = word_set(
    """allegedly alleged reportedly suspected possibly possible may might could would former
    feared believed thought unconfirmed unverified apparently apparent appears appeared seems
    likely unlikely probably perhaps maybe expected estimated presumed if unless"""
)
DENIALS = word_set(
    """fake false falsely hoax untrue rumor rumors rumour rumours deny denies denied denying
    debunked debunks absurd myth incorrect baseless misinformation fakenews mistake mistaken wrong
    kidding joke satire"""
)
BOUNDS = word_set("least most than about around nearly almost over under up approximately nearer")
SAYING = word_set(
    """say says said saying according report reports reported reporting claim claims claimed tell
    tells told warn warns warned confirm confirms confirmed announce announces announced allege
    alleges insist insists insisted"""
)
# Alone before a colon or after a dash, these attribute: "Dam is safe - officials".
SPEAKERS = word_set(
    """police official officials authorities source sources witness witnesses minister ministry
    government govt mayor governor spokesman spokeswoman spokesperson sheriff army military agency
    expert experts coroner medics rescuers firefighters hospital media study president chief
    report reports guard navy department office bureau embassy commander investigators prosecutor
    prosecutors doctors scientists forecasters analysts lawyer radio cops rebels cross utility
    family"""
)
# A sentence that opens with one of these points to news, and tells none.
TEASERS = word_set("watch see read click follow check look listen join view retweet share")
PERSONAL = word_set("i im me my we us our you your")
PRONOUNS = ("it", "he", "she", "they", "its", "his", "her", "their")
# What a post calls itself, and no part of its news.
LABELS = word_set(
    """breaking news update updated updates video videos photo photos pic pics watch live latest
    developing icymi rt pls please via raw exclusive urgent new now just in more top story alert
    look gallery pictures blog post the"""
)
# Whatever a word of these lists hangs on in an outline, it says something else without the word.
DOUBTING = word_set(
    """deny denies denied denying doubt doubts doubted dispute disputes disputed refute refutes
    refuted dismiss dismisses dismissed reject rejects rejected claim claims claimed allege alleges
    accuse accuses accused suspect suspects believe believes rumored rumoured"""
)
LIMITING = word_set(
    """falsely wrongly wrongfully mistakenly supposedly purportedly ostensibly seemingly presumably
    potentially arguably almost nearly barely hardly scarcely rarely seldom fake false bogus
    purported ostensible claimed supposed so-called would-be attempted deputy vice"""
)
# These say that a claim holds only in part, or only at times. They cast no doubt on it.
PARTIAL = word_set(
    """virtually practically effectively essentially largely mostly mainly primarily partly
    partially partial usually typically sometimes occasionally temporarily tentatively formerly
    perceived presumptive only"""
)
QUALIFIERS = NEGATIONS | HEDGES | LIMITING
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
