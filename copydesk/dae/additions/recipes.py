"""The compressor's recipes with our additions."""

from dataclasses import replace

from copydesk.dae.model import CompressorConfig
from copydesk.dae.recipes import CompressorRecipe


def dae() -> CompressorRecipe:
    """The shipped model: a copy head and gentler noise, for about an hour on a CPU."""
    model = CompressorConfig(
        width=50,
        hidden=256,
        layers=2,
        output_words=128,
        copy=True,
        keep_order=True,
        new_words=False,
        beam=8,
    )
    return CompressorRecipe(
        model,
        vocabulary=40_000,
        max_words=32,
        add="phrases",
        donors=6,
        related_donors=True,
        add_least=0.0,
        add_most=4.0,
        max_source=76,
        shuffle="none",
        drop_share=0.04,
        permute_slots=True,
        countdown_jitter=1,
        overrun_share=0.03,
        epochs=40,
        steps=12_000,
        learning_rate=2e-3,
        schedule="linear",
        warmup=200,
        int8=True,
    )


def tiny() -> CompressorRecipe:
    """Seconds of training, for tests."""
    base = dae()
    model = replace(base.model, width=16, hidden=32, layers=1, beam=2)
    return replace(
        base, model=model, vocabulary=500, batch=16, steps=100, learning_rate=1e-2, int8=False
    )
