"""Training: corpora, batches, objectives, recipes and the one loop."""
