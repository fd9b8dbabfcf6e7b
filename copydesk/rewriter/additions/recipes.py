"""The rewriter's recipes with our objectives, a copy head and a short list."""

from dataclasses import replace

from copydesk.rewriter.recipes import OBJECTIVES, WriterRecipe, mlm


def write() -> WriterRecipe:
    """Not the shipped `write`: one MiniLM-sized rewriter for both parts, in 90 CPU minutes."""
    model = replace(
        mlm().model,
        decoder_layers=2,
        dropout=0,
        styles="news,tweet,clauses",
        copy=True,
        follow=True,
        short_list=4096,
    )
    turns = ",".join(["headline,headline,fuse"] * 3 + ["headline,headline,post"])
    schedule = {"batch": 32, "steps": 11_000, "learning_rate": 4e-4, "schedule": "linear"}
    return WriterRecipe(
        model, vocabulary=14_000, objectives=turns, warmup=200, int8=True
    ).with_settings(schedule | {"clip": 1.0})


def write_tiny() -> WriterRecipe:
    """Seconds of training with every objective, for tests."""
    shape = {"width": 32, "heads": 2, "feed_forward": 64, "encoder_layers": 1, "decoder_layers": 1}
    sizes = {"vocabulary": 400, "batch": 8, "epochs": 100, "steps": 90, "discriminator": 8}
    rest = {"objectives": ",".join(OBJECTIVES), "learning_rate": 5e-3, "int8": False}
    return write().with_settings(shape | sizes | rest)
