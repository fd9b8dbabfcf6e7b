"""From posts to news.

Reading order: `classifier` and `reader` find the sentences that state a fact, `restyle` rewrites
each, `merge` fuses them, and `write` makes the paragraph. `checked` guards every model's output.
"""
