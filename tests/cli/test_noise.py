import pytest

from copydesk.cli.noise import NAMES
from tests.trees import CRASH, STORM

TEXT = "The mayor of Lyon resigned on Friday after a vote\n\nTwo boats sank in a storm near Oban\n"


@pytest.mark.parametrize("name", NAMES)
def test_one_line_for_each_and_the_seed_decides(cli, name):
    text = f"{CRASH.json()}\n\n{STORM.json()}\n" if name in ("headline", "split") else TEXT
    rate = ["--rate", 0.5] * (name in ("shorthand", "entities", "hashtag"))
    outputs = [cli("noise", name, *rate, "--seed", n, stdin=text).out for n in (0, 0, *range(1, 9))]
    assert outputs[0] == outputs[1]
    assert len(set(outputs)) > 1
    assert [bool(line) for line in outputs[0].split("\n")] == [True, False, True, False]


def test_additions_come_from_the_other_lines(cli):
    first = cli("noise", "additive", "--rate", 0.5, stdin=TEXT).out.split("\n")[0].split()
    assert first[:10] == TEXT.split()[:10]
    assert len(first) == 15
    assert set(first[10:]) < set(TEXT.split()[10:])


def test_one_line_alone_has_no_donors(cli):
    assert "needs a second line" in cli("noise", "additive", stdin="a b c").err
