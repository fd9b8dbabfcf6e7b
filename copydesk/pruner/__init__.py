"""The fast compressor: one pass and a knapsack."""
