"""Paper A: the denoising auto-encoder that shortens sentences."""
