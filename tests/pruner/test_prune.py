"""The fast compressor, as users call it."""

import re
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

import copydesk
from copydesk.english.roles import Role, role_of
from copydesk.nn.taps import tapping
from copydesk.text.budget import STYLES
from copydesk.text.tokens import count_words
from tests.models.test_compress import LINES, is_selection, messy, words
from tests.support import examples

compress = partial(copydesk.compress, model="prune")


def at_every_budget(line, styles=STYLES):
    budgets = range(4, count_words(line))
    return [compress(line, n, style=style)[0] for style in styles for n in budgets]


@pytest.mark.parametrize(
    ("line", "budget", "style", "expected"),
    [
        (LINES[0], 6, "sentence", "A cargo ship ran aground."),
        (LINES[5], 5, "sentence", "Police have arrested three men."),
        (LINES[5], 4, "headline", "Police arrest three men"),
        (
            "The council will close the library in the spring.",
            4,
            "headline",
            "Council to close library",
        ),
        ("A rare owl has escaped.", 4, "sentence", "An owl has escaped."),
    ],
)
def test_examples(line, budget, style, expected):
    assert compress(line, budget, style=style) == [expected]


@pytest.mark.parametrize("line", LINES)
def test_a_sentence_is_the_sources_words_and_ends_well(line):
    for output in at_every_budget(line, ["sentence"]):
        assert is_selection(
            re.sub(r"\b([Aa])n\b", r"\1", output), re.sub(r"\b([Aa])n\b", r"\1", line)
        )
        assert role_of(words(output)[-1]) not in (Role.PREPOSITION, Role.DETERMINER)


@pytest.mark.parametrize(
    ("line", "claim", "only_with"),
    [
        ("The firm denied that the plant leaked toxic waste last year.", "leak", "deni"),
        ("Coach calls it absurd to say he bribed referees before the final.", "bribe", "absurd"),
        ("The plant will shut in March if talks with the union fail.", "shut", "if talks.*fail"),
        ("The minister did not sign the treaty with Chile in May.", "sign", "not sign"),
        (
            "A clerk allegedly stole the money from a safe in the town hall.",
            "st(ole|eal)",
            "allegedly",
        ),
        ("The new drug may cause liver damage in older patients.", "cause", "may cause"),
        ("Critics say the mayor lied about the cost of the new bridge.", "lie", "Critics"),
        ("Floods have killed at least 40 people in the south.", "40", "at least 40 people"),
        ("The mayor's former aide was jailed for three years on Monday.", "jailed", "former aide"),
        ("Unemployment fell from 9% to 4% over the last decade.", "9%|4%", "to 4%"),
        ("The blaze is out after burning for three days in the hills.", "is", "is out"),
        (
            "The club has signed Ana Maria Ruiz from a rival for a record fee.",
            "Ruiz|Ana",
            "Ana Maria Ruiz",
        ),
        ("The Bank of Ghana has raised its main rate to curb inflation.", "Bank", "Bank of Ghana"),
        ("St. Louis won 4-1 after 2 1/2 hours of play on Friday.", "1/2", "2 1/2 hours"),
        ("The bridge is virtually impossible to repair before the winter.", "imposs", "virtually"),
        ("The marches in the capital were largely peaceful on Sunday.", "peaceful", "largely"),
        ("The pills sometimes cause fits in young children, a study found.", "cause", "sometimes"),
        ("The road will stay shut for at least a month after the slide.", "month", "at least a"),
        (
            "The bill cleared the Senate Health and Welfare Committee on a close vote.",
            "Committee",
            "Health and Welfare Committee",
        ),
        (
            "The charity wants both parents and teachers to walk more in the summer.",
            "both",
            "both parents and teachers",
        ),
        ("He said ``we will win the cup in the end'' at a rally.", "``|''", "``.*''"),
    ],
)
def test_meaning_is_kept_at_every_budget(line, claim, only_with):
    outputs = [output for output in at_every_budget(line) if re.search(claim, output)]
    assert outputs
    assert [output for output in outputs if not re.search(only_with, output, re.I)] == []


@examples(0.6)
@given(st.lists(messy.map(" ".join), max_size=3), st.integers(1, 60), st.sampled_from(STYLES))
def test_any_text_stays_within_either_budget(lines, budget, style):
    by_words, by_chars = (
        compress(lines, budget, style=style),
        compress(lines, chars=budget, style=style),
    )
    for line, short, narrow in zip(lines, by_words, by_chars, strict=True):
        assert min(count_words(line), 1) <= count_words(short) <= budget
        assert len(narrow) <= budget


def test_a_line_that_fits_is_unchanged_even_if_the_model_is_named():
    assert compress(LINES, 40, style="headline", model="prune") == LINES


def test_alone_and_in_a_batch():
    model = copydesk.load("prune").float()
    assert compress(LINES, model=model) == [compress(line, model=model)[0] for line in LINES]


def test_tokenised_text_stays_tokenised():
    line = "the firm 's founder , a former pilot , has sold ## planes to a rival in peru ."
    assert compress(line, 8)[0].startswith("the firm 's founder has sold ## planes")


def test_several_sentences_and_a_line_past_the_position_table():
    assert compress(" ".join(LINES[2:4]), 16, style="headline")[0].count(". ") == 1
    line = " ".join(f"the crew of boat {n} sailed to the island," for n in range(200))
    assert max(map(int, re.findall(r"\d+", compress(line)[0]))) >= 175


def test_its_activations_can_be_tapped():
    seen = {}
    with tapping(seen.__setitem__):
        compress(LINES[0])
    assert {"encoder.1.hidden", "lstm.0.leftward.gates", "outline.parent"} <= set(seen)
