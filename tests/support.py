"""What many tests share: the one table of tolerances, made-up text and small models."""

import json
import random
from contextlib import contextmanager
from dataclasses import replace

import torch
from hypothesis import settings

from copydesk.bpe import counting
from copydesk.dae import corpus
from copydesk.dae.additions import recipes
from copydesk.dae.additions.examples import ExtendedCompressorExamples
from copydesk.dae.model import Compressor
from copydesk.text.vocabulary import Vocabulary

# The norm of the error, as a share of the norm of the float64 result.
TOLERANCE = {
    torch.int16: 1e-3,
    torch.float64: 1e-10,
    torch.float32: 2e-5,
    torch.float16: 4e-3,
    torch.bfloat16: 3e-2,
}


def assert_near(actual, expected, dtype):
    actual, expected = actual.detach().cpu().double(), expected.detach().cpu().double()
    assert actual.shape == expected.shape
    assert actual.isfinite().all()
    assert (actual - expected).norm() <= TOLERANCE[dtype] * max(expected.norm(), 1e-2)


def examples(share):
    """This share of the usual number of examples, under any profile."""
    return settings(max_examples=round(share * settings.default.max_examples))


@contextmanager
def threads(count):
    usual = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def count_words(lines):
    data, rows, counts = counting.count_words(lines)
    return {data[at : at + size]: n for (at, size, _), n in zip(rows, counts, strict=True)}


def made_up_news(count, seed=0):
    pick = random.Random(seed).choice

    def name():
        return "".join(pick("bdklmnrstv") + pick("aeiou") for _ in range(3)).title()

    return [
        f"The {pick(['', 'old ', 'new '])}{pick(['ferry', 'council', 'union', 'school'])}"
        f"{pick(['', f' of {name()}'])} {pick(['opened', 'closed', 'repaired', 'visited'])} "
        f"{pick(['a bridge', 'the harbour', f'{pick(range(2, 99))} homes'])}"
        f"{pick(['', f' in {name()}'])}{pick(['', ' on Monday', ' after a storm'])}"
        f"{pick(['', ', police said'])}."
        for _ in range(count)
    ]


PAPER_LIKE = ["copy=false", "keep_order=false", "new_words=true", "add=words", "shuffle=bigram"]
PAPER_LIKE += [
    "add_least=0.4",
    "add_most=0.6",
    "donors=2",
    "related_donors=false",
    "drop_share=0",
    "countdown_jitter=0",
    "overrun_share=0",
]


def untrained(news, folder, *assignments, sentence_encoder=None):
    """A tiny model and its batches. Half of its words have frozen vectors."""
    recipe = recipes.tiny().change(["layers=2", "hidden=12", "batch=5", *assignments])
    if sentence_encoder:
        config = replace(recipe.model, sentence_encoder="custom", sentence_width=3)
        recipe = replace(recipe, model=config)
    text = corpus.prepare([str(news)], folder, recipe)
    vocabulary = Vocabulary(text.commonest(recipe.vocabulary))
    ids = torch.arange(len(vocabulary))
    frozen = (ids >= vocabulary.first_word) & (ids % 2 == 0)
    vectors = frozen, torch.randn(int(frozen.sum()), recipe.model.width)
    model = Compressor(recipe.model, vocabulary, vectors, sentence_encoder)
    return model, ExtendedCompressorExamples(text, vocabulary, recipe)


_WORDPIECE = "[PAD] [UNK] [CLS] [SEP] [MASK] flood ##s cafe the ##e".split()
PIECES = {
    "bert": _WORDPIECE,
    "distilbert": _WORDPIECE,
    "roberta": "<s> <pad> </s> <unk> <mask> Ġflood ĠFlood s Ġcafe e Ġ âĢĻ".split(),
    "xlm-roberta": "<s> <pad> </s> <unk> <mask> ▁flood ▁Flood s ▁cafe e".split(),
    "xlm": "<s> </s> <pad> <unk> <special1> flood flood</w> s</w> cafe</w> e".split(),
}


def write_checkpoint(folder, family, with_head=True):
    """A small random model of transformers', saved as the hub would serve it."""
    import transformers

    pieces = PIECES[family]
    sizes = {"hidden_size": 48, "num_attention_heads": 2, "num_hidden_layers": 2}
    if family == "xlm":
        sizes |= {"n_langs": 2, "lang2id": {"de": 0, "en": 1}}
    else:
        sizes["hidden_dim" if family == "distilbert" else "intermediate_size"] = 40
    config = transformers.AutoConfig.for_model(family, vocab_size=len(pieces), **sizes)
    kind = transformers.AutoModelForMaskedLM if with_head else transformers.AutoModel
    model = kind.from_config(config).eval()
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    if pieces is _WORDPIECE:
        (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    elif family == "xlm-roberta":
        scored = [[piece, 0.0] for piece in pieces]
        (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": scored}}))
    else:
        (folder / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate(pieces)}))
    return model
