"""The counting, with a stand-in for the editor."""

import json
import random
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import InputError
from copydesk.briefing.sampling import BUDGET
from copydesk.briefing.wordings import fold, voices
from copydesk.english.posts.reader import Reader
from copydesk.news.sources import actor, credits, speakers
from copydesk.pages.brief_text import brief_text
from copydesk.text.exports import Posted
from tests.briefing.stand_in import START, StandIn, briefed, stamped

LINK = "http://x.example/1"
FLOOD = ["A flood hit Orvane", "A flash flood hit Orvane after heavy rain"]
EVENT = [
    *FLOOD,
    "4 dead in the Orvane flood, police said",
    "The Orvane bridge is closed",
    "A blocked drain caused the Orvane flood, officials said",
    "Great coffee this morning",
    "200 feared dead in Orvane",
    "A bus crashed in Portugal with 31 dead",
    "14 dead in the Orvane flood, officials said",
    "Orvane mourns 14 dead",
    "30 missing in Orvane, police said",
    "The Orvane bridge has reopened",
    "The army sent boats to Orvane",
]
FILLERS = """river valley morning evening village market harbour station school farm street square
    church garden forest meadow island castle office museum""".split()


def table(report):
    return {figure.measure: figure.value for figure in report.figures}


def result(report):
    return [s.dated for s in report.sentences], table(report), report.history


def crowd(count):
    """So many wordings of a few well-supported facts, in order."""
    rng = random.Random(0)
    facts = [
        "A flash flood hit Orvane after heavy rain",
        "The Orvane highway is closed by the flood",
        "9 dead in the Orvane flood",
        "The flood destroyed the Orvane hospital",
        "55 dead in the Orvane flood",
        "The army sent rescue boats to the Orvane flood",
    ]
    own = [facts[i * len(facts) // count] for i in range(count)]
    return [f"{text} http://x.example/1 {' '.join(rng.sample(FILLERS, 3))}" for text in own]


@pytest.mark.parametrize(
    ("posts", "dead"),
    [
        (["4 dead", "14 dead"], 14),
        (["42 dead", "12 dead"], 42),
        (["42 dead, police said", "The coroner lowered it to 40 dead"], 40),
        (["42 dead, police said", "40 dead"], 42),
        (["42 dead, police said", "2 dead in a car, police said"], 42),
        (["12 dead, police said", "40 dead", "Now 40 are dead", "Sadly 40 people dead"], 12),
        (["40 dead", "Now 40 are dead", ("OrvaneNews", "12 dead")], 12),
        (["12 dead, police said", "RT @OrvaneNews: 15 dead"], 15),
        (["12 dead, police said", "RT @jo: 15 dead"], 12),
        (["4 dead, police said", "14 dead, police said", "RT @DailyNews: Sadly 4 dead"], 14),
        (["12 dead, police said", "14 dead, police said", "12 dead, the coroner said"], 12),
        (["80 dead, police said", "4,000 dead, officials said"], 80),
        (["7 dead", "Now 7 are dead", *["RT @bot: 70 dead"] * 50], 7),
        (["30 dead", "45 children dead"], 30),
        (["6 dead", "A flood left 900 dead in 2015, officials said"], 6),
        (["8 dead", "90 dead in Kenya, police said"], 8),
        (["8 dead", "Syrian raids left 90 dead in Aleppo, police said"], 8),
        (["6 dead", "500 feared dead, officials said"], 6),
        (["5 dead, police said", "50 dead, officials said", "50 dead is false, police said"], 5),
        (["6 dead", "500 feared dead", "Some 500 feared dead", "RT @DailyNews: 500 dead"], 6),
        (["6 dead", "50 feared dead", "Some 50 feared dead", "50 dead, police said"], 50),
        (["55 dead, police said", "55 dead is false"], 55),
        (["5 dead", "50 dead is false, police said", "50 dead"], 5),
        (["50 dead is false, police said", "50 dead, the coroner said"], 50),
        (["900 dead, police said", "1.200 dead, police said"], 1200),
        (["Dozens dead", "3k dead"], 3000),
        (["12 dead, police said", f"14 dead {LINK}", f"Now 14 are dead {LINK}"], 14),
        (["12 dead, police said", f"14 dead {LINK}", "Now 14 are dead"], 12),
        (["12 dead, police said", f"40 dead {LINK}", f"Now 40 are dead {LINK}"], 12),
        (
            ["80 dead, police said", "9,000 feared dead, police said", "4,000 dead, police said"],
            4000,
        ),
    ],
)
def test_the_figure_that_stands(posts, dead):
    report = briefed(FLOOD + posts)
    assert table(report) == {"dead": dead}
    assert report.sentences[1].sources[0] in report.figures[0].sources


def test_the_parts_of_a_report():
    report = briefed(EVENT)
    assert [s.dated for s in report.sentences] == [
        "A flood hit Orvane (first reported 14 March 2031, 08:00 UTC).",
        "14 dead in the Orvane flood, officials said (as of 14 March, 09:20 UTC).",
        "The Orvane bridge has reopened (as of 14 March, 09:50 UTC).",
        "A blocked drain caused the Orvane flood, officials said.",
        "The army sent boats to Orvane.",
    ]
    history = [(figure.value, figure.status) for figure in report.sentences[1].history]
    assert history == [(4, "earlier"), (200, "feared"), (14, "latest")]
    dead, missing = json.loads(json.dumps(report.as_json()))["figures"]
    assert (dead["value"], dead["time"], dead["given_by"]) == (
        14,
        "2031-03-14T09:20:00+00:00",
        "officials",
    )
    assert [post["row"] for post in dead["sources"]] == [9, 10]
    assert (missing["measure"], missing["value"]) == ("missing", 30)


@pytest.mark.parametrize("ceiling", range(1, 6))
def test_the_count_of_sentences_is_a_ceiling(ceiling):
    report = briefed(EVENT, ceiling)
    assert len(report.sentences) == ceiling
    assert "14 dead" in report.text


def test_a_figure_keeps_its_bound_and_its_doubt():
    report = briefed([*FLOOD, "At least 1.200 dead", "More than 2 lakh feared missing"])
    assert [f.written for f in report.figures] == ["at least 1,200", "more than 200,000 feared"]
    assert "1,200" in report.text


@pytest.mark.parametrize(
    ("post", "written"),
    [
        ("More than 50 injured and 5 dead", "5"),
        ("Fewer than 10 dead", "fewer than 10"),
        ("No more than 10 dead", "no more than 10"),
    ],
)
def test_a_figure_has_its_own_whole_bound(post, written):
    assert briefed([*FLOOD, post]).figures[0].written == written


def test_a_lead_too_long_for_the_ceiling_leaves_the_toll():
    posts = ["A flood hit Orvane. It left 9 dead", "9 dead in Orvane, police said"]
    assert briefed(posts, 1).text == "9 dead in Orvane, police said."


def test_the_body_is_composed():
    desk = StandIn()
    desk.compose = lambda drafts: [
        d._replace(text=d.text.replace("to Orvane", "there")) for d in drafts
    ]
    assert "boats there" in briefed(EVENT, desk=desk).text


def test_a_conflict_is_shown():
    report = briefed([*FLOOD, "12 dead, police said", "40 dead", "Sadly 40 people dead"])
    assert "40" not in report.text
    assert "unconfirmed" in report.sentences[1].dated
    assert "Dead, later but unconfirmed: 40 (2 posts)." in brief_text(report)


@pytest.mark.parametrize(
    ("posts", "gone"),
    [
        (["The Orvane road is closed", "The Orvane road has reopened"], "is closed"),
        (["8 hikers missing", "The hikers were found"], "8 hikers"),
        (["The Orvane dam burst", "Police said a dam burst is false"], "Orvane dam"),
        (["Police said a dam burst is false", "The Orvane dam burst"], "Orvane dam"),
        (["Dozens dead as homes collapsed", "63 dead"], "Dozens"),
    ],
)
def test_what_is_overtaken_or_debunked_goes(posts, gone):
    report = briefed(FLOOD + posts)
    assert gone not in " ".join([report.text, *(topic.text for topic in report.topics)])
    assert "missing" not in table(report)
    assert len(report.sentences) == 2


def test_another_incident_is_named_and_its_subject_gives_it():
    bus = ["A bus crashed in Tolima", "24 dead on the Tolima bus", "31 dead on the bus"]
    posts = [*FLOOD, "2 dead in Orvane", *bus, "RT @jo: A bus crashed in Tolima"]
    report = briefed(posts)
    assert [figure.value for figure in report.history] == [2]
    (other,) = report.other_incidents
    assert (other.posts, other.about) == (4, "Tolima")
    assert "31 dead" in other.text and "--about Tolima" in brief_text(report)
    assert "Orvane" not in briefed(posts, about=other.about).text


def test_a_lone_post_that_names_only_something_else_stays_out():
    assert "Nora" not in briefed([*FLOOD, "Hurricane Nora destroyed a pier"]).text


def test_a_subject_finds_a_longer_word():
    assert briefed(["An earthquake struck Orvane"], about="quake").sentences
    assert "subject" in briefed(FLOOD, about="quake").notice


def test_until():
    assert table(briefed(EVENT, until=START + timedelta(minutes=25))) == {"dead": 4}
    early = briefed(EVENT, until=START - timedelta(days=1))
    assert brief_text(early) == "No post is that early: the first is from 2031-03-14 08:00 UTC."
    with pytest.raises(InputError, match="time stamps"):
        briefed([Posted(FLOOD[0], 1)], until=START)


@pytest.mark.parametrize("posts", [[], [""], ["Great coffee this morning"], ["?"], ["http://a.b"]])
def test_no_disaster_is_a_message(posts):
    assert "No disaster" in brief_text(briefed(posts))


def test_every_post_is_accounted_for():
    report = briefed([*EVENT, f"RT @jo: {FLOOD[0]}", "Una inundación golpea la ciudad esta noche"])
    counts = list(report.stages.values())
    assert counts == sorted(counts, reverse=True)
    assert [stage.posts for stage in report.left_out[:4]] == [1, 1, 1, 1]
    assert sum(stage.posts for stage in report.left_out) + counts[-1] == counts[0]
    assert sum(sum(topic.posts) for topic in report.topics) == len(EVENT) - 1


def test_copies_fold_and_a_denial_does_not():
    text = (
        "The Bogot\u00e1 dam burst this morning after a week of heavy rain across the whole valley"
    )
    copies = [
        f"RT @a: {text[:50]}…",
        f"{text} #dam http://x.example",
        text.replace("\u00e1", "a\u0301"),
    ]
    others = [f"{text}, is a hoax", f"Wow RT @a: {text}"]
    wordings = fold(stamped([text, *copies, *others]), Reader.load().classifier)
    assert [sorted(wording.copies) for wording in wordings] == [[1, 2, 3], [], []]
    assert voices(wordings) == 1


def test_one_author_is_one_voice():
    assert briefed([*FLOOD, ("jo", "9 dead"), ("jo", "Sadly 9 dead")]).figures[0].wordings == 1


def test_where_a_source_is_named():
    post = Posted(
        "RT @desk: CAPE (Wire) Dam bursts, tell @jo - Cape Times http://x", 1, author="al"
    )
    assert credits(post) == ["@desk", "Wire", "Cape Times", "al"]
    assert speakers("Two died, the U.N. said. Police have confirmed it.") == ["the U.N.", "Police"]
    assert speakers("Two died, according to the mayor.") == ["the mayor"]
    assert actor("The coroner has lowered the toll to 9.") == ["coroner"]
    assert actor("Two police officers were killed.") == []


def test_of_a_crowd_only_a_sample_is_read():
    report = briefed(crowd(1000), desk=(desk := StandIn()))
    assert desk.posts_read <= BUDGET
    assert table(report) == {"dead": 55}
    assert "hospital" in report.text and "boats" in report.text
    assert "closed" not in report.text  # An unread post may have reopened it.


def test_what_many_posts_tell_comes_before_what_one_authority_tells():
    boats = [f"The army sent boats to Orvane {LINK} {word}" for word in FILLERS[:6]]
    report = briefed([*FLOOD, *boats, "The mayor opened a fund, officials said"], 2)
    assert "boats" in report.sentences[1].text


def test_in_a_crowd_a_late_official_figure_is_found():
    report = briefed([*crowd(1000), "61 dead in the Orvane flood, police said"])
    assert (table(report), report.figures[0].given_by) == ({"dead": 61}, "police")


@settings(max_examples=25)
@given(
    st.integers(0, 300),
    st.integers(1, 99_999),
    st.sampled_from(
        ["{} dead in the Orvane flood", "{} injured in Orvane", "Meteor {} hit Orvane"]
    ),
)
@pytest.mark.slow
def test_one_lone_post_does_not_change_a_well_supported_event(place, number, lone):
    posts = crowd(300)
    before, after = briefed(posts), briefed([*posts[:place], lone.format(number), *posts[place:]])
    assert (after.text, table(after)) == (before.text, table(before))


@given(st.permutations(EVENT), st.lists(st.tuples(st.sampled_from(EVENT), st.booleans())))
def test_retweets_never_change_the_result(posts, retweeted):
    retweets = [f"RT @OrvaneNews: {text}{' http://x.exa…' * is_cut}" for text, is_cut in retweeted]
    assert result(briefed(posts + retweets)) == result(briefed(posts))


@given(st.permutations(stamped(EVENT)))
def test_the_order_of_stamped_posts_does_not_matter(posts):
    assert briefed(posts) == briefed(EVENT)
