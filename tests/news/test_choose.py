"""Which items stay, with the editor's choices given."""

import pytest

from copydesk.editor.posts import Figure
from copydesk.news import choose
from copydesk.news.sentence import Item


@pytest.fixture
def standing(monkeypatch):
    def run(items, choice, chance=0.8):
        chances = dict.fromkeys(["both", "earlier", "later"], (1 - chance) / 2) | {choice: chance}
        run.asked = []
        monkeypatch.setattr(
            choose, "chances", lambda _, t, style: run.asked.extend(t) or [chances] * len(t)
        )
        return choose.standing(None, [items])[0]

    return run


def toll(value, place="Lima", *marks):
    return Item(f"{value} died in {place}.", "toll", (Figure("dead", value, marks),))


@pytest.mark.parametrize(
    ("earlier", "later", "choice", "kept"),
    [
        (toll("12"), toll("30"), "both", [1]),
        (toll("12"), toll("30"), "earlier", [1]),
        (toll("No"), toll("four"), "earlier", [1]),
        (toll("42"), toll("40"), "later", [1]),
        (toll("42"), toll("12"), "earlier", [0]),
        (toll("12"), toll("30", "Quito"), "both", [0, 1]),
        (toll("12"), toll("30", "Quito"), "later", [0, 1]),
        (Item("None died in Lima."), toll("4"), "earlier", [0, 1]),
        (toll("30"), toll("20"), "both", [0]),
        (toll("30"), toll("2", "Lima", "partial"), "both", [0, 1]),
    ],
)
def test_a_new_count_of_the_same_thing_replaces_the_old(standing, earlier, later, choice, kept):
    assert list(standing([earlier, later], choice)) == kept


def test_counts_that_the_editor_is_sure_are_of_two_things_both_stand(standing):
    flood, crash = (
        toll(n)._replace(text=f"A {w} killed {n}.") for n, w in (("12", "flood"), ("3", "crash"))
    )
    assert list(standing([flood, crash], "both", 0.99)) == [0, 1]
    assert list(standing([toll("12"), toll("30")], "both", 0.99)) == [1]


def test_items_with_nothing_in_common_both_stand(standing):
    assert list(standing([Item("A ferry sank."), toll("12")], "later", 0.99)) == [0, 1]


def test_copies_are_folded_without_the_editor(standing):
    assert standing([toll("12"), Item("", left_out="no fact"), toll("12")], "both") == {0: [2]}
    assert standing.asked == []


def test_an_unclear_item_is_never_printed_but_can_debunk(standing):
    items = [Item("A dam burst."), Item("That dam is hoax.", left_out="unclear")]
    assert standing(items, "later", 0.99) == {}
    assert standing(items, "later") == {0: []}
    assert standing(items, "both") == {0: []}


def test_the_work_grows_in_step_with_the_items(standing):
    assert len(standing([Item(f"Road {n} is closed.") for n in range(300)], "later")) == 300
    assert len(standing.asked) <= 300 * choose.RIVALS
