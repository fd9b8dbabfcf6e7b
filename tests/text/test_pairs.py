import csv

import pytest

from copydesk.text.exports.pairs import text_rows
from tests.text.layouts import table

PAIRS = [
    ['The mayor, a nurse, called the plan "absurd" on Friday.', "The mayor attacked it."],
    ["A dog bit a man in the park.", "Dog bites"],
]


def cells(text):
    return [row for _, row in text_rows(text.splitlines(), "set", print)]


@pytest.mark.parametrize("header", [[], [["id", "Source text", "Reference 1"]]])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", "\t,")
def test_no_header_id_or_quote_is_scored(header, quoting, delimiter):
    rows = [*header, *([f"doc-{i}", *pair] for i, pair in enumerate(PAIRS))]
    assert cells(table(rows, delimiter=delimiter, quoting=quoting)) == PAIRS


def test_under_a_header_the_source_may_come_last():
    assert cells(table([["summary", "text"], *(p[::-1] for p in PAIRS)], delimiter="\t")) == PAIRS


@pytest.mark.parametrize(
    "pairs", [PAIRS, [['"We will win on Friday', 'We will win"'], *PAIRS], [["a", "b"], ["c", "d"]]]
)
def test_a_plain_set_is_as_it_stands(pairs):
    assert cells("\n".join(map("\t".join, pairs))) == pairs
