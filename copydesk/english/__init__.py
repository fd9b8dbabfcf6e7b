"""What the code knows of English: each word list and each test of English, once.

Lists: `function_words` (the closed classes), `cues` (words that change a claim), `figures` (number
words), `stops` (abbreviations) and `shorthand`. `lexicon` holds what was counted in a corpus.

Tests and guesses: `parsed` (of a word in a tree), `roles` (a rough part of speech, with no tree),
`phrases`, `units` (what no cut may break), `case`, `hashtags` and `language`.

Operations: `sentences` and `parts` split a line and share out its budget, `mending` repairs it
after deletions, `endings` inflects copied verbs, `porter` stems, and `posts/` cleans and
filters posts.
"""
