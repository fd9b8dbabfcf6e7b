"""The steps of `copydesk prepare`, which makes the tweets paper's data (section IV-A).

`classify` trains the filter of posts, `select` finds news like them, `targets` keeps whole
statements, `paraphrase` translates there and back, and `count` makes the lexicon. `jobs` lets a
long step resume.
"""
