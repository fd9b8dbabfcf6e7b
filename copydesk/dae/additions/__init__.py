"""What we add to paper A. The shipped `dae` has all of it.

copy_head   the decoder points at source words
examples    gentler noise: whole phrases, from the related sentences that `donors` finds
cuts        what a search is charged for each deletion
recipes     the recipes that use these
"""
