from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import copydesk
from copydesk import InputError
from copydesk.bpe import BPE
from copydesk.models import folder
from copydesk.models.generation import generate
from copydesk.nn.subwords import END, MASK, Subwords
from copydesk.nn.taps import tapping
from copydesk.rewriter import drafts as rewriter_drafts
from copydesk.rewriter.batches import Pairs
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.drafts import Drafts
from copydesk.rewriter.loss import translation
from copydesk.rewriter.model import Rewriter, RewriterConfig, grown
from copydesk.text.tokens import count_words
from tests.support import assert_near, made_up_news

SUBWORDS = Subwords(BPE.learn(made_up_news(200), 330))
TEXTS = made_up_news(5, seed=2)
CONFIG = RewriterConfig(48, 2, 40, positions=128, encoder_layers=1, decoder_layers=2)
SETTINGS = {
    "plain": {},
    "short list": {"short_list": 270},
    "copy": {"copy": True},
    "all": {"copy": True, "short_list": 270, "countdown": True},
}


def build(**settings):
    model = Rewriter(replace(CONFIG, **settings), SUBWORDS).eval()
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return model


def pairs(sources, targets):
    return Pairs(sources, [1] * len(sources), targets, [0] * len(targets), [True] * len(targets))


@given(st.text(), st.integers(259, 333))
def test_text_comes_back_however_it_is_spelled(text, listed):
    (ids,) = SUBWORDS.encode([text + TEXTS[0]])
    spelled = SUBWORDS.spelled_with(ids, listed, ids[-3:])
    assert SUBWORDS.decode(ids) == SUBWORDS.decode(spelled) == text + TEXTS[0]
    assert all(MASK < i < listed or i in ids[-3:] for i in spelled)


@given(st.text(st.characters(codec="ascii") | st.characters(categories=["L"])))
def test_the_countdown_counts_words_in_any_script(text):
    countdown = SUBWORDS.countdown(SUBWORDS.encode([text])[0])
    assert (countdown[0], countdown[-1]) == (count_words(text), 0)


@pytest.mark.parametrize("name", ["plain", "copy", "all"])
def test_cached_steps_give_the_probability_that_training_does(name):
    model, (source,) = build(**SETTINGS[name]), SUBWORDS.encode(TEXTS[:1])
    target = (source[3:] + source[:5]) * 3  # Long enough to make the cache grow.
    assert len(target) > 48
    with torch.no_grad():
        drafts, total = Drafts(model, [source], 1, 0, SUBWORDS.countdown(target)[:1]), 0
        drafts.limits += 1000
        for token in [*target, END]:
            column = (
                drafts.ids(0, range(len(scores := drafts.scores(True)[0]))).tolist().index(token)
            )
            total -= scores[column]
            drafts.advance(None, torch.tensor([column]))
    assert_near(
        total / (len(target) + 1), translation(model, pairs([source], [target])), torch.float32
    )


def test_the_short_list_scores_its_tokens_and_the_sources_as_the_whole_vocabulary_does():
    whole, sources = build(), SUBWORDS.encode(TEXTS[:2])
    short = grown(whole, replace(whole.config, short_list=270)).eval()
    with torch.no_grad():
        expected, drafts = (
            Drafts(whole, sources, 0, 0, None).scores(False),
            Drafts(short, sources, 0, 0, None),
        )
        scores = drafts.scores(False)
    for b, source in enumerate(sources):
        ids = drafts.ids(b, scores[b].isfinite().nonzero()[:, 0].tolist())
        assert sorted(ids.tolist()) == sorted(
            {0, *range(3, 270), *source} - {*SUBWORDS.line_breaks}
        )
        assert_near(scores[b][scores[b].isfinite()], expected[b, ids], torch.float32)


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("beam", [1, 3])
def test_alone_and_in_a_batch_within_the_budget(name, beam):
    model, budgets = build(**SETTINGS[name]), [1, 5, 2, 4, 3]
    model.decoder[-1].norm.weight.data *= 10  # Sure of itself, so that long outputs can win.
    outputs = generate(model, TEXTS, "tweet", "news", budgets, beam)
    assert any(outputs)
    for text, budget, output in zip(TEXTS, budgets, outputs, strict=True):
        assert generate(model, [text], "tweet", "news", [budget], beam) == [output]
        assert count_words(output) <= budget


def test_looking_ahead_saves_passes_and_changes_nothing(monkeypatch):
    model, passes = folder.load("write", "cpu", dtype=torch.float32), []
    texts = ["ferry sinks off the coast in heavy storm , 12 people dead", "dam bursts", "a a a a"]
    model.decoder[0].register_forward_hook(lambda *_: passes.append(1))
    ahead = [generate(model, [text], "tweet", "news") for text in texts]
    fewer = len(passes)
    monkeypatch.setattr(rewriter_drafts, "LOOKAHEAD", 0)
    assert ahead == [generate(model, [text], "tweet", "news") for text in texts]
    assert fewer < 0.8 * (len(passes) - fewer)


def test_an_output_stops_at_xlms_limit_and_is_one_line():
    model = build(**SETTINGS["all"]).train()
    model.output_bias.data[END] = -99
    model.output_bias.data[SUBWORDS.line_breaks] = 99
    outputs = generate_ids(model, [[7] * 10, [], [7] * 120], 0, 1)
    assert [len(ids) for ids in outputs] == [18, 0, 126]
    assert "\n" not in SUBWORDS.decode(outputs[0])
    assert model.training


@pytest.mark.parametrize("name", ["plain", "all"])
def test_every_backend_gives_the_float64_gradients(backend, name):
    model, sentences = build(**SETTINGS[name], decoder_layers=1), SUBWORDS.encode(TEXTS[:2])
    exact = grown(model, model.config).double().eval()
    model.to(backend.device).backend, exact.backend = backend.name, "reference"
    grads = []
    for each in (model, exact):
        translation(each, pairs(sentences, [s[:6] for s in sentences[::-1]])).backward()
        grads.append(torch.cat([p.grad.flatten() for p in each.parameters()]))
    assert_near(*grads, torch.float32)
    assert len(backend.launches) == 4 * (backend.name == "triton")


def test_styles_and_the_countdown_reach_the_output():
    model, sentences = build(countdown=True), SUBWORDS.encode(TEXTS[:1])
    batch = pairs(sentences, sentences)
    changes = [{}, {"source_styles": [0]}, {"target_styles": [1]}, {"budgeted": [False]}]
    assert len({translation(model, batch._replace(**change)).item() for change in changes}) == 4


def test_taps_show_attention_and_change_nothing():
    model, seen = build(copy=True), {}
    with tapping(seen.__setitem__):
        traced = generate(model, TEXTS[:1], "news", "news")
    assert traced == generate(model, TEXTS[:1], "news", "news")
    assert {"encoder.0.hidden", "decoder.1.feed_forward", "copy.scores", "scores"} <= set(seen)
    for name in ("encoder.0.attention.weights", "decoder.1.cross.weights"):
        assert torch.allclose(seen[name].sum(dim=-1), torch.tensor(1.0))


def test_a_decoder_starts_from_the_masked_lm():
    start = build(encoder_layers=2, decoder_layers=0)
    model = grown(start, replace(start.config, decoder_layers=2, styles="tweet,clause,news"))
    assert model.embeddings.style.weight.equal(start.embeddings.style.weight[[1, 0, 0]])
    for name, weight in start.encoder.state_dict().items():
        assert weight.equal(model.encoder.state_dict()[name])
        assert weight.equal(model.decoder.state_dict()[name])


def test_folders_in_int8(tmp_path):
    model, batch = build(**SETTINGS["all"]), pairs(*[SUBWORDS.encode(TEXTS)] * 2)
    for int8 in (False, True):
        folder.save(model, tmp_path / str(int8), int8)
        loaded = folder.load(tmp_path / str(int8), "cpu", dtype=torch.float32)
        assert loaded.config == model.config
        assert (translation(loaded, batch) / translation(model, batch) - 1).abs() <= 0.01 * int8
    full, small = ((tmp_path / n / folder.WEIGHTS).stat().st_size for n in ("False", "True"))
    assert small < 0.4 * full
    BPE.learn(TEXTS * 2, 300).save(tmp_path / "True" / folder.CODES)
    with pytest.raises(InputError, match="bpe.codes is not the vocabulary"):
        copydesk.load(tmp_path / "True")


def test_misuse_is_named():
    with pytest.raises(InputError, match="text 2 has 201 tokens; the limit is 126"):
        generate(build(), ["a", "\x01" * 200], "news", "news")
    with pytest.raises(InputError, match="unknown style 'poem'"):
        generate(build(), ["a"], "news", "poem")
    with pytest.raises(InputError, match="2 texts need as many budgets"):
        generate(build(), ["a", "b"], "news", "news", [3])
    with pytest.raises(InputError, match="no decoder"):
        generate(build(decoder_layers=0), ["a"], "news", "news")
    with pytest.raises(InputError, match="cannot compress"):
        copydesk.compress(["a b c d"], model=build())
