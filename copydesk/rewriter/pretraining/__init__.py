"""The language models that paper B starts from."""
