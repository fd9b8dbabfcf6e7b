"""Layers, and the search that all decoders share.

Recurrent:    `lstm` and its time loop `recurrence`, over `packing`; `gru`; `embedding`
Transformer:  `transformer` and `attention`, over `ragged`; `subwords`; `dropout`
Both:         `projection`, `loss`, `search`, and `taps`, where a hook reads or replaces a value

Shapes: B sentences, S source positions, T target positions, N packed rows (see `packing`),
R rows in one step, L layers, H hidden units, E embedding width, V vocabulary.
"""
