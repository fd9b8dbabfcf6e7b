import json

import pytest

GROUPS = [
    ["Flood kills 12 in Peru", "Pray for us", "Hay varios heridos aquí"],
    ["Ferry sinks off Chile"],
]
PLAIN = "\n" + "\n\n \n".join("\n".join(group) for group in GROUPS) + "\n"
JSON_LINES = "".join(json.dumps({"id": 1, "tweets": group}) + "\n\n" for group in GROUPS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [PLAIN, JSON_LINES])
@pytest.mark.slow
def test_a_paragraph_for_each_group_in_either_form(cli, tmp_path, text, encoding):
    (tmp_path / "in").write_text(text, encoding, newline="\r\n")
    done = cli("write", tmp_path / "in")
    first, second = done.out.splitlines()
    assert "killed 12 people in Peru." in first and "sank off Chile." in second
    assert done.err == "left out 2 of 4 tweets: 1 no fact, 1 not English\n"


def test_json_names_sources_outcomes_and_what_was_left_out(cli):
    row = json.loads(cli("write", "--json", stdin="Pray for us\nFlood kills 12 in Peru\n").out)
    sentence = {"text": row["text"], "sources": [1], "outcome": "first candidate", "faults": []}
    assert row["sentences"] == [sentence]
    assert row["left_out"] == [{"source": 0, "reason": "no fact"}]


def test_restyle_gives_a_line_for_each_line(cli):
    done = cli("restyle", stdin="Flood kills 12\n\nStay safe\nFerry sinks off Chile")
    assert [bool(line) for line in done.out.splitlines()] == [True, False, False, True]
    assert done.err == "left out 2 of 4 tweets: 1 empty, 1 no fact\n"


def test_merge_gives_a_line_for_each_group(cli):
    done = cli("merge", stdin="Ana Ruiz won gold.\nShe flew home.\n\nOne line.\n")
    assert done.out == "Ana Ruiz won gold and flew home.\nOne line.\n"


def test_the_papers_pipeline_leaves_nothing_out(cli):
    done = cli("write", "--paper", stdin=PLAIN)
    assert (len(done.out.splitlines()), done.err) == (2, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"tweets": ["a"]}\n{"tweets": ', "line 2: not one whole JSON object"),
        ('{"tweets": ["a"]}\n{"text": "a"}', 'line 2: needs an object with "tweets"'),
        ('```json\n{"tweets": ["a"]}', "line 2: JSON among plain text"),
        ('{"tweets": [4]}', "a list of texts"),
    ],
)
def test_bad_input_is_named(cli, text, message):
    done = cli("write", stdin=text)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_json_is_not_taken_for_sentences(cli):
    assert "line 1: JSON among plain text" in cli("merge", stdin=JSON_LINES).err


def test_evaluate_knows_tweets_and_fusions(cli):
    row = {
        "tweets": ["RT @jo: Flood kills 12 in Peru"],
        "paragraph": "A flood killed 12 people in Peru.",
    }
    ours, joined, cleaned = json.loads(cli("evaluate", "--json", stdin=json.dumps(row)).out)["rows"]
    assert ours["bleu"] > cleaned["bleu"] > joined["bleu"]
    assert (ours["invented"], ours["kept"]) == (0, 100)
    fusions = (
        "two\tone\nAna Ruiz won gold . <SEP> She flew home .\tAna Ruiz won gold and flew home ."
    )
    assert "100.00" in cli("evaluate", stdin=fusions).out.splitlines()[1]
