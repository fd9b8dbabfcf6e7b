"""What users get from `compress` with the default model. All the sentences are made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import copydesk
from copydesk.editor import proposals
from copydesk.editor.deletion import cut_of, units_of
from copydesk.text.tokens import count_words, tokenize
from tests.support import examples

pytestmark = pytest.mark.slow

LEAD = "A cargo ship ran aground near the port of Valdera on Tuesday, "
LEAD += "spilling 300 tonnes of grain into the bay, officials said."


def test_with_no_budget_a_lead_loses_its_detail():
    (short,) = copydesk.compress(LEAD)
    assert short.startswith("A cargo ship ran aground") and short.endswith(".")
    assert count_words(short) <= 0.7 * count_words(LEAD)


@pytest.mark.parametrize(
    ("line", "claim", "needs"),
    [
        (
            "The nurse was convicted of theft in 2030, but was acquitted on appeal.",
            "convicted",
            "acquitted",
        ),
        ("The lawsuit claims that the baker forged two permits last spring.", "forged", "claims"),
        ("Drivers of diesel vans must pay a daily fee from next Monday.", "pay", "diesel"),
        (
            "The vaccine prevents most severe cases but few mild ones, a large trial found.",
            "prevents",
            "severe",
        ),
        (
            "The mill wouldn´t reopen its flooded hall before spring, the owner said.",
            "reopen",
            "wouldn´t",
        ),
        ("The road is open. Do not use it after dark, though.", "open", "Do not use"),
        (
            'A judge called the deal "a good idea ruined by greed" on Friday.',
            "good idea",
            "ruined by greed",
        ),
    ],
)
def test_a_claim_keeps_what_makes_it_true(line, claim, needs):
    (short,) = copydesk.compress(line)
    assert claim in short and needs in short


def test_what_cannot_be_shortened_stays():
    lines = [
        "He was 64.",
        "",
        "?!",
        "Der Rat wird die alte Schule trotz der Kosten nicht schließen.",
    ]
    assert copydesk.compress(lines) == lines


def test_where_no_sentence_fits_a_phrase_stands_and_is_counted(cli):
    done = cli("compress", "--words", 2, "--json", stdin=f"{LEAD}\nIt sank.\n")
    phrase, whole = map(json.loads, done.out.splitlines())
    assert (phrase["outcome"], whole["outcome"]) == ("phrase", "unchanged")
    assert phrase["text"].lower() == "cargo ship"
    assert done.err.startswith("in 1 of 2 lines no true sentence fitted")


def test_a_cut_that_the_critic_holds_false_is_never_printed(monkeypatch):
    monkeypatch.setattr(proposals, "MOST_FALSE", 0)
    assert copydesk.compress(LEAD) == [LEAD]
    assert "aground" not in copydesk.compress(LEAD, words=9)[0]


def test_words_to_keep_stay_or_are_refused(cli):
    assert "on Tuesday" in copydesk.compress(LEAD, keep="on tuesday")[0]
    (short,) = copydesk.compress(LEAD, words=9, keep=["Tuesday", "absent"])
    assert "Tuesday" in short and count_words(short) <= 9
    done = cli("compress", "--words", 2, "--keep", "300 tonnes of grain", stdin=LEAD)
    assert done.status == 2 and "do not fit" in done.err
    with pytest.raises(copydesk.InputError, match="keep needs"):
        copydesk.compress(LEAD, keep="grain", model="prune")


def test_words_to_keep_are_found_in_compounds_and_late_in_a_long_line():
    line = f"{LEAD} " * 5 + "A Red Cross-run camp opened."
    (short,) = copydesk.compress(line, words=6, keep="red cross")
    assert "Red Cross-run" in short and count_words(short) <= 6


def test_a_diff_is_the_source_with_the_rest_of_it_marked(cli):
    out = cli("compress", "--diff", stdin=LEAD).out
    assert "[-" in out and out.replace("[-", "").replace("-]", "") == LEAD + "\n"
    assert json.loads(cli("compress", "--json", stdin=LEAD).out)["budget"] is None


def test_a_headline_fits_and_is_in_the_present():
    (headline,) = copydesk.compress(LEAD, chars=60, style="headline")
    assert "ship runs aground" in headline.lower() and len(headline) <= 60


PARTS = "The ferry did not sink in Oban , . \" ( ) 3 million wasn't said It é 😱 U.S. -".split()


@examples(0.3)
@given(st.lists(st.sampled_from(PARTS), max_size=30).map(" ".join), st.integers(1, 12))
def test_it_only_deletes_and_keeps_within_any_limit(line, limit):
    free, by_words, by_chars = (
        copydesk.compress([line], **how)[0] for how in ({}, {"words": limit}, {"chars": 4 * limit})
    )
    assert count_words(by_words) <= limit and len(by_chars) <= 4 * limit
    for text in (free, by_words, by_chars):
        assert cut_of(units_of(tokenize(line)), text, "sentence") is not None
