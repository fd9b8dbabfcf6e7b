import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from copydesk import InputError, brief
from copydesk.text.exports import Posted, read_export

EVENT = Path(__file__).parents[2] / "examples" / "event.csv"
POSTS = list(read_export(EVENT).posts)
FLOOD = ["Flash flood hits Arequipa after heavy rain", "Flooding reported in Arequipa city centre"]


def test_the_event_then_the_toll_the_harm_and_the_latest():
    event, toll, harm, latest = (sentence.text for sentence in brief(POSTS).sentences)
    assert re.search(r"ferry .*(sank|sunk).*Valdera", event)
    assert "12" in toll
    assert "30" in harm
    assert "arrested" in latest


def test_every_number_and_name_is_in_a_source():
    for sentence in brief(POSTS, 10).sentences:
        cited = " ".join(post.text for post in sentence.sources).lower()
        assert all(post in POSTS for post in sentence.sources)
        assert all(w.lower() in cited for w in re.findall(r"\d+|(?<= )[A-Z]\w+", sentence.text))


def test_the_count_of_sentences_is_a_ceiling():
    text = brief(POSTS, 30).text
    assert 4 <= len(brief(POSTS, 30).sentences) < 8
    assert not re.search(r"(?i)drunk|budget|watch|555|phone|portugal|canadian|200|pray", text)
    (only,) = brief(POSTS, 1).sentences
    assert "12" in only.text


@pytest.mark.parametrize(
    ("posts", "toll", "never"),
    [
        (["42 dead", "coroner lowers count to 40", "12 dead"], "40", "42|12"),
        (["42 dead", "Death toll at 42 in flood", *["RT @bot: 12 dead"] * 50], "42", "12"),
        (["30 killed", "one Canadian killed", "five die in crash abroad"], "30", "(?i)one|five"),
        (["one Canadian killed", "30 killed"], "30", "(?i)one"),
        (["Flood kills 8 in Arequipa", "Flood kills 90 in Kenya, police say"], "8", "90"),
        (["Flood toll is 900 dead", "Death toll nearer 300, not 900, mayor says"], "300", "900"),
        (["500 feared dead in flood", "Hundreds feared dead", "Police confirm 6 dead"], "6", "500"),
        (["No deaths so far in the flood", "four dead"], "(?i)four", "(?i)no deaths"),
        (["3 dead in flood", "Arequipa flood spreads, killing 1…"], "3", "killing"),
        (["9 dead in flood", "Report of 70 dead in Arequipa flood is fake"], "9", "70(?!.*fake)"),
        (["Police say nine dead", "A tenth person has died, police say"], "tenth", "nine"),
        (
            ["5 dead", "500 dead, police say", "Police say reports of 500 dead are false"],
            "5 ",
            "500(?!.*false)",
        ),
        (["2 dead in flood", "Man aged 41 killed in Arequipa flood, police confirm"], "2 ", "41"),
        (["6 dead in flood", "In 2015 a flood killed 900 people, officials said"], "6 ", "900"),
        (["Police say 42 dead", "Police say 2 dead after car falls off pier"], "42", "pier"),
        (["Police say 42 dead", "Police say 57 dead in flood, toll may rise"], "57", "42"),
        (["Police say 42 dead", "Police say 57 drowned in flood as hope fades"], "57", "42"),
        (["Police say 42 dead", "Flood deaths in Arequipa rise to 57, police say"], "57", "42"),
        (["Police say 7 dead", *["Flood kills 700"] * 50], "7", "700"),
    ],
)
def test_the_toll(posts, toll, never):
    text = brief(FLOOD + posts).text
    assert re.search(toll, text)
    assert not re.search(never, text)


def test_a_toll_has_its_history():
    history = brief(POSTS).sentences[1].history
    assert [(f.value, f.status) for f in history] == [
        (4, "earlier"),
        (200, "feared"),
        (14, "earlier"),
        (12, "latest"),
    ]


def test_two_forms_of_a_number_are_one_figure():
    report = brief([*FLOOD, "Flood leaves 3k homeless", "Officials say 3,000 homeless in Arequipa"])
    (sentence,) = [sentence for sentence in report.sentences if "homeless" in sentence.text]
    assert (len(sentence.sources), sentence.history) == (2, [])


@pytest.mark.parametrize(
    ("post", "never"),
    [
        ("This budget will kill more than the flood", "budget"),
        ("Tax rises destroyed more homes than the flood did", "Tax"),
        ("Was the dam damaged by the flood?", "dam"),
        ("Bigger flood tonight: message is fake", "(?i)bigger(?!.*fake)"),
        ("WATCH the footage of the flood", "(?i)footage"),
        ("Flood rescue line is 555-0142", "555"),
        ("Flood victims can call 1-800-red-cross for shelter", "800"),
        ("Anyone know if the flood has closed the airport", "airport"),
        ("Flood rescue crews arrested a duck for speeding 😂😂", "duck"),
        ("Those idiots destroyed the flood wall", "idiots"),
        ("@user says the bridge is shut", "(?i)user"),
        ("Flood shuts port - Daily NewsFlood shuts port &amp;#039;…", "News|039|amp"),
    ],
)
def test_what_stays_out_however_often_it_is_posted(post, never):
    text = brief(FLOOD + [post] * 40, 8).text
    assert "Arequipa" in text
    assert not re.search(never, text)


@pytest.mark.parametrize(
    ("posts", "told"),
    [
        (["Ferry sinks off Zanzara coast"], "Zanzara"),
        (["42 dead", "coroner lowers count to 40", "12 dead"], "40"),
        (["Mine accident traps workers in Zolda", "12 miners killed in Zolda, police say"], "12"),
    ],
)
def test_a_few_posts_are_enough(posts, told):
    assert told in brief(posts).text


@pytest.mark.parametrize(
    ("earlier", "later", "never"),
    [
        ("Highway 9 closed by flood", "Highway 9 has reopened", "closed"),
        ("Flood warning issued for coast", "Flood warning cancelled", "issued"),
        ("8 hikers missing in flood", "All missing hikers have been found alive", "8"),
        ("Flood damaged 10% of farms", "Flood has damaged 45% of farms", "10"),
    ],
)
def test_a_status_that_has_expired_stays_out(earlier, later, never):
    assert never in brief([*FLOOD, earlier], 8).text
    assert never not in brief([*FLOOD, earlier, later], 8).text


def test_both_spellings_of_an_accent_are_one_wording():
    report = brief(["Flash flood hits Bogot\u00e1", "Flash flood hits Bogota\u0301"])
    assert report.stages["after folding copies"] == 1


def test_retweets_are_counted_and_not_cited():
    (sentence,) = brief([FLOOD[0]] + [f"RT @a{n}: {FLOOD[0]}" for n in range(9)]).sentences
    assert (len(sentence.sources), sentence.others) == (1, 9)


def test_time_stamps_outrank_the_order_of_the_file():
    assert brief(POSTS[::-1]) == brief(POSTS)


def test_until_and_about():
    earlier = brief(POSTS, until="2031-03-14 20:00")
    assert "14" in earlier.text
    assert "arrested" not in earlier.text
    assert earlier.as_of == datetime(2031, 3, 14, 19, 55, tzinfo=UTC)
    other = brief(POSTS, about="Portugal").text
    assert "bus" in other
    assert "ferry" not in other
    with pytest.raises(InputError, match="time stamps"):
        brief(FLOOD, until="2031-03-14")


@pytest.mark.parametrize(
    "posts",
    [[], [""], ["Great coffee this morning", "This mixtape is fire", "City win 3-1", "So tired"]]
    + [["Tories lose 250 seats in landslide defeat in Britain", "Stocks crash in Tokyo"]],
)
def test_no_disaster_is_a_message(posts):
    assert brief(posts).sentences == []
    assert "No disaster" in str(brief(posts))


def test_each_stage_keeps_no_more_than_the_last():
    report = brief(POSTS)
    counts = list(report.stages.values())
    assert counts == sorted(counts, reverse=True)
    assert counts[-2] <= sum(sum(topic.posts) for topic in report.topics) < counts[0]


def test_the_command_gives_one_report_whatever_the_format(cli, tmp_path):
    (tmp_path / "posts.csv").write_text("\n".join(post.text for post in POSTS), encoding="utf-8")
    from_table, plain = (
        json.loads(cli("brief", p, "--json").out) for p in (EVENT, tmp_path / "posts.csv")
    )
    assert from_table["text"] == plain["text"] == brief(POSTS).text
    assert from_table["sentences"][0]["sources"][0]["text"] == POSTS[1].text
    assert "unverified" in cli("brief", EVENT).out


def test_a_posts_text_stays_text(cli, tmp_path):
    post = {"text": f"{FLOOD[0]} http://a.example/<script>\x1b[2J\u202e", "url": "javascript:go()"}
    (page := tmp_path / "page.html").write_text("old")
    out = cli("brief", "--html", page, stdin=json.dumps(post)).out
    assert "\\x1b[2J\\u202e" in out
    assert "&lt;script&gt;" in (html := page.read_text(encoding="utf-8"))
    assert not re.search("<script|javascript:|\x1b|\u202e", html)


def test_the_page_links_to_a_source_and_never_replaces_the_posts(cli, tmp_path):
    (posts := tmp_path / "posts").write_text(f"text,url\n{FLOOD[0]},https://a.example/?a&b\n")
    assert cli("brief", posts, "--html", posts).status == 2
    cli("brief", posts, "--html", tmp_path / "page")
    assert 'href="https://a.example/?a&amp;b"' in (tmp_path / "page").read_text(encoding="utf-8")


def test_restyle_and_write_read_exports_too(cli):
    table = "id,Text\n1,Flood kills 12 in Peru\n2,3k homeless\n"
    lines = "Flood kills 12 in Peru\n3k homeless\n"
    for command in ("restyle", "write"):
        assert cli(command, stdin=table).out == cli(command, stdin=lines).out != ""


def test_bad_arguments():
    with pytest.raises(InputError, match="sentences"):
        brief(FLOOD, 0)
    with pytest.raises(InputError, match="limit is 10,000"):
        brief([Posted("a" * 10_001, 1)])
