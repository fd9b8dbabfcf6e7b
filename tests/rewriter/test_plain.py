"""The fast rewriter against the plain one, on the same weights and inputs."""

import pytest
import torch
from numpy.random import default_rng

from copydesk import noise
from copydesk.bpe import BPE
from copydesk.nn.loss import IGNORED
from copydesk.nn.ragged import flatten
from copydesk.nn.subwords import FIRST_TOKEN, MASK, Subwords
from copydesk.noise.debris import Debris
from copydesk.rewriter import objectives, pairs, plain
from copydesk.rewriter.decoding import generate_ids
from copydesk.rewriter.loss import language_model, translation
from copydesk.rewriter.model import Rewriter, RewriterConfig
from copydesk.rewriter.plain import NEWS, TWEET
from copydesk.rewriter.pretraining.examples import Cloze, Pairs
from tests.support import assert_near, made_up_news
from tests.trees import CRASH, LEXICON, STORM

SUBWORDS = Subwords(BPE.learn(made_up_news(200), 330))
SENTENCES, STYLES = SUBWORDS.encode(made_up_news(3, seed=2)), [NEWS, NEWS, TWEET]
STYLED = list(zip(SENTENCES, STYLES, strict=True))
UNPAIRED = objectives.Unpaired(SENTENCES[:2], SENTENCES[2:])
# The fast model joins these layers in one product.
JOINED = {"attention.input": ("query", "key", "value"), "cross.source": ("key", "value")}


def as_plain(tensors):
    """The fast model's tensors, under the plain model's names."""
    renamed = {}
    for name, tensor in tensors.items():
        name = name.removeprefix("embeddings.").replace("gru.", "")
        if parts := JOINED.get(".".join(name.split(".")[-3:-1])):
            module, _, kind = name.rsplit(".", 2)
            names = [f"{module}.{part}.{kind}" for part in parts]
            renamed.update(zip(names, tensor.chunk(len(parts)), strict=True))
        else:
            renamed[name] = tensor
    return renamed


@pytest.fixture
def models():
    config = RewriterConfig(16, 2, 24, 256, encoder_layers=2, decoder_layers=2, discriminator=6)
    fast = Rewriter(config, SUBWORDS).double().eval()
    fast.backend = "reference"
    for parameter in fast.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    fast.embeddings.position.weight.data *= 5  # Else it would repeat one token.
    fast.output_bias.data[SUBWORDS.line_breaks] = -20  # The fast model alone bars them.
    oracle = plain.PlainRewriter(len(SUBWORDS), 16, 2, 24, 2, 256, 6).double()
    oracle.load_state_dict(as_plain(fast.state_dict()))
    return fast, oracle


def check(models, loss, expected, dtype=torch.float64):
    """The losses, and the gradients of all that the fast loss updates."""
    fast, oracle = models
    assert_near(loss, expected, dtype)
    (loss + expected).backward()
    gradients = as_plain({n: p.grad for n, p in fast.named_parameters() if p.grad is not None})
    assert gradients
    for name, gradient in gradients.items():
        assert_near(gradient, oracle.get_parameter(name).grad, dtype)


def tokenize(words):
    return SUBWORDS.encode([" ".join(words)])[0]


def test_greedy_outputs(models):
    fast, oracle = models
    sentences = [*SENTENCES, []]
    expected = [plain.greedy(oracle, sentence, TWEET, NEWS) for sentence in sentences]
    assert len({token for output in expected for token in output}) > 3
    assert generate_ids(fast, sentences, TWEET, NEWS) == expected
    assert generate_ids(fast, sentences[:1], TWEET, NEWS) == expected[:1]  # It looks ahead.


def test_the_masked_lm(models):
    fast, oracle = models
    rng, vocabulary = default_rng(0), range(FIRST_TOKEN, len(SUBWORDS))
    masked, chosen = zip(
        *(noise.mask_tokens(x, rng, MASK, vocabulary) for x in SENTENCES), strict=True
    )
    text = fast.framed(masked, STYLES)
    firsts = (text.segments.starts + 1).tolist()
    rows = [[first + i for i in own] for first, own in zip(firsts, chosen, strict=True)]
    targets = [[x[i] for i in own] for x, own in zip(SENTENCES, chosen, strict=True)]
    loss = language_model(fast, Cloze(text, flatten(rows), flatten(targets, IGNORED), False))
    check(models, loss, plain.masked_lm(oracle, STYLED, default_rng(0)))


def test_denoising(models):
    (fast, oracle), rng = models, default_rng(0)
    noised = [noise.corrupt(sentence, rng, MASK) for sentence in SENTENCES]
    loss = translation(fast, Pairs(noised, STYLES, SENTENCES, STYLES, [False] * 3))
    check(models, loss, plain.denoising(oracle, STYLED, default_rng(0)))


@pytest.mark.parametrize("name", ["back_translation", "discrimination", "adversarial"])
def test_the_objectives_on_unpaired_text(models, name):
    fast, oracle = models
    losses = getattr(objectives, name)(fast, UNPAIRED), getattr(plain, name)(oracle, STYLED)
    check(models, *losses, torch.float32)  # The discriminator's loss is never more exact.


@pytest.mark.parametrize("make", [pairs.synthetic, pairs.merge])
def test_the_objectives_on_parsed_news(models, make):
    (fast, oracle), news = models, [CRASH, CRASH if make is pairs.merge else STORM]
    draw = pairs.Draw(iter(news).__next__, default_rng(0), LEXICON, Debris(hashtags=["#x"]))
    sources, targets = zip(*(map(tokenize, make(draw)) for _ in news), strict=True)
    loss = translation(fast, Pairs(sources, [TWEET] * 2, targets, [NEWS] * 2, [False] * 2))
    if make is pairs.merge:
        check(models, loss, plain.merging(oracle, news, tokenize))
    else:
        check(models, loss, plain.synthetic(oracle, news, tokenize, ["#x"], default_rng(0)))
