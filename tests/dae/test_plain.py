"""The fast compressor against the plain one, and against its copy on torch.nn's LSTMs."""

import pytest
import torch

from copydesk.dae.decoding import rewrite, sources_of
from copydesk.dae.loss import reconstruction
from copydesk.study.peers.lstm import PlainCopy, StockCompressor
from copydesk.text.tokens import tokenize, words_in
from tests.support import PAPER_LIKE, assert_near, made_up_news, untrained

pytestmark = pytest.mark.parametrize("oracle", [PlainCopy, StockCompressor])


@pytest.mark.parametrize("embedding", ["none", "glove"])
def test_loss_and_gradients(news, tmp_path, oracle, embedding):
    settings = *PAPER_LIKE, "layers=3", "output_words=12", f"sentence_encoder={embedding}"
    model, batches = untrained(news, tmp_path, *settings)
    model.double().backend = "reference"
    plain, batch = oracle(model), batches.training(0)[0]
    assert len(set(batch.sources.lengths)) > 1
    sentence = model.sentence_encoder(batch.sources.clean) if model.bridge else None
    losses = reconstruction(model, batch), plain.loss(batch, sentence)
    assert_near(*losses, torch.float64)
    sum(losses).backward()
    # Laid out as the oracle's weights, our gradients must be the oracle's.
    for parameter in model.parameters():
        parameter.data = parameter.grad
    ours = oracle(model).state_dict()
    for name, parameter in plain.named_parameters():
        if parameter.requires_grad:
            learned = ~model.embedding.is_frozen if name == "embedding.weight" else ...
            assert_near(ours[name][learned], parameter.grad[learned], torch.float64)


@pytest.mark.parametrize("new_words", [True, False])
def test_greedy_outputs(news, tmp_path, oracle, new_words):
    model, _ = untrained(news, tmp_path, *PAPER_LIKE, f"new_words={new_words}")
    model.output.bias.data.zero_()  # Else it would outweigh what the decoder says.
    sentences = [tokenize(line) for line in made_up_news(12, seed=1)]
    halves = [words_in(sentence) // 2 + 1 for sentence in sentences]
    expected = oracle(model).greedy(sources_of(model, sentences), halves, new_words)
    assert len({token for ids in expected for token in ids}) > 3
    outputs = rewrite(model, sentences, halves)
    for sentence, output, ids in zip(sentences, outputs, expected, strict=True):
        keys = [(sentence[c] if isinstance(c, int) else c).key for c in output]
        numbered = model.vocabulary.number(token.key for token in sentence)
        assert model.vocabulary.encode(keys, numbered) == ids
