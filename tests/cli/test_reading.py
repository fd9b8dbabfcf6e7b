"""Each command reads its input through the one reader."""

import json

import numpy as np
import pytest

import copydesk
from copydesk.text.exports import read_export

NEWEST_FIRST = """when,said
2031-05-02 21:00,Quito flood kills 30
2031-05-02 19:00,Pray for all of us tonight
2031-05-02 18:00,No deaths so far in Quito flood
"""
WRAPPED = "Police in Quito say there is no evidence that\n500 people died in the flood on Friday.\n"


def test_write_goes_by_the_stamps_and_numbers_sources_as_the_file_does(cli, tmp_path):
    (path := tmp_path / "posts").write_text(NEWEST_FIRST)
    done = cli("write", "--json", path)
    row = json.loads(done.out)
    assert "30" in row["text"] and "No deaths" not in row["text"]
    assert row["sentences"][-1]["sources"] == [0]
    assert "time from 'when'" in done.err
    assert copydesk.write(read_export(path).posts) == row["text"]


@pytest.mark.slow
def test_a_wrapped_line_is_read_whole(cli):
    whole = " ".join(WRAPPED.splitlines())
    for command, blank in (("write", ""), ("restyle", "\n"), ("compress", "\n")):
        done = cli(command, stdin=WRAPPED)
        assert done.out == cli(command, stdin=whole).out + blank
        assert "1 row joined to the line before" in done.err


def test_compress_takes_a_tables_text(cli):
    texts = [line.partition(",")[2] for line in NEWEST_FIRST.splitlines()[1:]]
    assert cli("compress", "--words", 50, stdin=NEWEST_FIRST).out.splitlines() == texts


def test_an_overlong_post_stops_nothing(cli):
    done = cli("restyle", stdin="x " * 6000 + "\nFlood kills 12 in Peru\n")
    assert [bool(line) for line in done.out.splitlines()] == [False, True]
    assert "more than 10,000 characters, first at row 1" in done.err


def test_brief_names_the_file_of_a_source(cli, tmp_path):
    (late := tmp_path / "late").write_text("at,text\n2031-05-03 09:00,Quito flood kills 31\n")
    (early := tmp_path / "<early>").write_text(NEWEST_FIRST)
    done = cli("brief", late, early, "--html", tmp_path / "page")
    assert "As of 2031-05-03 09:00" in done.out and f"{late}, row 2" in done.out
    assert "<early>" not in (tmp_path / "page").read_text(encoding="utf-8")
    assert "30" in copydesk.brief(early, np.int64(2)).text


def test_evaluate_does_not_score_a_header(cli):
    done = cli("evaluate", "--json", stdin="source\treference\nA dog bit a man.\tDog bites man\n")
    assert json.loads(done.out)["tables"]["all"][0]["lines"] == 1
    assert "line 1 is a header" in done.err
