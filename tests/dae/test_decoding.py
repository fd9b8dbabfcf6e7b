import copy
from dataclasses import replace

import pytest
import torch

import copydesk
from copydesk.dae import decoding
from copydesk.dae.decoding import Drafts
from copydesk.dae.loss import reconstruction
from copydesk.models import folder
from copydesk.text.tokens import tokenize, words_in
from copydesk.text.vocabulary import END
from copydesk.train.distributed import Learner
from copydesk.train.loop import make_optimizer, update
from tests.support import PAPER_LIKE, made_up_news, untrained

SENTENCES = [tokenize(line) for line in made_up_news(12, seed=1)]
HALVES = [words_in(sentence) // 2 + 1 for sentence in SENTENCES]


def rewrite(model, sentences, *arguments):
    outputs = zip(sentences, decoding.rewrite(model, sentences, *arguments), strict=True)
    return [[s[c] if isinstance(c, int) else c for c in choices] for s, choices in outputs]


@pytest.mark.parametrize("settings", [[], PAPER_LIKE], ids=["copy", "paper"])
@pytest.mark.parametrize("beam", [1, 3])
def test_even_an_untrained_model_keeps_the_budget_and_invents_no_number(
    news, tmp_path, settings, beam
):
    model, _ = untrained(news, tmp_path, *settings)
    with torch.no_grad():
        model.output.bias[END], model.output.bias[model.vocabulary.ids["##"]] = -9, 9
    outputs = rewrite(model, SENTENCES, HALVES, beam)
    for sentence, budget, output in zip(SENTENCES, HALVES, outputs, strict=True):
        assert 1 <= words_in(output) <= budget
        assert all(token in sentence for token in output if "#" in token.key)
    assert outputs == [rewrite(model, [s], [n], beam)[0] for s, n in zip(SENTENCES, HALVES)]  # noqa: B905


def test_a_model_without_a_copy_head_restores_any_number_of_unknown_words(news, tmp_path):
    model, _ = untrained(news, tmp_path, *PAPER_LIKE)
    source = tokenize(" ".join(f"Name{letter} {n}" for n, letter in enumerate("abcdefghijklm", 10)))
    with torch.no_grad():
        drafts = Drafts(model, [source], [26], constrained=True)
    columns = [drafts.ids[0].tolist().index(i) for i in drafts.sources.ids[0]]
    assert drafts.choices(0, columns) == list(range(26))


def test_every_backend_decodes_alike(backend, tiny_model):
    ours, plain = (
        folder.load(tiny_model, str(backend.device), name, torch.float32)
        for name in (backend.name, "reference")
    )
    assert rewrite(ours, SENTENCES[:2], [4, 5], 2) == rewrite(plain, SENTENCES[:2], [4, 5], 2)
    backend.check_launched("lstm_cell.forward_kernel", "luong_attention.forward_kernel")


@pytest.mark.parametrize("name", ["dae", "write"])
@pytest.mark.parametrize("how", ["data", "assigned", "fused step", "no_grad"])
@pytest.mark.slow
def test_a_loaded_model_sees_each_usual_kind_of_change(name, how):
    def states(model):
        return copydesk.trace(model, "A ferry sank off Oban.").activations["encoder.0.hidden"]

    model = folder.load(name, "cpu")
    before = states(model)
    weight = next(p for p in model.encoder.parameters() if p.dim() == 2 and p.numel() > 1 << 14)
    if how == "data":
        weight.data[::2] = 0
    elif how == "assigned":
        weight.data = -weight.detach()
    elif how == "no_grad":
        with torch.no_grad():
            weight.neg_()
    else:
        weight.grad = torch.randn_like(weight)
        torch.optim.Adam([weight], 0.1, fused=True).step()
    assert not before.equal(states(model))
    assert states(model).equal(states(copy.deepcopy(model)))


def test_decoding_sees_weights_that_training_has_changed(news, tmp_path):
    model, batches = untrained(news, tmp_path / "corpus", *PAPER_LIKE)
    optimizer = make_optimizer(model, replace(batches.recipe, learning_rate=0.1))
    before = rewrite(model, SENTENCES, HALVES)
    update(Learner(model, reconstruction), batches.training(0), optimizer, clip=2)
    folder.save(model, tmp_path)
    fresh = folder.load(tmp_path, "cpu", dtype=torch.float32)
    assert before != rewrite(model, SENTENCES, HALVES) == rewrite(fresh, SENTENCES, HALVES)
