"""The paper's shipped model, and what any compressor does with lines."""

import itertools
import re
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import copydesk
from copydesk import InputError
from copydesk.eval.compression import is_prefix
from copydesk.models.compress import Settings, compress_lines, compress_stream
from copydesk.text.tokens import count_words, tokenize
from tests.support import examples

compress = partial(copydesk.compress, model="dae")

LINES = [
    "A cargo ship ran aground near the port of Valdera on Tuesday, spilling 300 tonnes of grain.",
    "The city council, which met late into the night, approved a $4.2 million plan to fix roads.",
    "Firefighters in the north of the country rescued two hikers from a cave after heavy rain.",
    "Shares in McAllister Foods fell sharply on Friday after the company cut its profit forecast.",
    "On Sunday, a former teacher from Oslo won the national chess title for the third time.",
    "Police have arrested three men in connection with a robbery at a bank, officials said.",
]


def words(text):
    return [token.text for token in tokenize(text) if token.is_word]


def is_selection(output, source):
    """The source's words in order and as written, but for a capital at the start."""
    (first, *rest), remaining = words(output), iter(words(source))
    return any(first in (w, w.capitalize()) for w in remaining) and all(
        w in remaining for w in rest
    )


def test_half_by_default_in_the_sources_own_words():
    outputs = compress(LINES)
    for line, output in zip(LINES, outputs, strict=True):
        assert 0 <= round(count_words(line) / 2) - count_words(output) <= 2
        assert is_selection(output, line)
        assert re.fullmatch(r"[A-Z].*\w\.", output)
    assert not all(map(is_prefix, outputs, LINES))


def test_the_countdown_alone_sets_the_length():
    model = copydesk.load("dae")
    misses = [
        abs(count_words(output) - budget)
        for budget in range(6, 14)
        for output in compress_lines(model, LINES, Settings(budget, constrained=False))
    ]
    assert sum(miss <= 1 for miss in misses) >= 0.95 * len(misses)


pieces = st.sampled_from(
    [*LINES[0].split(), *"\"(),.'#-", "Didn't", "Ana's", "</s>", "Мост", "中文", "-lrb-", "-rrb-"]
)
messy = st.lists(pieces | st.sampled_from([" ", " ", "\t"]) | st.text(max_size=3), max_size=50)


@examples(0.6)
@given(
    st.lists(messy.map("".join) | messy.map(" ".join), max_size=4),
    st.integers(1, 20),
    st.booleans(),
)
def test_any_text_stays_aligned_and_within_budget(lines, budget, named):
    outputs = compress(lines, words=budget, model="dae" if named else None)
    for line, output in zip(lines, outputs, strict=True):
        assert min(count_words(line), 1) <= count_words(output) <= budget


@pytest.mark.parametrize("ratio", [0.5, 1.2])
def test_alone_and_in_a_batch(ratio):
    model = copydesk.load("dae").float()  # In bfloat16, the padding words often tie.
    assert compress(LINES, None, ratio, model=model) == [
        compress([line], None, ratio, model=model)[0] for line in LINES
    ]


def test_tokenised_text_stays_tokenised():
    line = "the firm 's founder , a former pilot , has sold ## planes to a rival in peru ."
    output = compress([line])[0]
    remaining = iter(line.split())
    assert output.endswith(" .")
    assert all(piece in remaining for piece in output.split())


def test_any_number_of_unknown_words_and_text_that_looks_special():
    names = [f"Zq{letter}wyx" for letter in "abcdefghijklmn"]
    line = f"The report by {', '.join(names)} and </s> names @@ and <unk> in its first line."
    output = compress([line], words=count_words(line) - 2)[0]
    assert is_selection(output, line)
    assert len(set(names) & set(words(output))) > 10


def test_each_sentence_of_a_line_is_shortened():
    output = compress([" ".join(LINES[2:4])], words=16)[0]
    first, second = re.split(r"(?<=\.) ", output)
    assert is_selection(first, LINES[2])
    assert is_selection(second, LINES[3])
    assert count_words(output) <= 16


def test_a_very_long_line_is_shortened_from_end_to_end():
    line = " ".join(f"the crew of boat {n} sailed to the island," for n in range(200))
    output = compress([line])[0]
    assert 700 < count_words(output) <= 900
    assert max(map(int, re.findall(r"\d+", output))) >= 190


def test_a_line_that_fits_is_left_alone_except_by_the_papers_model():
    line = "Police  arrested man near station."
    assert copydesk.compress([line, "", " ", "?!"], words=8) == [line, "", "", "?!"]
    longer = compress([line], words=8, model="dae")[0]
    assert 5 < count_words(longer) <= 8
    assert is_selection(line.lower(), longer.lower())


@pytest.mark.parametrize(
    ("line", "kept", "only_with"),
    [
        (
            "The minister did not sign the treaty with Chile at the summit in May.",
            "sign",
            "not sign",
        ),
        ("The clerk allegedly stole the money from a safe in the town hall.", "stole", "allegedly"),
        (
            "Floods have killed at least 40 people in villages in the south.",
            "40",
            "at least 40 people",
        ),
        ("The club has signed Ana Maria Ruiz from a rival for a record fee.", "Ruiz", "Ana Maria"),
        (
            "St. Louis won 4-1 after 2 1/2 hours of play in heavy rain on Friday.",
            "1/2",
            "2 1/2 hours",
        ),
        ("He said ``we will win the cup in the end'' at a rally on Friday.", "``", "''"),
    ],
)
def test_units_stay_whole_at_every_budget(line, kept, only_with):
    outputs = [compress([line], words=n)[0] for n in range(3, count_words(line))]
    assert any(kept in output for output in outputs)
    assert all(only_with in output for output in outputs if kept in output)


@pytest.mark.parametrize(
    ("line", "never"),
    [
        ("Plant will shut if talks fail", r"^Plant will shut\W*$"),
        ("Coach calls it absurd to say he bribed referees", r"^He bribed"),
        ("The firm denied that the plant leaked.", r"^The plant leaked"),
        ("The mayor's former aide was jailed.", r"mayor('s)? was"),
        ("Unemployment fell from 9% to 4% last year.", r"fell 4%|9%\W*$"),
        ("The blaze is out.", r"is\W*$"),
    ],
)
def test_claims_that_a_deletion_must_not_make(line, never):
    outputs = [compress([line], words=n)[0] for n in range(2, count_words(line))]
    assert not [output for output in outputs if re.search(never, output)]


def test_a_quotation_across_sentences_keeps_both_marks():
    line = '"We will fight them in every court. We will win in the end," the mayor said on Monday.'
    assert {compress([line], words=n)[0].count('"') for n in range(4, 18)} == {2}


def test_a_bracket_word_alone_is_no_output():
    assert count_words(compress(["-lrb- ## million us -rrb- to flood victims ."], words=1)[0]) == 1


@pytest.mark.parametrize("ratio", [1.2, 1.5, 2])
def test_longer_budgets_keep_every_word_and_reach_the_length(ratio):
    for line, longer in zip(LINES, compress(LINES, ratio=ratio, model="dae"), strict=True):
        assert 0 <= round(ratio * count_words(line)) - count_words(longer) <= 1
        assert is_selection(line.lower(), longer.lower())
        assert longer.endswith(".")


def test_a_dateline_goes_first():
    assert compress(["OSLO (Wire) - " + LINES[0]], words=8) == compress([LINES[0]], words=8)


def test_lines_stream():
    endless = itertools.cycle(LINES)
    stream = compress_stream(copydesk.load("dae"), endless, Settings(), window=300)
    assert [one.text for one in itertools.islice(stream, 12)] == compress(LINES) * 2


def test_inside_inference_mode():
    with torch.inference_mode():
        assert compress(LINES[:1], model=copydesk.load("dae")) == compress(LINES[0])


@pytest.mark.parametrize(
    "arguments",
    [
        {"words": 0},
        {"chars": 0},
        {"chars": 9, "words": 2},
        {"style": "headline"},
        {"words": 2.5},
        {"ratio": 0},
        {"ratio": float("nan")},
        {"style": "haiku"},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        compress(LINES, **arguments)


@pytest.mark.parametrize("model", ["dae", "prune"])
@pytest.mark.parametrize("chars", [3, 25, 40, 70])
def test_a_budget_in_characters(model, chars):
    outputs = compress([*LINES, "Hi!"], chars=chars, model=model)
    assert outputs.pop() == "Hi!"
    assert all(len(output) <= chars for output in outputs)
    assert chars < 25 or all(len(output) > chars / 3 for output in outputs)
