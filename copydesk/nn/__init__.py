"""Layers.

Shapes: B sentences, S source positions, T target positions, N packed rows (see `packing`),
R rows in one step, L layers, H hidden units, E embedding width, V vocabulary.
"""
