"""The teacher's outlines, and training a pruner on them."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copydesk
from copydesk.data.parser import as_printed
from copydesk.pruner.rendering import prune
from copydesk.pruner.teacher.outlines import outline_of
from copydesk.pruner.teacher.usage import Usage
from copydesk.text.budget import STYLES
from copydesk.text.tokens import tokenize
from copydesk.text.tree import Tree
from copydesk.text.words import as_prose
from tests.support import write_checkpoint
from tests.trees import CRASH, STORM, made_up_trees, trees, typed

USAGE = Usage()
for one in made_up_trees(20):
    USAGE.count_tree(one)
USAGE.close()

DENIAL = typed(
    """The/DT/det/firm firm/NN/nsubj/denied denied/VBD/ROOT/denied that/IN/mark/leaked
    its/PRP$/poss/plant plant/NN/nsubj/leaked leaked/VBD/ccomp/denied"""
)
LIST = typed(
    """Floods/NNS/nsubj/hit hit/VBD/ROOT/hit Peru/NNP/dobj/hit ,/,/punct/Peru Chile/NNP/conj/Peru
    and/CC/cc/Chile Kenya/NNP/conj/Chile"""
)
PLAN = typed(
    """Acme/NNP/nsubj/said said/VBD/ROOT/said it/PRP/nsubj/close will/MD/aux/close
    close/VB/ccomp/said mills/NNS/dobj/close"""
)


def pruned(tree, budget, style="sentence"):
    tokens = tokenize(" ".join(tree.words))
    written, kept = prune(tokens, outline_of(tree, USAGE, style), budget, style)
    return as_prose(written[i].text for i in kept)


@pytest.mark.parametrize(
    ("tree", "budget", "style", "expected"),
    [
        (CRASH, 4, "sentence", "Six people were killed."),
        (CRASH, 3, "headline", "Six people killed"),
        (STORM, 4, "sentence", "A storm hit Peru."),
        (STORM, 3, "headline", "storm hits Peru"),
        (LIST, 5, "sentence", "Floods hit Peru and Kenya"),
        (LIST, 3, "sentence", "Floods hit Peru"),
        (PLAN, 4, "sentence", "Acme will close mills"),
        (PLAN, 4, "headline", "Acme to close mills"),
        (DENIAL, 6, "sentence", "The firm denied its plant leaked"),
    ],
)
def test_prunings(tree, budget, style, expected):
    assert pruned(tree, budget, style) == expected


def test_a_claim_that_does_not_fit_with_its_denial_gives_way_to_a_noun_phrase():
    assert pruned(DENIAL, 3) in ("The firm", "its plant")


@given(trees, st.sampled_from(STYLES))
def test_any_parse_gives_one_tree_with_chances(tree, style):
    outline = outline_of(tree, USAGE, style)
    ancestors = outline.parent
    for _ in tree.words:
        ancestors = outline.parent[ancestors]
    assert len(set(ancestors)) == 1
    assert all(((field >= 0) & (field <= 1)).all() for field in outline[1:4])


def test_headlines_raise_the_worth_of_their_words():
    usage = Usage()
    usage.count_lines(["storm hits Peru"] * 50, headlines=True)
    usage.count_lines(["people say that a storm is near"] * 50, headlines=False)
    usage.close()
    assert usage.favour("Peru") > 0 > usage.favour("people")


def test_a_parser_is_shown_case_and_digits():
    assert as_printed("floods kill ## in peru".split()) == "Floods kill 15 in Peru".split()
    assert as_printed(["Tag", "#", "peru"]) == ["Tag", "#", "peru"]


@pytest.fixture
def parsed(tmp_path):
    (tmp_path / "trees").write_text("".join(tree.json() + "\n" for tree in made_up_trees(60)))
    return tmp_path / "trees"


def test_a_pruner_learns_its_outlines_and_can_be_tuned(cli, parsed, tmp_path):
    (tmp_path / "heads").write_text("Storm damages bridge\n")
    data = ["--data", parsed, f"headline={tmp_path / 'heads'}", f"usage={parsed}"]
    assert "kept 60 sentences" in cli("train", "prune-tiny", *data, "--out", tmp_path / "a").err
    line = "A flood closed the bridge in Peru, killing 12 people."
    assert copydesk.compress(line, 5, model=tmp_path / "a") == ["A flood closed the bridge."]

    tuning = ["--from", tmp_path / "a", "--set", "steps=1", "--out", tmp_path / "b"]
    cli("train", "prune", *data, *tuning)
    logs = [(tmp_path / run / "metrics.jsonl").read_text().splitlines() for run in "ab"]
    end, start = (json.loads(row)["held_out_loss"] for row in (logs[0][-1], logs[1][0]))
    assert start == pytest.approx(end, abs=0.01)
    assert (
        "shape"
        in cli(
            "train", "prune", *data, *tuning[:2], "--set", "hidden=8", "--out", tmp_path / "c"
        ).err
    )


def test_salience_from_a_sentence_encoder(cli, parsed, tmp_path):
    write_checkpoint(encoder := tmp_path / "bert", "bert")
    cli("prepare", "salience", parsed, "--sentence-model", encoder, "--out", tmp_path / "out")
    tree = Tree.of((tmp_path / "out").read_text().splitlines()[0])
    assert len(tree.salience) == len(tree.words)
    assert (np.mean(tree.salience), np.std(tree.salience)) == pytest.approx((0, 1), abs=0.02)
