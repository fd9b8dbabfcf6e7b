"""The words by which a report knows a disaster, its harm and the response to it."""

from copydesk.text import cues
from copydesk.text.cues import word_set

_KINDS = {
    "earthquake": "earthquake earthquakes quake quakes tremor tremors temblor",
    "tsunami": "tsunami",
    "flood": "flood floods flooding flooded floodwater floodwaters",
    "fire": "fire fires wildfire wildfires bushfire bushfires blaze inferno",
    "storm": "storm storms typhoon hurricane cyclone superstorm supertyphoon blizzard",
    "tornado": "tornado tornadoes tornados twister",
    "landslide": "landslide landslides mudslide mudslides avalanche",
    "eruption": "eruption erupts erupted volcano",
    "crash": "crash crashes crashed derail derails derailed derailment wreck collision collide",
    "sinking": "sinks sank sinking sunk capsizes capsized capsize shipwreck",
    "explosion": "explosion explosions explodes exploded blast blasts bomb bombs bombing bombings",
    "shooting": "shooting shootings gunman gunmen shooter gunfire siege hostage hostages",
    "collapse": "collapse collapses collapsed bursts burst",
    "stabbing": "stabbing stabbings stabbed knifeman",
    "bombardment": "airstrike airstrikes shelling bombardment",
    "stampede": "stampede",
    "spill": "spill leak",
    "outbreak": "outbreak epidemic pandemic",
    "drought": "drought famine heatwave",
    "haze": "haze smog",
    "meteor": "meteor meteorite",
}
KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
KINDS = frozenset(_KINDS)


_SPELLED = "second third fourth fifth sixth seventh eighth ninth tenth".split()
ORDINALS = {f"{n}th": n for n in range(4, 21)} | {word: n for n, word in enumerate(_SPELLED, 2)}
TALLIES = ("dead", "injured", "missing", "displaced", "evacuated", "homes")
COUNTS = word_set("homes houses buildings structures")
DYING = word_set("drowned drown drowns perished bodies fatality")
REVISING = word_set(
    """lowers lowered lower revises revised revise corrects corrected correction downgraded drops
    dropped falls fell reduced reduces nearer"""
)
STRIKING = word_set(
    """hit hits strikes struck rocks rocked shakes shook slams slammed batters battered landfall
    crashes crashed derails derailed sinks sank capsizes capsized explodes exploded erupts erupted
    collapses collapsed bursts rages raging burns burning spreads sweeps swept rips ripped tears
    tore inundate inundates inundated swamp swamps swamped paralyse engulfs destroys"""
)
DAMAGE = word_set(
    """destroyed destroys destroy damaged damages damage flattened flattens levels leveled levelled
    collapsed collapses toppled topples burned burnt gutted submerged inundated swept wrecked rubble
    ruined outage outages blackout trapped stranded injured injures hurt wounded missing homeless
    displaced evacuated evacuate evacuation evacuations flee fled"""
)
RESPONSE = word_set(
    """rescue rescued rescuers search survivors recovered aid relief shelter shelters supplies
    troops navy army crews firefighters emergency declared declares calamity curfew closed closes
    shut reopen reopens reopened restored resume resumes suspended suspends cancelled canceled
    contained containment out warning warns lifted recede recedes receding aftershock aftershocks
    investigation investigators inquiry probe arrest arrests arrested charged detained custody
    court cause identified named funeral funerals mourning visit visits hospital cleanup
    rebuild rebuilding"""
)
AUTHORITIES = (
    cues.SPEAKERS | word_set("un u.n. premier council service ndrrmc fema fbi examiner")
) - word_set(
    "source sources witness witnesses media study report reports radio rebels lawyer family expert"
)
# Where one of these stands, "crash", "landslide" or "on fire" is a figure of speech, or a test.
FIGURATIVE = word_set(
    """stock stocks shares dow nasdaq bitcoin investors election elections seats vote votes voters
    tories poll polls game match season playoffs points win wins victory defeat album
    song mixtape movie drill drills exercise simulated simulation mock"""
)
# What ends each state of affairs, by their roots.
ENDED_BY = {
    **dict.fromkeys(["close", "shut", "suspend"], ("reopen", "resum", "restor")),
    **dict.fromkeys(["alert", "curfew", "advisori"], ("lift", "cancel")),
    **dict.fromkeys(["missing", "trap", "strand"], ("aliv", "safe", "freed")),
}
# A sentence with one of these points elsewhere, appeals, jokes or abuses.
UNFIT = word_set(
    """video videos photo photos pic pics picture pictures footage gallery image images watch click
    link map maps webcam stream livestream coverage blog story stories article retweet rt tweet
    tweets twitter facebook instagram youtube subscribe follow details here donate please pls plz
    pray prayer prayers praying rip thoughts god bless omg omfg wow wtf smh lol lmao lmfao haha
    hahaha jk damn hell shit fuck fucking fucked crap ass bitch bastard bastards idiot idiots moron
    morons stupid scum sad sadly awful terrible horrible crazy hoping deserve deserves deserved
    karma useless corrupt clown clowns incompetent pathetic disgusting liar liars crooks
    dumb glad losers trash should thank thanks how why what"""
)
