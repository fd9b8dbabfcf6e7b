import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from copydesk.eval import corpus_bleu, corpus_rouge, overlap, sentence_bleu, sentence_rouge

LINES = {
    "hyp": ["The dam burst at noon, police said.", "", "Flooded roads shut the café", "Two hurt"],
    "other": ["A dam burst", "It rains", "Roads closed", "Nobody was hurt at all"],
    "ref": ["the dam burst at noon , police say", "Rain", "Floods shut the cafe", "Two are hurt"],
    "ref2": ["Dam bursts", "It will rain", "Flooding shuts roads", "Two hurt in flood"],
}
both_metrics = pytest.mark.parametrize("metric", ["bleu", "rouge"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in LINES.items():
        Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--no-stem"], {"stem": False}),
        (["--tokenizer", "ascii"], {"tokenizer": "ascii"}),
        (["--max-words", 3], {"max_words": 3}),
        (["--max-bytes", 9], {"max_bytes": 9}),
    ],
)
def test_rouge(cli, flags, options):
    references = list(zip(LINES["ref"], LINES["ref2"], strict=True))
    rouge = corpus_rouge(LINES["hyp"], references, **options)
    command = ["score", "rouge", "hyp", "ref", "ref2", *flags]
    assert json.loads(cli(*command, "--json").out) == {
        "rouge1": rouge.rouge1._asdict(),
        "rouge2": rouge.rouge2._asdict(),
        "rougeL": rouge.rougeL._asdict(),
        "signature": rouge.signature,
    }
    *_, last_row, signature = cli(*command).out.splitlines()
    assert last_row.split() == ["ROUGE-L", *(f"{score:.2f}" for score in rouge.rougeL)]
    assert signature == rouge.signature


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--lowercase"], {"lowercase": True}),
        (["--mode", "multi-bleu"], {"mode": "multi-bleu"}),
    ],
)
def test_bleu(cli, flags, options):
    bleu = corpus_bleu(LINES["hyp"], LINES["ref"], **options)
    report = json.loads(cli("score", "bleu", "hyp", "ref", *flags, "--json").out)
    assert (report["score"], report["signature"]) == (bleu.score, bleu.signature)
    first, _, last = cli("score", "bleu", "hyp", "ref", *flags).out.splitlines()
    assert (first, last) == (f"BLEU {bleu.score:.2f}", bleu.signature)


def test_per_sentence_prints_a_line_for_each_line(cli):
    def lines(metric, *flags):
        return cli("score", metric, "hyp", "ref", "--per-sentence", *flags).out.splitlines()

    rouge = sentence_rouge(LINES["hyp"], LINES["ref"])
    assert np.loadtxt(lines("rouge"), delimiter="\t") == pytest.approx(rouge[:, :, 2], abs=0.005)
    recalls = [json.loads(line)["rouge2"]["recall"] for line in lines("rouge", "--json")]
    assert recalls == rouge[:, 1, 1].tolist()

    bleu = sentence_bleu(LINES["hyp"], LINES["ref"])
    assert np.loadtxt(lines("bleu")) == pytest.approx(bleu, abs=0.005)
    assert [json.loads(line)["score"] for line in lines("bleu", "--json")] == bleu.tolist()


@both_metrics
def test_compare(cli, metric):
    if metric == "bleu":
        results = [corpus_bleu(LINES[name], LINES["ref"]) for name in ("hyp", "other")]
        measure, lead = "bleu", results[0].score - results[1].score
        expected = stats.ttest_rel(*(result.sentences for result in results))
    else:
        results = [corpus_rouge(LINES[name], LINES["ref"]) for name in ("hyp", "other")]
        measure, lead = "rougeL", results[0].rougeL.f1 - results[1].rougeL.f1
        expected = stats.ttest_rel(*(result.sentences[:, 2, 2] for result in results))

    command = ["score", metric, "hyp", "ref", "--compare", "other"]
    row = json.loads(cli(*command, "--json").out)["comparison"][measure]
    assert row["difference"] == pytest.approx(lead)
    assert row["interval"][0] < lead < row["interval"][1]
    assert (row["t"], row["t_test_p"]) == pytest.approx(tuple(expected))
    assert f"{lead:+.2f}" in cli(*command).out
    for flag in ("--seed", "--samples"):
        assert json.loads(cli(*command, "--json", flag, 7).out)["comparison"][measure] != row


def test_a_constant_lead_is_still_valid_json(cli):
    Path("blank").write_text("\n" * 4)
    out = cli("score", "rouge", "ref", "ref", "--compare", "blank", "--json").out
    assert json.loads(out)["comparison"]["rouge1"]["t"] is None


@both_metrics
def test_only_a_line_feed_ends_a_line(cli, metric):
    Path("one").write_bytes(b"a b c d\n")
    plain = cli("score", metric, "one", "one")
    assert "100.00" in plain.out
    for data in (b"a\rb c d\r\n", "\ufeffa\u2028b c d".encode()):
        Path("odd").write_bytes(data)
        assert cli("score", metric, "odd", "one") == plain
        assert cli("score", metric, "one", "-", stdin=data) == plain


@both_metrics
def test_blank_lines_at_the_end_count_only_while_they_have_a_partner(cli, metric):
    Path("two").write_text("a b c d\ne f g h\n")
    for arguments in ("- two", "two -"):
        command = ["score", metric, *arguments.split(), "--per-sentence"]
        lines = cli(*command, stdin="a b c d\n\n \n\n").out.splitlines()
        assert [line.split()[0] for line in lines] == ["100.00", "0.00"]


@both_metrics
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hyp ref short", "hyp, line 2: short ends at line 1 and this file at line 4"),
        ("short ref", "ref, line 2: short ends at line 1"),
        ("hyp ref --compare short", "hyp, line 2: short ends at line 1"),
        ("short short --compare short", "short: --compare needs at least two lines"),
        ("hyp empty", "empty: no lines"),
        ("hyp missing", "missing: No such file"),
        ("- ref", "standard input, line 2: not UTF-8"),
        ("- -", "standard input can stand for only one"),
    ],
)
def test_bad_input_gets_one_line(cli, metric, arguments, message):
    Path("short").write_text("one line\n")
    Path("empty").touch()
    status, out, err = cli("score", metric, *arguments.split(), stdin=b"fine\n\xff\n")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("flags", ["--max-words 0", "--seed -1", "--per-sentence --compare other"])
def test_bad_flags(cli, flags):
    status, _, err = cli("score", "rouge", "hyp", "ref", *flags.split())
    assert status == 2
    assert f"argument {flags.split()[-2]}" in err


def test_a_pair_too_long_names_its_file_and_line(cli, monkeypatch):
    monkeypatch.setattr(overlap, "MAX_LCS_CELLS", 10)
    assert cli("score", "rouge", "hyp", "ref").err.startswith("copydesk: hyp, line 3: ")


def test_small_files_need_no_heavy_import():
    program = """
import sys
from copydesk.cli.main import main
for metric in ("bleu", "rouge"):
    assert main(["score", metric, "hyp", "ref", "--compare", "other"]) == 0
assert not {"torch", "numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)
