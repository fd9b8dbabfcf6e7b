"""`brief` with the shipped editor. The counting has its own tests, which need no model."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from copydesk import InputError, brief, load
from copydesk.news.sources import SourceJudge
from copydesk.text.exports import Posted, read_export

pytestmark = pytest.mark.slow

EVENT = Path(__file__).parents[2] / "examples" / "event.csv"
REWRITER = Path(__file__).parents[1] / "models" / "format1" / "writer"
POSTS = list(read_export(EVENT).posts)
FLOOD = ["Flash flood hits Arequipa after heavy rain", "Flooding reported in Arequipa city centre"]


@pytest.fixture(scope="module")
def report():
    return brief(POSTS, 30)


def test_the_lead_the_table_and_the_latest(report):
    assert re.search(r"ferry .*(sank|sunk).*Valdera.*14 March 2031", report.sentences[0].dated)
    assert [(f.measure, f.value) for f in report.figures] == [("dead", 12), ("missing", 30)]
    assert "12" in report.text and "arrested" in report.text
    assert not re.search(
        r"(?i)drunk|budget|watch|555|phone|portugal|canadian|200|pray", report.text
    )
    assert [other.about for other in report.other_incidents] == ["Portugal"]


def test_a_toll_has_its_history(report):
    history = {figure.value: figure.status for figure in report.sentences[1].history}
    assert history.items() >= {4: "earlier", 200: "feared", 14: "earlier", 12: "latest"}.items()


def test_every_number_and_name_is_in_a_source(report):
    for sentence in report.sentences:
        cited = " ".join(post.text for post in sentence.sources).lower()
        assert all(post in POSTS for post in sentence.sources)
        assert all(w.lower() in cited for w in re.findall(r"\d+|(?<= )[A-Z]\w+", sentence.text))


@pytest.mark.parametrize(
    ("posts", "dead"),
    [
        (["42 dead in flood, police say", "Coroner lowers flood death toll to 40"], 40),
        (["9 dead in flood, police say", "25 dead in flood", "Flood kills 25 in Arequipa"], 9),
        (["Flood toll is 900 dead", "Death toll nearer 300, not 900, mayor says"], 300),
        (["500 feared dead in flood", "Hundreds feared dead", "Police confirm 6 dead"], 6),
        (["9 dead in flood", "Report of 70 dead in Arequipa flood is fake"], 9),
        (["Police say nine dead", "A 10th person has died, police say"], 10),
        (["6 dead in flood", "In 2015 a flood killed 900 people, officials said"], 6),
        (["Flood kills 800, mayor says", "Flood toll climbs to 1 300, mayor says"], 1300),
    ],
)
def test_the_toll(posts, dead):
    assert [(f.measure, f.value) for f in brief(FLOOD + posts).figures] == [("dead", dead)]


@pytest.mark.parametrize(
    ("earlier", "later", "never"),
    [
        ("Highway 9 closed by flood", "Highway 9 has reopened", "closed"),
        (
            "Arequipa old town is being evacuated due to flood",
            "Arequipa old town evacuation order lifted",
            "being",
        ),
        ("Flood damaged 10% of farms", "Flood has damaged 45% of farms", "10"),
    ],
)
def test_a_state_that_has_ended_stays_out(earlier, later, never):
    assert never in brief([*FLOOD, earlier], 8).text
    assert never not in brief([*FLOOD, earlier, later], 8).text


def test_any_kind_of_emergency():
    posts = [
        "IT failure grounds all Aerolux flights",
        "Software bug caused Aerolux outage, CEO says",
    ]
    assert re.search("(?is)flights.*software", brief(posts).text)


def test_no_disaster_is_a_message():
    report = brief(
        ["Great coffee this morning", "This mixtape is fire", "City win 3-1", "So tired"]
    )
    assert report.sentences == []
    assert "No disaster" in str(report)


def test_names_that_are_not_among_the_examples():
    is_source = SourceJudge(load("write")).is_source
    assert all(map(is_source, ["@ArequipaPolice", "the provincial governor", "Valdera Times"]))
    assert not any(map(is_source, ["@jenny_84", "my brother", "the Arequipa flood", "@", ""]))


def test_until_and_about():
    earlier = brief(POSTS, until="2031-03-14 20:00")
    assert earlier.figures[0].value == 14
    assert earlier.as_of == datetime(2031, 3, 14, 19, 55, tzinfo=UTC)
    other = brief(POSTS, about="Portugal").text
    assert "bus" in other
    assert "ferry" not in other


def test_the_command_gives_the_same_report_as_json(cli, report):
    printed = json.loads(cli("brief", EVENT, "--sentences", 30, "--json").out)
    assert printed == report.as_json()
    assert printed.keys() >= {"text", "sentences", "stages", "topics", "since", "as_of", "notice"}
    assert printed["figures"][0].keys() >= {"measure", "value", "time", "sources"}
    assert printed["other_incidents"][0]["posts"] == 1


def test_the_shipped_editor_reads_for_another_rewriter(cli):
    assert brief(FLOOD, model=REWRITER) == brief(FLOOD)
    assert "Arequipa" in cli("brief", "--model", REWRITER, stdin=FLOOD[0]).out


def test_a_posts_text_stays_text(cli, tmp_path):
    post = {"text": f"{FLOOD[0]} http://a.example/<script>\x1b[2J\u202e", "url": "javascript:go()"}
    page = tmp_path / "page.html"
    out = cli("brief", "--html", page, stdin=json.dumps(post)).out
    assert "\\x1b[2J\\u202e" in out
    assert "&lt;script&gt;" in (html := page.read_text(encoding="utf-8"))
    assert not re.search("<script|javascript:|\x1b|\u202e", html)


def test_the_page_links_to_a_source_and_never_replaces_the_posts(cli, tmp_path):
    (posts := tmp_path / "posts").write_text(f"text,url\n{FLOOD[0]},https://a.example/?a&b\n")
    assert cli("brief", posts, "--html", posts).status == 2
    cli("brief", posts, "--html", tmp_path / "page", "--about", "flood")
    html = (tmp_path / "page").read_text(encoding="utf-8")
    assert 'href="https://a.example/?a&amp;b"' in html
    assert "Situation report: posts" in html and "about flood" in html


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
