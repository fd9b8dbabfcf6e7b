"""From a chunk of logits to its losses and, in the same memory, their gradient."""
