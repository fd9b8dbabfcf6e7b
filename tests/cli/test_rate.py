import csv
import io
import json
import shutil
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem

from copydesk.eval.agreement import fleiss_kappa, mean_and_error


@pytest.fixture
def make(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*flags, texts=None):
        lines = [f"{n}; é" for n in range(20)]
        for name in ("source", "good", "bad"):
            text = "\n".join(texts or (f"{name[::-1]} {line}" for line in lines))
            (tmp_path / name).write_text(text + "\n", encoding="utf-8")
        return cli("rate", "make", "source", "good", "bad", "--out=sheets", "--lines=6", *flags)

    return run


def rows_of(path, delimiter=","):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), delimiter=delimiter))


def fill(path, score, delimiter=",", encoding="utf-8", arrange=lambda rows: rows):
    header, *rows = rows_of(path)
    with path.open("w", encoding=encoding, newline="") as file:
        filled = [header, *([*row[:-1], score(row[-2])] for row in rows)]
        csv.writer(file, delimiter=delimiter).writerows(arrange(filled))


def test_sheets_are_blind_shuffled_and_balanced(make, tmp_path):
    assert make().status == 0
    sheets = {path.stem: rows_of(path) for path in (tmp_path / "sheets").glob("*.csv")}
    assert len(sheets) == 8
    for name, (header, *rows) in sheets.items():
        assert ("source" in header) == name.endswith(("meaning", "adequacy"))
        assert sorted(row[-2][:3] for row in rows) == ["dab"] * 6 + ["doo"] * 6
        assert "good" not in str([rows]) and "bad" not in str([header, rows])
    first, second = sheets["rater-1-grammar"], sheets["rater-2-grammar"]
    assert first != second and sorted(first) == sorted(second)
    assert "choose a new --out" in make().err


def test_no_cell_becomes_a_formula(make, tmp_path):
    texts = ["=1+1", " +2", "\t@SUM(A1)", "-3", 'so;=4;" @5', "＝6"]
    make("--criteria=meaning", texts=texts)
    for delimiter in ",;\t":
        rows = rows_of(tmp_path / "sheets" / "rater-1-meaning.csv", delimiter)
        assert not [c for row in rows for c in row if c.strip(' "').startswith((*"=+-@＝",))]


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"delimiter": ";", "encoding": "cp1252"},
        {"delimiter": "\t", "encoding": "utf-16"},
        {"arrange": lambda rows: [["My ratings"], [], *(row[::-1] for row in rows), [""] * 3]},
    ],
)
def test_filled_sheets_as_spreadsheets_save_them(make, cli, tmp_path, saved):
    make("--criteria", "fluency")
    fill(tmp_path / "sheets/rater-1-fluency.csv", lambda t: "5" if "doog" in t else "1,0", **saved)
    fill(tmp_path / "sheets/rater-2-fluency.csv", lambda t: " 5.00" if "doog" in t else 2, **saved)
    found = json.loads(cli("rate", "sum", "sheets", "--json").out)["fluency"]
    assert found["systems"] == {
        "good": {"mean": 5, "standard_error": 0, "outputs": 6, "ratings": 12},
        "bad": {"mean": 1.5, "standard_error": 0, "outputs": 6, "ratings": 12},
    }
    assert found["kappa"] == pytest.approx((0.5 - 0.375) / (1 - 0.375))


def test_blanks_are_counted_and_faults_are_named(make, cli, tmp_path):
    make("--criteria", "grammar", "--raters=1")
    path = tmp_path / "sheets/rater-1-grammar.csv"
    assert "no sheet has a score yet" in cli("rate", "sum", "sheets").err
    fill(path, lambda text: 4 if "doog" in text else "")
    _, out, err = cli("rate", "sum", "sheets")
    assert "6 of 12 rows have no score" in err and "4.00" in out and "bad" not in out
    (tmp_path / "sheets/README.txt").write_text("Thank you.")
    assert "if it is a copy" in cli("rate", "sum", "sheets", path, shutil.copy(path, "backup")).err
    assert cli("rate", "sum", "sheets").out == out
    for score in (0, 6, 3.5, "good"):
        fill(path, lambda _: score)  # noqa: B023
        assert "line 2: the score" in cli("rate", "sum", "sheets").err
    fill(path, lambda _: 3, arrange=lambda rows: rows + rows[1:2])
    assert "stands twice" in cli("rate", "sum", "sheets").err
    fill(path, lambda _: 3, arrange=lambda rows: [rows[0], ["other", "a text", 3]])
    assert "no code of these sheets" in cli("rate", "sum", "sheets").err
    (tmp_path / "bad").write_text("one line\n")
    assert "bad has 1 lines" in cli("rate", "make", "source", "bad", "--out=new").err


@given(st.lists(st.lists(st.integers(1, 5), min_size=3, max_size=3), min_size=2))
def test_kappa_and_the_error_against_their_definitions(items):
    scores = np.array(items)
    observed = np.mean([a == b for item in items for a, b in permutations(item, 2)])
    chance = np.mean(scores.reshape(-1, 1) == scores.reshape(1, -1))
    expected = None if chance == 1 else pytest.approx((observed - chance) / (1 - chance))
    assert fleiss_kappa(items) == expected
    assert mean_and_error(items) == pytest.approx((scores.mean(), sem(scores.mean(axis=1))))
