"""Cleaning posts by rule, for models that learn from unpaired text."""
