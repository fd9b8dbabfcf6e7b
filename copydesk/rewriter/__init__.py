"""Paper B, Ahmad et al.'s transformer, which restyles tweets as news and merges them.

The paper, in reading order:
    plain.py                 the model, its objectives and greedy decoding
    noise/composed.py        C(x), H(y) and P(y), with noise/tweetish.py and noise/propositions.py
    pairs.py                 H(y) and P(y) as training pairs
    objectives.py            back-translation and the discriminator
    examples.py              how the objectives take turns
    recipes.py               sizes and schedule (section IV-C)
    news/plain.py            the two trained models in use

The same model, made fast: `model`, `corpus`, `batches`, `loss`, `decoding`, `drafts`. Its first
weights come from `pretraining/` or `pretrained`. `additions/` has what is ours.
"""
