import json
import re
from html.parser import HTMLParser

import pytest
import torch

import copydesk
from copydesk import InputError
from copydesk.study.recorder import END_MARK
from tests.models.test_folder import FORMAT_1
from tests.support import PAPER_LIKE, made_up_news, untrained

LINE = "A cargo ship ran aground near the port of Valdera on Tuesday, spilling grain."
TWEET = "Ferry sinks off #PortValdera, 12 dead"
TEXTS = [LINE, f"{LINE} Police said that nobody was hurt.", "Hi", "", *made_up_news(4)]


@pytest.mark.parametrize(("model", "beam"), [("prune", None), ("dae", 1), ("dae", None)])
def test_traced_and_untraced_compressions_agree(model, beam):
    traced = [copydesk.trace(model, text, beam=beam).output for text in TEXTS]
    assert traced == [copydesk.compress(text, model=model, beam=beam)[0] for text in TEXTS]


@pytest.mark.parametrize("to", ["news", "tweet"])
def test_traced_and_untraced_rewrites_agree(to):
    texts = [TWEET, "Pray for us all", *TEXTS]
    traced = [copydesk.trace("write", text, to=to).output for text in texts]
    assert traced == [copydesk.restyle(text, to)[0] for text in texts]


def test_an_editor_is_traced_as_it_shortens():
    for how in ({"to": "shorter"}, {"words": 6}):
        trace = copydesk.trace("write", LINE, **how)
        assert trace.output == copydesk.compress(LINE, how.get("words"))[0] != LINE
        assert trace.activations["critic.hazards"].shape == (1, len(trace.passes[0].source), 2)


def test_the_papers_model_along_the_path_that_won_the_beam():
    output, found = trace = copydesk.trace("dae", LINE, words=7)
    (one,) = trace.passes
    S, T = len(one.source), len(one.written)
    assert " ".join(one.written) == f"{output[:-1]} . {END_MARK}"
    assert found["decoder.attention"].shape == found["copy.probabilities"].shape == (T, S)
    assert found["decoder.gates"].shape == (T, 2, 4 * 256)
    assert found["encoder.1.leftward.gates"].shape == (S, 4 * 128)
    assert found["decoder.countdown"].tolist()[: T - 1] == [7 - t for t in range(T - 1)]
    assert torch.allclose(found["decoder.attention"].sum(dim=1), torch.ones(T))
    assert found["source.slots"].tolist() == [0 if t == "Valdera" else -1 for t in one.source]
    assert all(word in dict(step) for word, step in zip(one.written, one.candidates, strict=True))
    # What a step read is what the step before it wrote, whichever row of the beam that was in.
    model = copydesk.load("dae")
    ids = torch.tensor([model.vocabulary.ids[word.lower()] for word in one.written[:-1]])
    assert found["decoder.embedding"][1:].equal(model.embedding(ids.to(model.device)).float().cpu())


def test_a_transformers_maps_and_copies():
    (one,) = copydesk.trace("write", TWEET).passes
    S, T, found = len(one.source), len(one.written), one.activations
    assert found["encoder.5.attention.weights"].shape == (12, S, S)
    assert found["decoder.0.cross.weights"].shape == (12, T, S)
    own = found["decoder.1.attention.weights"]
    assert own.equal(own.tril()) and torch.allclose(own.sum(dim=2), torch.ones(12, T))
    copied = found["copy.probabilities"]
    assert copied.shape == (T, S) and 0 < copied[one.written.index("▁Port")].sum() <= 1
    assert copied[one.written.index("▁A")].sum() < 0.1


def test_each_sentence_is_a_pass_in_the_order_of_the_text():
    for model in ("prune", "dae"):
        passes = copydesk.trace(model, f"{LINE} Police {LINE[14:]}", ratio=0.7).passes
        assert [one.source[0] for one in passes] == ["A", "Police"]


def test_a_users_own_models(news, tmp_path):
    model, _ = untrained(news, tmp_path, *PAPER_LIKE, "attention=false", "sentence_encoder=glove")
    assert copydesk.trace(model, LINE).output == copydesk.compress(LINE, model=model)[0]
    line = "The union closed the harbour on Monday."
    assert copydesk.trace(FORMAT_1 / "rewriter", line, words=7).output == line


@pytest.mark.parametrize("backend", ["reference", "auto"])
@pytest.mark.parametrize(
    ("model", "name", "later"),
    [
        ("dae", "encoder.embedding", "encoder.0.hidden"),
        ("dae", "encoder.0.leftward.gates", "encoder.0.hidden"),
        ("dae", "decoder.countdown", "decoder.gates"),
        ("dae", "decoder.gates", "decoder.output"),
        ("dae", "decoder.attention", "decoder.output"),
        ("prune", "encoder.0.attention.weights", "encoder.0.attention"),
        ("write", "decoder.1.cross.weights", "decoder.1.cross"),
    ],
)
def test_a_hook_replaces_a_value_and_what_follows_from_it(model, name, later, backend):
    model = copydesk.load(model, backend=backend)
    plain, zeroed = (
        copydesk.trace(model, TWEET, hook).activations
        for hook in (None, lambda seen, value: value * 0 if seen == name else None)
    )
    assert not zeroed[name].any()
    assert not torch.allclose(zeroed[later][0], plain[later][0], atol=1e-2)


def test_shut_gates_let_nothing_through_and_a_hook_that_changes_nothing_does_nothing():
    shut = copydesk.trace("dae", LINE, lambda name, x: x.zero_() if "ward.gates" in name else None)
    assert not shut.activations["encoder.1.hidden"].any()
    same, plain = copydesk.trace("dae", LINE, lambda _, x: x), copydesk.trace("dae", LINE)
    torch.testing.assert_close(same.activations, plain.activations, rtol=0, atol=0)


def test_a_hooks_tensor_is_left_as_it_was():
    flat = torch.zeros(())
    copydesk.trace("dae", LINE, lambda name, x: flat.expand_as(x) if name == "scores" else None)
    assert flat == 0


def test_misuse_is_named():
    with pytest.raises(InputError, match="for source.ids, a hook must return None or a tensor"):
        copydesk.trace("dae", LINE, lambda _, value: value[0])
    with pytest.raises(InputError, match="a trace takes 1,000"):
        copydesk.trace("dae", LINE * 20)
    with pytest.raises(InputError, match="takes no ratio"):
        copydesk.trace(FORMAT_1 / "rewriter", LINE, ratio=0.3)
    with pytest.raises(InputError, match="has no style"):
        copydesk.trace("dae", LINE, to="tweet")


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


@pytest.mark.parametrize("model", ["dae", "prune", "write"])
def test_the_terminal_and_the_page_keep_text_as_text(cli, tmp_path, model):
    text = 'Storm hits <img/src=x> town and "kills" 12 \x1b[2J people.'
    result = cli("trace", "--model", model, "--html", tmp_path / "page", stdin=text)
    assert result.status == 0
    assert "░" in result.out and "\x1b" not in result.out
    tags = Tags((tmp_path / "page").read_text(encoding="utf-8")).found
    assert "svg" in dict(tags) and "img" not in dict(tags)
    assert not [a for _, a in tags if {"src", "href"} & set(a)]


def test_the_slider_has_every_budgets_output(cli, tmp_path):
    cli("trace", "--html", tmp_path / "page", "--words=5", stdin=LINE)
    page = (tmp_path / "page").read_text(encoding="utf-8")
    shown = re.findall(r'<section data-words="(\d+)"( hidden)?>\n<p[^>]*>(.*)</p>', page)
    assert [(int(n), text) for n, _, text in shown] == [
        (n, copydesk.compress(LINE, n, model="dae")[0]) for n in range(1, 15)
    ]
    assert [n for n, hidden, _ in shown if not hidden] == ["5"]
    assert "Gates against the countdown" in page and "phrases inserted" in page


def test_json_and_bad_input(cli, tmp_path):
    found = json.loads(cli("trace", "--json", stdin=LINE).out, parse_constant=pytest.fail)
    assert found["passes"][0]["activations"]["decoder.countdown"][0] == 7
    assert "exactly one line" in cli("trace", stdin="One line.\nAnd another.").err
    (path := tmp_path / "line.txt").write_text(LINE)
    assert "would replace the input" in cli("trace", path, "--html", path).err
