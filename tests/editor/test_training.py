"""Training an editor, at a tiny size."""

import json
from random import Random

import pytest
import torch

import copydesk
from copydesk.bpe import BPE
from copydesk.editor.bart import Bart
from copydesk.editor.model import EditorConfig
from copydesk.editor.training.brackets import Bracketed
from copydesk.editor.training.objective import judging
from copydesk.editor.training.verdicts import Verdict
from copydesk.nn.ragged import Ragged
from copydesk.nn.subwords import END, START, Subwords
from copydesk.rewriter.model import NO_BUDGET
from copydesk.rewriter.pretrained import BYTE_LETTERS
from copydesk.train import metrics
from tests.support import assert_near, made_up_news


@pytest.fixture
def bart(tmp_path):
    """A small random BART, saved as the hub would serve it, and its rows for our ids."""
    import transformers

    bpe = BPE.learn([" " + line for line in made_up_news(50)], 330)
    pieces = [token.decode("latin-1").translate(BYTE_LETTERS) for token in bpe.tokens]
    names = ["<s>", "<pad>", "</s>", "<mask>", *pieces]
    sizes = {"layers": 3, "attention_heads": 2, "ffn_dim": 40}
    sizes = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
    config = transformers.BartConfig(vocab_size=len(names), d_model=32, **sizes)
    theirs = transformers.BartModel(config).eval()
    for parameter in theirs.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    theirs.save_pretrained(tmp_path)
    (tmp_path / "vocab.json").write_text(json.dumps({name: i for i, name in enumerate(names)}))
    merges = "".join(f"{pieces[left]} {pieces[right]}\n" for left, right in bpe.merges)
    (tmp_path / "merges.txt").write_text("#version: 0.2\n" + merges, "utf-8")
    return Bart(tmp_path), theirs, torch.tensor([2, 0, 3, *range(4, len(names))])


def test_an_imported_bart_computes_what_transformers_does(bart):
    checkpoint, theirs, rows = bart
    config = EditorConfig(**checkpoint.shape, encoder_layers=3, decoder_layers=3)
    ours = checkpoint.editor(config, Subwords(checkpoint.bpe)).eval()
    source, target = ours.subwords.encode(["The ferry closed the harbour.", "It closed."])
    text, written = ours.framed([source], [0]), Ragged.of([[START, *target]], [2])
    countdown = torch.full_like(written.ids, NO_BUDGET)
    memory = ours.remember(text, ours.encode(text))
    decoded = ours.decode(written, countdown, memory, written.segments)
    expected = theirs(rows[None, [START, *source, END]], None, rows[None, [START, *target]])
    assert_near(decoded[: len(target) + 1], expected.last_hidden_state[0], torch.float32)


def test_a_cut_vocabulary_spells_its_own_words_as_the_whole_one_does(bart):
    checkpoint, line = bart[0], " harbour council"
    cut = checkpoint.subwords([line] * 100, 280).bpe
    assert 280 <= len(cut) < 295
    assert cut.segment(line) == checkpoint.bpe.segment(line)


def test_brackets_give_a_default_a_ladder_and_a_lie_for_each_trap():
    sentence = Bracketed("Tenants {on the [ground] floor} must leave <by noon>[, Lee said].")
    found = list(sentence.shortenings(Random(0)))
    assert found[0] == ("Tenants on the floor must leave by noon.", "best")
    assert ("Tenants on the floor must leave .", "good") in found
    assert all(("floor" not in text) == (mark == "false") for text, mark in found)
    assert [mark for _, mark in found].count("false") == 1
    with pytest.raises(ValueError, match="closes nothing"):
        Bracketed("a [b} c")


def test_the_critic_is_taught_where_a_fault_lies():
    hazards = torch.full((3, 2, 2), 0.5, requires_grad=True)
    verdicts = [Verdict(None, mark, [1, 0]) for mark in ("good", "false", "spoiled")]
    judging(hazards, verdicts).backward()
    wanted = [[[-1, -1], [-1, -1]], [[1, 1], [-1, -1]], [[0, 1], [0, -1]]]
    assert (-hazards.grad).sign().tolist() == wanted


def rows():
    for line in made_up_news(120):
        plain = line.replace(", police said", "")
        yield {"marked": line.replace(", police said", "[, police said]").replace("old", "{old}")}
        yield {"post": f"BREAKING {plain}", "kind": "event", "text": plain}
    yield {"items": ["It shut.", "It opened."], "stays": "later"}
    yield {"items": ["It shut.", "It sank."], "paragraph": "It shut and sank."}
    yield {"sentence": "It shut at noon.", "shorter": [{"text": "It shut.", "mark": "good"}]}
    yield {"post": "12 dead", "kind": "toll", "text": "13 are dead."}


def test_an_editor_learns_resumes_and_is_tuned_on_pairs(cli, tmp_path):
    data, pairs, run, tuned = (tmp_path / name for name in ("rows", "pairs", "run", "tuned"))
    data.write_text("".join(json.dumps(row) + "\n" for row in rows()))
    done = cli("train", "editor-tiny", "--data", data, "--out", run, "--set", "steps=30")
    assert "skipped 1 line whose target adds a name or number" in done.err
    assert "resuming" in cli("train", "editor-tiny", "--out", run, "--set", "steps=80").err
    first, *_, last = metrics.read(run)
    assert last["held_out_loss"] < first["held_out_loss"] / 2

    pairs.write_text("".join(f"{s}\t{' '.join(s.split()[:4])}\n" for s in made_up_news(20)))
    assert not cli("train", "tune", "--from", run, "--data", f"sentence={pairs}", "--out", tuned)[0]
    before, after = (copydesk.load(folder, "cpu").state_dict() for folder in (run, tuned))
    changed = {name.split(".")[0] for name in before if not before[name].equal(after[name])}
    assert "decoder" in changed and not changed & {"embeddings", "encoder"}
    (short,) = copydesk.compress(made_up_news(1, seed=5), words=4, model=tuned)
    assert 0 < len(short.split()) <= 4


@pytest.mark.slow
def test_the_start_may_be_set_and_from_outranks_it(cli, tmp_path):
    data, first = tmp_path / "rows", tmp_path / "first"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows()))

    def width_after(out, *flags):
        done = cli("train", "editor-tiny", "--data", data, "--out", out, "--set", "steps=1", *flags)
        assert not done.status, done.err
        return copydesk.load(out, "cpu").config.width

    assert width_after(first, "--set", "width=16") == 16
    assert width_after(tmp_path / "set", "--set", f"start={first}") == 16
    assert width_after(tmp_path / "from", "--set", "start=unused", "--from", first) == 16


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\ta\n", "line 1: not a labelled row"),
        ('{"marked": "a b"}\n{"post": "a"}\n', "line 2: not a labelled row (it lacks 'kind')"),
        ('{"marked": "a [b"}\n', "a [ is not closed"),
    ],
)
def test_a_bad_row_is_named(cli, tmp_path, text, message):
    done = cli("train", "editor-tiny", "--out", tmp_path / "run", stdin=text)
    assert done.status == 2 and message in done.err
