"""Posts without the editor: `cleaning` strips their markup, `classifier` scores their words, and
`reader` uses both to tell which posts state a fact in English.
"""
