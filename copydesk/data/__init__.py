"""Stored corpora, the order of examples, and the base of every recipe."""
