import json
from dataclasses import replace

import pytest

from copydesk import InputError
from copydesk.english.lexicon import Lexicon
from copydesk.prepare import paraphrase
from copydesk.prepare.jobs import run_job
from copydesk.text.tree import Tree
from tests.trees import CRASH, STORM, typed


def trees_file(path, *trees):
    path.write_text("".join(tree.json() + "\n" for tree in trees))
    return path


def test_a_killed_job_goes_on_where_it_was(tmp_path):
    out, lines, seen = tmp_path / "out", [f"line {n}" for n in range(10)], []

    def convert(block, fail_at=None):
        if fail_at in block:
            raise KeyboardInterrupt
        seen.extend(block)
        return map(str.upper, block)

    with pytest.raises(KeyboardInterrupt):
        run_job("up", lambda block: convert(block, "line 7"), lines, out, 3)
    assert not out.exists()
    with (tmp_path / "out.partial").open("ab") as file:
        file.write(b"half a li")
    with pytest.raises(InputError, match="another job"):
        run_job("up", convert, lines[::-1], out, 3)
    with pytest.raises(InputError, match="another job"):
        run_job("up", convert, lines[:2], out, 3)
    assert run_job("up", convert, lines, out, 3) == (10, 6)
    assert seen == lines
    assert out.read_text().splitlines() == [line.upper() for line in lines]
    assert list(tmp_path.iterdir()) == [out]


def test_a_retrained_classifier_decides_which_posts_stay(cli, tmp_path):
    rows = [
        f"Informative\tThe puppets {verb} the show" for verb in ("opened", "closed", "won")
    ] * 20
    rows += ["off_topic\tFloods destroyed the bridge", "unlabelled\tThe sky"] * 60
    (tmp_path / "labelled").write_text("Label\tText\n" + "\n".join(rows))
    assert cli("prepare", "classifier", tmp_path / "labelled", "--out", tmp_path / "c").status == 0
    posts = "The puppets opened the show\nFloods destroyed the bridge\n"
    assert cli("prepare", "posts", stdin=posts).out == "Floods destroyed the bridge\n"
    ours = cli("prepare", "posts", "--classifier", tmp_path / "c", stdin=posts)
    assert (ours.out, ours.err) == ("The puppets opened the show\n", "kept 1 of 2 posts\n")
    assert "exists already" in cli("prepare", "classifier", "--out", tmp_path / "c").err
    bad = cli("prepare", "classifier", "--out", tmp_path / "d", stdin="label\ttext\nrumour\tx\n")
    assert "line 2: the labels are" in bad.err


def test_news_is_selected_by_its_likeness_to_the_posts(cli, tmp_path):
    (tmp_path / "posts").write_text("flood hits town\nriver flood rising\n")
    news = "Shares fell.\nThe river broke its banks.\nA vote was held.\nA flood hit the town.\n"
    done = cli("prepare", "select", "--like", tmp_path / "posts", "--count", 2, stdin=news)
    assert done.out == "The river broke its banks.\nA flood hit the town.\n"


def test_the_historic_present_is_turned_unless_news_has_the_verb_in_the_present(cli, tmp_path):
    def tree(verb):
        return typed(f"Ice/NN/nsubj/{verb} {verb}/VBZ/ROOT/{verb} ././punct/{verb}")

    like = trees_file(tmp_path / "like", *[tree("remains")] * 3, STORM)
    given = trees_file(tmp_path / "in", tree("breaks"), tree("remains"), typed("Ice/NN/ROOT/Ice"))
    done = cli("prepare", "targets", given, "--past-like", like)
    assert [Tree.of(line).words[1] for line in done.out.splitlines()] == ["broke", "remains"]


def test_propositions_are_printed_and_scored(cli, tmp_path):
    given = trees_file(tmp_path / "in", STORM)
    assert ["A storm", "hit", "Peru"] in json.loads(cli("prepare", "propositions", given).out)
    (tmp_path / "gold").write_text("A storm hit Peru, killing six people.\tA storm\thit\tPeru\n")
    scored = cli("prepare", "propositions", given, "--gold", tmp_path / "gold")
    assert scored.out == "precision 50.0, recall 100.0, f1 66.7\n"
    looped = trees_file(tmp_path / "bad", replace(STORM, heads=[1, 0, *STORM.heads[2:]]))
    assert "line 1: not a tree" in cli("prepare", "propositions", looped).err


def test_a_paraphrase_goes_there_and_back(cli, tmp_path, monkeypatch):
    def translator(name, device):
        return lambda texts, prompt: [f"{name}({prompt}{text})" for text in texts]

    monkeypatch.setattr(paraphrase, "Translator", translator)
    flags = ["--there", "de", "--there-prompt", "go: ", "--back", "en", "--out", tmp_path / "out"]
    assert cli("prepare", "paraphrase", trees_file(tmp_path / "in", STORM), *flags).status == 0
    expected = "en(de(go: A storm hit Peru, killing six people.))"
    assert Tree.of((tmp_path / "out").read_text()) == replace(STORM, paraphrase=expected)


def test_a_lexicon_is_counted_and_read_back(cli, tmp_path):
    news = "The storm hit a town in Ica, and aid came by road.\n" * 3
    trees, out = trees_file(tmp_path / "trees", STORM, CRASH), tmp_path / "lexicon.xz"
    assert cli("prepare", "lexicon", "--trees", trees, "--out", out, stdin=news).status == 0
    lexicon = Lexicon.read(out)
    assert (lexicon.forms["ica"], lexicon.flags["ica"], lexicon.counts["storm"]) == ("Ica", "NP", 3)
    assert [lexicon.inflect("kill", tag) for tag in ("VBZ", "VBD", "VBG")] == [
        "kills",
        "killed",
        "killing",
    ]


def test_words_are_printed_as_the_rewriter_reads_them(cli):
    done = cli("prepare", "words", "--posts", stdin="RT @a: Low-lying #PortVila flooded!\n\n")
    assert done.out == "low - lying # port _ vila flooded\n\n"
