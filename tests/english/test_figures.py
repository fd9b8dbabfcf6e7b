import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.english.figures import count_of
from copydesk.eval.paragraphs import number_scores


def test_invented_and_kept_numbers_are_counted():
    groups = [["6 dead, 1,200 flee http://x.example/77"], ["4 hurt"]]
    references = ["6 died and 1200 fled.", "4 were hurt."]
    assert number_scores(["6 died. 77 fled.", "4 hurt"], groups, references) == (1, 200 / 3)


@pytest.mark.parametrize(
    ("value", "forms"),
    [
        (0, ["No", "0"]),
        (1, ["A", "one"]),
        (10, ["10th", "tenth", "Ten"]),
        (13, ["thirteenth"]),
        (20, ["twentieth"]),
        (24, ["twenty-four", "two dozen"]),
        (1200, ["1,200", "1.200", "1 200", "1.2k", "1200+", "one thousand two hundred"]),
        (200_000, ["2 lakh", "2,00,000", "200K", "two hundred thousand"]),
        (1_100_000, ["1.1 million", "1,1 million", "1.1m"]),
        (None, ["dozens", "tens of thousands", "7.2", "2,000 to 2,500", "12-15", "", "9" * 400]),
    ],
)
def test_numbers_as_people_write_them(value, forms):
    assert [count_of(form) for form in forms] == [value] * len(forms)


@given(st.integers(0, 10**12), st.sampled_from(["", ",", ".", " ", "\u202f"]))
def test_any_mark_may_part_the_thousands(number, mark):
    assert count_of(f"{number:,}".replace(",", mark)) == number
