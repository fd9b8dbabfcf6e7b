"""Paper A, Fevry and Phang's denoising auto-encoder, which shortens a sentence to a budget.

The paper, in reading order:
    plain.py                 the model, its loss and greedy decoding
    noise/additive.py, noise/shuffle.py   the noise (section 3.2)
    text/vocabulary.py       numbered slots for unknown words (section 3.5)
    examples.py              a noised sentence as a training example
    recipes.py               sizes and schedule (section 4.2)

The same model, made fast: `model` and `bridge`, `corpus`, `collating`, `loss`, `decoding`, `lines`.
`additions/` has what is ours, and `toy` makes up text to train on.
"""
