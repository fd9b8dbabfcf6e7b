"""Whole models: their forward pass, their search and their folders. Never imports `train`."""
