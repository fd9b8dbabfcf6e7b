"""From posts to news.

Reading order: `restyle` turns each post into an item of news, `choose` drops the items that others
repeat, overtake or debunk, `compose` makes the rest into a paragraph, and `write` does all three.
`plain` is the tweets paper's own pipeline. `sources` tells who stands behind a post.
"""
