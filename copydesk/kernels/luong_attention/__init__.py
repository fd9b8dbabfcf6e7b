"""One step of the decoder's attention over sources of different lengths."""
