"""Choosing among the decoder's outputs, with stand-ins for the decoder and the proofreader."""

from types import SimpleNamespace

import pytest

from copydesk.editor import answers
from copydesk.editor.casing import in_usual_case, opening_as_in, with_capitals

POST = "cops swarm the hill"
MODEL = SimpleNamespace(
    subwords=SimpleNamespace(encode=lambda texts: [text.split() for text in texts]),
    config=SimpleNamespace(positions=10),
)
OUTPUTS = {"event Cops swam the hill.": 0.1, "event Cops swarmed the hill.": 2.0}


@pytest.fixture
def beams(monkeypatch):
    """The widths of the searches that were made."""
    widths = []

    def outputs(model, sentences, style, beam):
        widths.extend(beam for _ in sentences)
        return ((text, dict(list(OUTPUTS.items())[:beam])) for text in sentences)

    monkeypatch.setattr(answers, "_outputs", outputs)
    return widths


def proofreading(monkeypatch, false_word):
    def chances(model, texts, style):
        falses = [0.9 if false_word in text.split() else 0.0 for text in texts]
        return [{"good": 1 - false, "thin": 0, "false": false} for false in falses]

    monkeypatch.setattr(answers, "chances", chances)


def test_a_sure_greedy_output_needs_no_beam(monkeypatch, beams):
    proofreading(monkeypatch, "nothing")
    (answer,) = answers.answers(MODEL, [POST], "news", lambda *_: [], proofread=True)
    assert (answer.text, beams) == ("event Cops swam the hill.", [1])


def test_the_proofreader_overrules_the_decoder(monkeypatch, beams):
    proofreading(monkeypatch, "swam")
    (answer,) = answers.answers(MODEL, [POST], "news", lambda *_: [], proofread=True)
    assert (answer.text, beams) == ("event Cops swarmed the hill.", [1, answers.BEAM])
    assert answer.faults == ("is in more doubt",)


def test_an_exact_check_overrules_both(monkeypatch, beams):
    proofreading(monkeypatch, "swam")
    (answer,) = answers.answers(
        MODEL, [POST], "news", lambda _, text: ["no"] * ("swarmed" in text), proofread=True
    )
    assert "swam" in answer.text and answer.doubt > answers.SURE


def test_a_text_past_the_positions_has_no_answer(beams):
    (answer,) = answers.answers(MODEL, [POST * 3], "tweet", lambda *_: [])
    assert (answer.text, answer.faults, beams) == ("", ("is too long",), [])


def test_a_post_is_read_in_its_usual_case():
    assert in_usual_case("Floods Shut Red Cross Depot") == "floods shut Red Cross depot"


@pytest.mark.parametrize(
    "news", ["Floods shut the depot. Meat spoiled.", "iPhone sales fell.", "The U.S. meat spoiled."]
)
def test_capitals_that_are_taken_off_for_training_come_back(news):
    assert with_capitals(opening_as_in("floods shut depot, meat spoiled", news)) == news
