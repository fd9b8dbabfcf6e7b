"""Preparing the tweets paper's data (section IV-A). Only these jobs need spaCy or transformers."""
