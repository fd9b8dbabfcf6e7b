"""The shipped compressors on text as people type it."""

import pytest

import copydesk

pytestmark = pytest.mark.parametrize("model", ["prune", "dae"])


@pytest.mark.parametrize("typed", ["won´t", "wonʼt", "won′t", "won`t", "wouldnt"])
def test_a_negation_stays_however_it_is_typed(model, typed):
    line = f"Engineers said the old bridge {typed} reopen to lorries after days of heavy rain."
    outputs = [copydesk.compress(line, words, model=model)[0] for words in range(5, 13)]
    claims = [output for output in outputs if "reopen" in output]
    assert claims and all(f"{typed} reopen" in claim for claim in claims)


def test_an_abbreviation_ends_no_sentence(model):
    line = "Crews reopened Rte. 66 near Tulsa on Monday after a flood left both lanes under water."
    assert copydesk.compress(line, model=model)[0].startswith("Crews reopened Rte. 66")


def test_a_citation_keeps_its_authors(model):
    line = "Ruiz et al. [7] found that the old pier had moved by two metres since it was built."
    assert copydesk.compress(line, 11, model=model)[0].startswith("Ruiz et al. ")


def test_a_quotation_keeps_its_speaker_and_a_whole_sentence(model):
    line = '"We have lost everything. Nobody came to help us for three days," a farmer said.'
    assert copydesk.compress(line, model=model) == ['"We have lost everything," a farmer said.']


def test_a_missing_space_leaves_no_scrap_of_the_next_sentence(model):
    line = "A ferry sank off the coast.Rescuers have not yet found any of its crew."
    assert copydesk.compress(line, 7, model=model) == ["A ferry sank off the coast."]


def test_a_sentence_keeps_a_stop_that_it_shared_with_an_abbreviation(model):
    line = "Floods closed the main road on Monday after a long storm in the U.S."
    [output] = copydesk.compress(line, 8, model=model)
    assert "U.S" not in output and output.endswith(".")
