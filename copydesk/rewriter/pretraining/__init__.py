"""The language models that paper B starts from: their `corpus` and their `examples`."""
