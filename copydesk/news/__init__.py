"""From posts to news.

Reading order: `reader` finds the sentences that state a fact, `restyle` rewrites each, `repeats`
and `merge` thin and fuse them, and `write` makes the paragraph. Every rewrite goes through
`checked`, whose search follows a `guide`.
"""
