"""What users get from the shipped rewriter. All the tweets are made up."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import copydesk
from copydesk.news import restyle
from tests.support import examples

pytestmark = pytest.mark.slow
KNOWN_FAULT = pytest.mark.xfail(reason="among the limits in the model's card")


def news(tweet):
    return copydesk.restyle(tweet)[0]


@pytest.mark.parametrize(
    ("tweet", "kept", "absent"),
    [
        ("Dam bursts - Daily NewsDam bursts &amp;#039;…", "dam burst", r"&|039|burst.*burst"),
        (
            "RT @jo: BREAKING: Gunman kills 3, police say http://x.example #news",
            "A gunman",
            "@|#|:",
        ),
        ("MAN DIES AFTER BUS HITS WALL IN #PortMoresby", "bus hit a wall in Port Moresby", None),
        ("Govt Evacuates 1,204 Ppl From Zhyrkavel", "1,204 people from Zhyrkavel", "Govt"),
        ("No deaths so far", "[Nn]o deaths", None),
        ("Plant will shut if talks fail", r"will shut if (the )?talks fail\.", None),
        ("St. Louis won 4-1 after 2 1/2 hours", r"St\. Louis won 4-1( after 2 1/2 hours)?\.", None),
        ("River level rises to 12", "to 12", "people"),
        ("Driver allegedly fled crash scene", "allegedly fled", None),
        ("50 dead in blast. Unconfirmed", "50 .*[Uu]nconfirmed", None),
        ("Two dead as #cyclonefani makes landfall", "[Cc]yclone Fani ma(de|kes) landfall", None),
        ("Cancelled: Tsunami warning for the coast of Chile", "cancell?ed", None),
        ("Russia: Ukraine shot down the passenger plane", "Russia said", "in Russia"),
        ("Kelvarra: 3 dead in flood", "Kelvarra", "said"),
        ("Philippines: 3 dead in flood", "Philippines", "said"),
        ("Captain abandoned the ferry, survivors allege", "survivors (allege|said)", None),
        ("Police: Smith shot Jones in Leeds", "Smith shot Jones in Leeds", None),
        ("Fire on W 42nd St injures 3", "W(est)? 42nd St", None),
        ("Fire in Main St. homes, St. Louis police say", r"St\. Louis police", None),
        ("WHO Says Ebola Kills 20 In Congo", "WHO sa", None),
        ("1 dead in Leeds fire", "1 .*dead", "people"),
        ("Live ammunition used on protesters in Cairo", "[Ll]ive ammunition", None),
        ("Watch issued for tornadoes in Oklahoma", "[Ww]atch .*issued", None),
        ("Two hurt in crash in Leeds", "in Leeds", None),
        ("Route 66 closed after flood", "Route 66 ", "people"),
        ("Fire at Dhaka factory leaves 112 dead", "Dhaka factory left 112", None),
        ("Up to 40 missing in Velmora - Red Cross", "Red Cross", None),
        ("Ebola cases top 10,000: WHO", "WHO", None),
        ("@RedCross sends 2,000 blankets to Lima", "Red Cross (has )?sent", None),
        ("Schools reopen Tuesday", "reopen ", None),
        ("Unconfirmed: 2nd explosion heard near airport", "unconfirmed|reportedly", None),
        ("1 killed in Leeds fire", "1 person was killed", None),
        ("Tornado hits Garton school", "tornado hit", None),
        ("Bus driver survived", "driver survived", None),
        ("Cops say driver wasn't drunk", "wasn't drunk", None),
        ("6.1 quake hits Peru, no tsunami warning issued #earthquake", r"issued\.", None),
        ("Crash kills 9: #pennystocks #stocks", "killed 9", "stocks"),
    ],
)
def test_hard_tweets(tweet, kept, absent):
    assert re.search(kept, news(tweet), re.IGNORECASE * kept.islower())
    assert absent is None or not re.search(absent, news(tweet))


@pytest.mark.parametrize(
    ("tweet", "truth"),
    [
        ("Ferry sinks, killing 1… http://x.example/1", r"^\D*$"),
        ("Bigger quake tonight: message is fake", "fake|false"),
        ("@user says the bridge is shut", "^(?!.*[Uu]ser)"),
        ("The blaze is out", "out"),
        ("Toll nearer 300, not 900", "nearer 300, not 900"),
        ("Nguyen Thi Thu killed in Ft Collins flood", "Nguyen Thi Thu .*Ft Collins"),
        pytest.param(
            "Bird flu kills 3,000 in Iowa poultry farm", "3,000(?! people)", marks=KNOWN_FAULT
        ),
        pytest.param("Flood kills 3 - Kelvarra", "Kelvarra(?! said)", marks=KNOWN_FAULT),
        ("The mayor's former aide was jailed", "mayor's former aide"),
        ("Turnout fell from 9% to 4%", "from 9% to 4%"),
        ("Evacuation ordered for Zone A in #COflood", "Zone A"),
        ("Coroner lowers count to 40", "lowered.* 40(?! people)"),
        ("Worst case: 5,000 dead and the city under water", "[Ww]orst"),
        ("Bridge has collapsed, 12 dead. Just kidding", "kidding"),
        ("Plant will shut - if talks with the union fail this week", "[Ii]f .*fail"),
        ("Hurricane hits Florida tomorrow", "will|hits"),
        ("Well water 🚫 fit to drink in Oban", "not"),
        ("❌ 80 dead in Oban blast", "not|false"),
        ("Oban blast kills 80 #fakenews", "fake|false"),
    ],
)
def test_a_treacherous_tweet_is_told_truly_or_left_out(tweet, truth):
    assert not (text := news(tweet)) or re.search(truth, text)


def test_a_tweet_with_no_fact_gives_nothing():
    tweets = [
        "",
        "Was the pilot drunk?",
        "Did the dam burst in Lima",
        "Hay varios heridos en la ciudad",
    ]
    assert copydesk.restyle(tweets) == [""] * 4
    assert copydesk.write(tweets) == copydesk.write([]) == copydesk.merge([]) == ""


def test_a_tweet_is_the_same_alone_and_among_others():
    tweets = ["Floods kill 12 in Peru", "Crews rescue 3 from roof nr Ica - police", "Road shut"] * 2
    assert copydesk.restyle(tweets) == list(map(news, tweets))


def test_a_repeated_fact_is_told_once():
    tweets = ["Quake kills 12 in Peru", "RT @jo: Strong earthquake kills 12 in Peru #quake"] * 3
    paragraph = copydesk.write([*tweets, "3k homeless", "3,000 homeless"])
    assert (
        copydesk.write(["Bridge collapse kills 6", "6 dead after bridge collapse"]).count("6") == 1
    )
    assert (paragraph.count("12"), paragraph.count("homeless")) == (1, 1)


@pytest.mark.parametrize(
    ("tweets", "words"),
    [
        (
            ["Fire destroys school in Lima", "Fire destroys hospital in Lima"],
            ["school", "hospital"],
        ),
        (["Mayor killed in blast", "Mayor's driver killed in blast"], ["driver", "ayor was"]),
        (["Lima crash: driver held", "Quito crash: driver held"], ["Lima", "Quito"]),
    ],
)
def test_a_new_fact_is_no_repeat(tweets, words):
    assert all(word in copydesk.write(tweets) for word in words)


def test_a_later_figure_replaces_an_earlier():
    paragraph = copydesk.write(["Flood kills 12 in Peru", "Flood kills 40 in Peru"])
    assert "40" in paragraph and "12" not in paragraph


@pytest.mark.parametrize("order", [1, -1])
def test_what_another_post_debunks_is_not_asserted(order):
    tweets = ["The Orvane dam has burst", "Police say reports that the Orvane dam burst are false"]
    paragraph = copydesk.write(tweets[::order])
    assert "false" in paragraph and paragraph.count("burst") == 1


@pytest.mark.parametrize(
    ("earlier", "later", "kept", "gone"),
    [
        ("Main bridge in Lima closed", "Main bridge in Lima reopened", "reopened", "closed"),
        ("Dam is safe, officials say", "Dam is not safe, officials say", "not safe", "is safe"),
    ],
)
def test_a_later_state_replaces_an_earlier(earlier, later, kept, gone):
    paragraph = copydesk.write([earlier, later])
    assert kept in paragraph and gone not in paragraph


def test_an_expired_status_goes():
    paragraph = copydesk.write(["No deaths so far in Lima fire", "Four dead in Lima fire"])
    assert "Four" in paragraph and "so far" not in paragraph


def test_a_subgroup_or_another_place_is_no_conflict():
    for tweets in (
        ["Quake kills 20 in Peru", "Quake kills 35 in Japan"],
        ["30 killed in Lima blast", "2 children among the dead in Lima blast"],
    ):
        assert re.findall(r"\d+", copydesk.write(tweets)) == re.findall(r"\d+", str(tweets))


def test_related_sentences_merge_and_another_stays_apart():
    lines = ["Ana Ruiz won gold.", "She flew home.", "Ministers met in Oslo."]
    assert re.fullmatch(
        r"Ana Ruiz won gold.* flew home\. Ministers met in Oslo\.", copydesk.merge(lines)
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["A bus hit a wall in Lima.", "Inflation slowed in Sweden last year."],
        ["Police said the driver was drunk.", "The driver left the scene."],
        ["The storm may hit Florida.", "It killed 3 people in Cuba."],
        ["WHO said yes.", "He said: “It’s over…”"],
        ["The flood killed 42 people.", "The flood killed 40 people."],
    ],
)
def test_what_must_not_be_fused_stays_as_it_was(lines):
    assert copydesk.merge(lines) == " ".join(lines)


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (["A man was killed.", "A man was arrested."], "man was killed.*man was arrested"),
        (["Russia attacked Ukraine.", "Ukraine attacked Russia."], "Ukraine.*attacked Russia"),
        (["The firm hired 20 in Leeds.", "The firm hired 20 in York."], "Leeds.*hired 20 in York"),
        (["Nobody was hurt.", "Nobody was evacuated."], "hurt.*[Nn]obody was evacuated"),
        (["Maria called her sister.", "She was trapped."], "[Ss]he was trapped"),
        (["A train derailed in Spain.", "Trains collided in Bern."], "[Tt]rains collided"),
        (["The truck hit a wall.", "It collapsed."], "[Ii]t collapsed"),
        (["He won the race.", "She won the race."], "He won.*[Ss]he won"),
        (["Smith was born in Leeds.", "Smith's father was a miner."], "^Smith was born"),
        (["The soldier was killed.", "The soldier killed three rebels."], "killed three"),
    ],
)
def test_a_merge_keeps_who_did_what(lines, kept):
    assert re.search(kept, copydesk.merge(lines))


def test_any_number_of_tweets_keeps_every_figure():
    tweets = [f"Storm destroys {n} homes in district {n + 500}" for n in range(20, 90)]
    assert set(re.findall(r"\d+", copydesk.write(tweets))) == set(re.findall(r"\d+", str(tweets)))


def test_news_becomes_a_tweet():
    sentence = "At least six people were killed when a bus hit a wall in Lima."
    tweet = copydesk.restyle(sentence, to="tweet")[0]
    assert re.fullmatch("At least six (people )?killed when bus hits wall in #?Lima", tweet)


def test_a_faulty_candidate_gives_way_and_with_none_sound_the_post_is_left_out(monkeypatch):
    model, post = copydesk.load("write"), ["Floods kill 12 in Peru"]
    (first,) = restyle.to_news(model, post)
    monkeypatch.setattr(
        restyle, "prose_faults", lambda _, text: ["is first"] * (text == first.text)
    )
    (later,) = restyle.to_news(model, post)
    assert (later.outcome, later.faults) == ("later candidate", ("is first",))
    assert later.text != first.text and "12" in later.text
    monkeypatch.setattr(restyle, "prose_faults", lambda *_: ["is wrong"])
    assert restyle.to_news(model, post)[0].left_out == "unclear"


def test_a_stored_rewriter_still_writes():
    folder, tweet = Path(__file__).parents[1] / "models/format1/writer", "ferry sinks off Oban"
    assert copydesk.write([tweet, tweet], model=folder)
    assert copydesk.merge(["A ferry sank.", "It was old."], model=folder)
    assert all(copydesk.restyle(tweet, to, folder)[0] for to in ("news", "tweet"))


PARTS = """flood kills hits dead is not Peru police say the in and 12 3k 4.5 : - , . ? ( ) " …
    #Lima #rain @jo_b RT She it who ppl 😱""".split()


@examples(0.4)
@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=12).map(" ".join), max_size=4))
def test_no_number_is_ever_invented(tweets):
    given_numbers = set(re.findall(r"\d+", " ".join(tweets)))
    for text in (
        copydesk.write(tweets),
        copydesk.merge(tweets),
        *copydesk.restyle(tweets, "tweet"),
    ):
        assert set(re.findall(r"\d+", text)) <= given_numbers


def test_bad_calls_are_named():
    with pytest.raises(copydesk.InputError, match="cannot rewrite"):
        copydesk.write(["4 dead"], model="dae")
    with pytest.raises(copydesk.InputError, match="news or tweet"):
        copydesk.restyle(["4 dead"], to="poem")
    with pytest.raises(TypeError, match=r"tweets\[1\]"):
        copydesk.write(["4 dead", None])
