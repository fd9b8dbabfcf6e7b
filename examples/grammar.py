"""Judge the grammar of files of outputs with GPT-2, which no model here was trained on.

    python examples/grammar.py ours.txt theirs.txt references.txt

It prints each file's SLOR (Pauls and Klein 2012): a word's log probability in its sentence, less
its log probability alone, so that rare words and short sentences gain nothing. It also counts the
lines that end on a preposition, an article or an open bracket. It needs the extra `prepare`.
"""

import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from copydesk.english.lexicon import shipped_lexicon
from copydesk.english.roles import Role, role_of
from copydesk.text.files import read_lines
from copydesk.text.tokens import tokenize
from copydesk.text.words import as_prose

NAME, BATCH = "distilbert/distilgpt2", 32
tokenizer, model = AutoTokenizer.from_pretrained(NAME), AutoModelForCausalLM.from_pretrained(NAME)
tokenizer.pad_token = tokenizer.eos_token


def log_probabilities(texts):
    for start in range(0, len(texts), BATCH):
        opened = [tokenizer.bos_token + text for text in texts[start : start + BATCH]]
        batch = tokenizer(opened, padding=True, return_tensors="pt")
        with torch.inference_mode():
            scores = model(**batch).logits[:, :-1].log_softmax(dim=2)
        chosen = scores.gather(2, batch.input_ids[:, 1:, None])[..., 0]
        yield from (chosen * batch.attention_mask[:, 1:]).sum(dim=1).tolist()


for path in sys.argv[1:]:
    lines = [[t.text.replace("#", "5") for t in tokenize(line)] for line in read_lines(path)]
    words = [[w.lower() for w in line if w[0].isalnum()] for line in lines]
    lines, words = zip(*(pair for pair in zip(lines, words, strict=True) if pair[1]), strict=True)
    # Every line gets a stop, so that one which breaks off pays for it.
    texts = [as_prose(line).rstrip(".") + "." for line in lines]
    alone = [sum(map(shipped_lexicon().surprise, own)) for own in words]
    gains = zip(log_probabilities(texts), alone, words, strict=True)
    slor = sum((together + surprise) / len(own) for together, surprise, own in gains) / len(texts)
    hanging = sum(
        role_of(own[-1]) is Role.PREPOSITION
        or own[-1] in ("a", "an", "the", "to")
        or text[-2] in "(["
        for own, text in zip(words, texts, strict=True)
    )
    print(f"{path}: SLOR {slor:.2f}; {100 * hanging / len(texts):.1f}% end hanging")
