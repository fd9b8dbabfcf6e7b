"""What we add to paper B.

pairs, examples    three more objectives: headline, post and fuse
debris             the labels, credits and chatter of real posts, to add to made-up ones
recipes            the recipe that uses these
polish             small corrections to a rewriter's output
sentence_encoder   a rewriter's encoder in the service of paper A
"""
