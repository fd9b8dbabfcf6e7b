"""Text before any model sees it: files, words, sentences and the vocabulary. No torch."""
